"""The text that a browser would show of a cell, which may be HTML, plain text or a mix."""

import re
from html import escape, unescape
from html.entities import html5

from selectolax.lexbor import LexborHTMLParser, LexborNode


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BLOCKS = _names(
    "address article aside blockquote body br caption center dd details dialog dir div dl dt "
    "fieldset figcaption figure footer form frameset h1 h2 h3 h4 h5 h6 header hgroup hr html "
    "legend li main marquee menu nav ol optgroup option p pre search section summary table tbody "
    "td textarea tfoot th thead tr ul"
)
_INLINE = _names(
    "a abbr acronym area b base basefont bdi bdo big blink button cite code col colgroup del dfn "
    "em embed font frame i img input ins kbd label link map mark meta meter nobr output picture "
    "progress q rp rt ruby s samp select small source span strike strong sub sup time track tt u "
    "var wbr"
)
# Without its end tag, one of these would hide or swallow the rest of a text.
_UNSEEN = _names(
    "audio canvas datalist head iframe noembed noframes noscript object script style svg template "
    "title video xml"
)
_ELEMENTS = _BLOCKS | _INLINE | _UNSEEN
# XML uses these names more often than HTML does.
_GENERIC = _names("area base dir frame map menu object output search time track")
_TYPICAL = _names("a b div em li p span strong td")
# In a text with no other markup, these are what it talks about.
_UNSHOWN = _names("button form input label link meta option select textarea") | _GENERIC
# These need no end tag.
_ALONE = _names("br hr li p td th tr wbr")
# Each choice starts with a fixed character, which lets the search skip ahead.
_MARKUP = re.compile(
    r"""<(?P<comment>!--|!\[(?:end)?if[^<>]*>|[!?](?i:doctype|xml)[^<>]*>)
    |</?(?P<name>[A-Za-z][\w:-]*+)(?P<rest>(?:[\s/](?:='[^'<]*'|[^<>"]|"[^"<]*")*+)?)>
    |&(?P<entity>\#\d{1,7};|\#[xX][0-9a-fA-F]{1,6};|\w+;)|<|&""",
    re.X,
)
_MARKUP_OR_CODE = re.compile(rf"```(?s:.*?)```|`[^`\n]+`|{_MARKUP.pattern}", re.X)
_CODE = re.compile(r"<(script|style)\b[^<>]*>(?=[^<]*[({=])", re.I)
_END_TAG = re.compile(r"</([A-Za-z][\w:-]*)\s*>")
_STARTS_AS_PAGE = re.compile(r"<(?:!doctype|html|head|meta|body|div|p|pre|table|[uo]l|h\d)\b", re.I)
_CUT_TAG = re.compile(r"<[A-Za-z]\w*\s+[\w-]+=[^<>]*\Z")
# Mails hide their preview line in several ways. A font size of 0 is also set around columns.
_HIDES = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)"
    r"|opacity\s*:\s*0(?:\.0*)?(?![.\d]))",
    re.I,
)
_FLAT = re.compile(r"(?<![\w-])(?:max-)?height\s*:\s*0(?![.\d])", re.I)
_CLIPS = re.compile(r"overflow\s*:\s*hidden", re.I)
_NO_FONT = re.compile(r"font-size\s*:\s*0(?![.\d])", re.I)
_CSS_PARTS = re.compile(r"([^{}]*+)([{}]|\Z)")
_SIMPLE_SELECTOR = re.compile(r"(?:div|span|p|td|tr|table)?(?:\.([\w-]+)|(#[\w-]+))")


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
    if _STARTS_AS_PAGE.match(text):
        # Exports cut long pages short, also in the middle of a tag.
        start = text.rfind("<")
        text = text[:start] if start and _CUT_TAG.match(text, start) else text
    page, n_found = _protect_plain_text(text)
    if not n_found:
        return text
    tree = LexborHTMLParser(page)
    hidden_names = _hidden_by_style_sheets(tree)
    tree.strip_tags(list(_UNSEEN - {"head"}))
    for node in reversed(tree.css("body :is([hidden], [style], [class], [id])")):
        if _is_hidden(node, hidden_names):
            node.decompose()
    for node in tree.css(", ".join(_BLOCKS - {"html", "body"})):
        node.insert_before("\n")
        if node.tag != "br":
            node.insert_after("\n")
    shown = tree.body.text() if tree.body else ""
    return re.sub(r"\n(?:[ \t]*\n)+", "\n\n", shown.replace("\xa0", " ")).strip()


def _is_hidden(node: LexborNode, hidden_names: set[str]) -> bool:
    attributes = node.attributes
    style = attributes.get("style") or ""
    names = [*(attributes.get("class") or "").split(), f"#{attributes.get('id')}"]
    if "hidden" in attributes or _hides(style):
        return True
    if _NO_FONT.search(style) and len(node.css("[style*='font' i], [class], font")) == 1:
        return True
    return "display" not in style and not hidden_names.isdisjoint(names)


def _hides(style: str) -> bool:
    return bool(_HIDES.search(style) or (_FLAT.search(style) and _CLIPS.search(style)))


def _hidden_by_style_sheets(tree: LexborHTMLParser) -> set[str]:
    """The classes and #ids that a rule hides on every screen, and that no other rule shows."""
    hidden: set[str] = set()
    shown: set[str] = set()
    for sheet in tree.css("style"):
        selectors: list[str] = []
        for content, brace in _CSS_PARTS.findall(sheet.text()):
            if brace == "{":
                selectors.append(content.rpartition("*/")[2])
            elif selectors:
                parts = selectors.pop().split(",")
                if not _hides(content) and re.search("display|visibility|opacity", content):
                    shown.update(map("".join, _SIMPLE_SELECTOR.findall(",".join(parts))))
                elif _hides(content) and not selectors:
                    found = (_SIMPLE_SELECTOR.fullmatch(part.strip()) for part in parts)
                    hidden.update(each[1] or each[2] for each in found if each)
    return hidden - shown


def _protect_plain_text(text: str) -> tuple[str, int]:
    """Escape each ``<`` and ``&`` that starts no markup, and count the markup."""
    closed = {name.lower() for name in _END_TAG.findall(text)}
    is_page = _STARTS_AS_PAGE.match(text)
    # Generic names tell nothing beside those that only HTML has.
    usual = _ELEMENTS if closed & _TYPICAL else _ELEMENTS - _GENERIC
    if not is_page and sum(name not in usual and name.isalnum() for name in closed) > 1:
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
            is_markup = bool(match["name"]) and _is_tag(match, closed, bool(is_page))
        n_found += is_markup
        if is_markup and (match["name"] or "").lower() in ("td", "th") and "table" not in closed:
            # Outside a table the parser drops these, which would join their words.
            return f" {match[0]}"
        return match[0] if is_markup else escape(match[0], quote=False)

    # In a page, a backtick is only a character.
    markup = _MARKUP if is_page else _MARKUP_OR_CODE
    return markup.sub(protect, text), n_found


def _is_tag(tag: re.Match[str], closed: set[str], is_page: bool) -> bool:
    name = tag["name"].lower()
    is_explicit = "=" in tag["rest"] or tag["rest"].endswith("/")
    if name not in _ELEMENTS:
        if is_page and (name in closed or (is_explicit and tag["name"] == name)):
            # A browser shows no tag, also of MathML or of an element that it does not know.
            return True
        # Word writes <o:p>, and Confluence <ac:link>. Rust's <std::fs::File> is never closed.
        return bool(re.fullmatch(r"\w+[:-][\w-]+", name)) and (name in closed or is_explicit)
    if name in closed:
        return True
    # <P> after a word is a type's parameter.
    after_word = tag.start() > 0 and tag.string[tag.start() - 1].isalnum()
    if is_page and name not in _UNSEEN and not (after_word and tag["name"] != name):
        return True
    is_parameter = tag["name"] == "P" and after_word
    is_alone = name in _ALONE and not tag["rest"] and not is_parameter
    is_subject = name in _UNSEEN or (name in _UNSHOWN and not closed)
    return not is_subject and (is_explicit or is_alone)
