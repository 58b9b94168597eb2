"""The text that a browser would show of a cell, which may be HTML, plain text or a mix."""

import re
from html import escape, unescape
from html.entities import html5

from selectolax.lexbor import LexborHTMLParser


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BLOCKS = _names(
    "address article aside blockquote body br caption center dd details div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr html li main nav ol option p pre "
    "section summary table tbody td tfoot th thead tr ul"
)
_INLINE = _names(
    "a abbr b bdi big button cite code col colgroup del em font i img input ins kbd label link "
    "mark meta picture q s samp select small source span strike strong sub sup tt u var video wbr"
)
# Without its end tag, one of these would hide or swallow the rest of a text.
_UNSEEN = _names("head iframe noscript script style svg template title xml")
_ELEMENTS = _BLOCKS | _INLINE | _UNSEEN
# In a text with no other markup, these are what it talks about.
_UNSHOWN = _names("button form input label link meta option select")
# These need no end tag.
_ALONE = _names("br hr li p td th tr wbr")
_MARKUP = re.compile(
    r"""(?P<comment><!--|<!\[(?:end)?if[^<>]*>|<[!?](?i:doctype|xml)[^<>]*>)
    |</?(?P<name>[A-Za-z][\w:-]*+)(?P<rest>(?:[\s/](?:[^<>"]|"[^"<]*")*+)?)>
    |&(?P<entity>\#\d{1,7};|\#[xX][0-9a-fA-F]{1,6};|\w+;)|[<&]""",
    re.X,
)
_MARKUP_OR_CODE = re.compile(rf"```(?s:.*?)```|`[^`\n]+`|{_MARKUP.pattern}", re.X)
_CODE = re.compile(r"<(script|style)\b[^<>]*>(?=[^<]*[({=])", re.I)
_END_TAG = re.compile(r"</([A-Za-z][\w:-]*)\s*>")
_STARTS_AS_PAGE = re.compile(r"<(?:!doctype|html|head|meta|body|div|p|pre|table|[uo]l|h\d)\b", re.I)
_HIDDEN = "[hidden], [style*='display:none' i], [style*='display: none' i]"


def visible_text(text: str) -> str:
    """``text`` without tags, styles, scripts and comments, and with its entities decoded.

    What only looks like markup stays: ``Vec<T>``, ``a < b``, ``<me@example.org>``, and code in
    Markdown's backticks.
    """
    if "<" not in text and "&" not in text:
        return text
    if text.startswith("<![CDATA[") and text.endswith("]]>"):
        text = text[9:-3]
    if "<" not in text and "&lt;/" in text and _STARTS_AS_PAGE.match(unescape(text[:20])):
        # A page as XML and feeds carry it.
        text = unescape(text)
    page, n_found = _protect_plain_text(text)
    if not n_found:
        return text
    tree = LexborHTMLParser(page)
    tree.strip_tags(list(_UNSEEN - {"head"}))
    for node in reversed(tree.css(f"body :is({_HIDDEN})")):
        node.decompose()
    for node in tree.css(", ".join(_BLOCKS - {"html", "body"})):
        node.insert_before("\n")
        if node.tag != "br":
            node.insert_after("\n")
    shown = tree.body.text() if tree.body else ""
    return re.sub(r"\n(?:[ \t]*\n)+", "\n\n", shown.replace("\xa0", " ")).strip()


def _protect_plain_text(text: str) -> tuple[str, int]:
    """Escape each ``<`` and ``&`` that starts no markup, and count the markup."""
    closed = {name.lower() for name in _END_TAG.findall(text)}
    is_page = _STARTS_AS_PAGE.match(text)
    if not is_page and sum(name not in _ELEMENTS and name.isalnum() for name in closed) > 1:
        # Quoted XML, some of whose names may also be those of HTML.
        return text, 0
    if is_page:
        # Exports cut long pages short, also in the middle of their styles.
        closed |= {"style", "script", "head"}
    elif not (closed - _UNSEEN) & _ELEMENTS:
        # With no other markup, a text may well be about these elements.
        closed -= _UNSEEN - {name.lower() for name in _CODE.findall(text)}
    last_comment_end = text.rfind("-->")
    n_found = 0

    def protect(match: re.Match[str]) -> str:
        nonlocal n_found
        if match["comment"]:
            is_markup = match[0] != "<!--" or match.end() <= last_comment_end
        elif match["entity"]:
            is_markup = match["entity"].startswith("#") or match["entity"] in html5
        else:
            is_markup = bool(match["name"]) and _is_tag(match, closed)
        n_found += is_markup
        if is_markup and (match["name"] or "").lower() in ("td", "th") and "table" not in closed:
            # Outside a table the parser drops these, which would join their words.
            return f" {match[0]}"
        return match[0] if is_markup else escape(match[0], quote=False)

    # In a page, a backtick is only a character.
    markup = _MARKUP if is_page else _MARKUP_OR_CODE
    return markup.sub(protect, text), n_found


def _is_tag(tag: re.Match[str], closed: set[str]) -> bool:
    name = tag["name"].lower()
    is_explicit = "=" in tag["rest"] or tag["rest"].endswith("/")
    if name not in _ELEMENTS:
        # Word writes <o:p>, and Confluence <ac:link>. Rust's <std::fs::File> is never closed.
        return bool(re.fullmatch(r"\w+[:-][\w-]+", name)) and (name in closed or is_explicit)
    if name in closed:
        return True
    # <P> after a word is a type's parameter.
    is_parameter = tag["name"] == "P" and tag.string[tag.start() - 1].isalnum()
    is_alone = name in _ALONE and not tag["rest"] and not is_parameter
    is_subject = name in _UNSEEN or (name in _UNSHOWN and not closed)
    return not is_subject and (is_explicit or is_alone)
