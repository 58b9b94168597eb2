"""Split a cell into tags."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from labelfold.data.tables.cells import Cell, as_code, as_text, clean, shown, to_cell
from labelfold.data.tables.labels.marked import split_marked
from labelfold.data.tables.labels.objects import Tags, gather_tags
from labelfold.data.tables.literals import parse_literal, parse_unquoted

SEPARATOR = re.compile(r"[,;|\n，；、،؛]")
_EMPTY_LISTS = ("set()", "character(0)", "integer(0)", "\\N")
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|apos|#\d{1,6}|#x[\da-fA-F]{1,5});")
_PAIR = re.compile(r"(.*\S) ?[:=] ?(\S+)")
# SharePoint's choices stand between ;# and ;#, and its lookups beside their ids.
_SHAREPOINT = re.compile(r";#.*;#|\d+;#[^;]+(;#\d+;#[^;]+)*|[^;]+;#\d+(;#[^;]+;#\d+)*")
_BARE_LIST = re.compile(r"\[(?!\{)[^\[\]]*\]|\{[^{}]*\}")
_CUT_LIST = re.compile(
    r"""[\[\s]*\[\s*['"]|[\[\s]*\{\s*(['"])[^'"]*\1\s*:|\[[-\d.\s,]+(\.\.\.|$)"""
)
# A remark follows a word, which the "(" of a smiley does not.
_REMARK = re.compile(r'(?<=\w) ?\([^()"\n]*\)')
_QUOTED_TAG = re.compile(r'\s*"([^"]*)"\s*')
# Cells whose tags show by themselves where they end: what stands before one, it, and what follows.
_SELF_DELIMITING = (
    ("<", r"[^<>]+", ">"),
    ("[[", r"[^\[\]]+", "]]"),
    ("[", r"[^\[\]]+", "]"),
    ("__label__", r"[^\s,]+", ""),
    ("", r"[#@][^\s#,;|]+", ""),
    ("", r"https?://[^\s,;|]+", ""),
    ("", r"-?\d+(?:\.0*)?(?!\S)", ""),
)
_PATTERNS = {
    re.compile(rf"{re.escape(before)}({tag}){re.escape(after)}"): (before, after)
    for before, tag, after in _SELF_DELIMITING
}


@dataclass(frozen=True)
class Writing:
    """A way to write tags: as a real list, as a printed one, or as text with a separator.

    Text may also be "wrapped" in its separator, or be "items" with a bullet or number ``before``.
    """

    kind: Literal["list", "json", "python", "unquoted", "text", "wrapped", "items"]
    separator: str = ""
    before: str = ""
    after: str = ""

    @property
    def is_marked(self) -> bool:
        """Whether only the whole column shows this way of writing."""
        return self.kind in ("wrapped", "items")

    def __str__(self) -> str:
        if self.kind == "wrapped":
            return f"written as {self.separator}tag{self.separator}"
        if self.kind not in ("text", "items"):
            return "written as lists"
        if self.before:
            return f"written as {self.before}tag{self.after}"
        return f"separated by {self.separator.strip(' ') or ' '!r}"


def read_flagged(tags_of: Mapping[Cell, Tags]) -> None:
    """Read tags such as ``billing=1, login=0`` as a map, if the whole column is written so."""
    pairs = {tag: _PAIR.fullmatch(tag) for tags in tags_of.values() for tag in tags.given}
    flags = {tag: (pair[1], as_code(pair[2])) for tag, pair in pairs.items() if pair}
    are_several = any(len(tags.given) > 1 for tags in tags_of.values())
    if are_several and len(flags) == len(pairs) and {code for _, code in flags.values()} == {0, 1}:
        for tags in tags_of.values():
            entries = [flags[tag] for tag in tags.given]
            tags.given, tags.is_plain = [name for name, code in entries if code], False
            tags.denied += [name for name, code in entries if not code]
            tags.remarks.append(
                "Tags such as a=1 and a=0 are read as yes and no. "
                "To keep them as they are, set 'tag_separator'."
            )


def is_sharepoint(texts: Sequence[str]) -> bool:
    """Whether a column's tags stand between ``;#``, and so are no hashtags between semicolons."""
    others = re.compile(r"^[#\[]|;(?!#)")
    return any(";#" in text for text in texts) and not any(map(others.search, texts))


def split_tags(
    cell: Cell, separator: str | None = None, *, unwrap: bool = True, marked: bool = True
) -> tuple[Tags, Writing | None]:
    """The trimmed tags of a cell, and how they are written, unless it is one plain tag.

    Without ``separator``, any one of comma, semicolon, vertical bar and line break separates,
    except in parentheses. ``ValueError`` is raised for a cell that holds two of those, a broken
    list, or objects whose meaning is unclear. Without ``unwrap``, ``<a>`` keeps its brackets,
    and without ``marked``, ``:a:b:`` and ``- a`` keep their marks.
    """
    if isinstance(cell, tuple):
        return gather_tags(cell, Tags()), Writing("list")
    text = plain_text(cell)
    if marked and separator is None and (found := _split_marked(text)):
        return found
    if found := _split_list(text, separator):
        return found
    if unwrap and (found := _split_self_delimiting(text, separator)):
        return found
    searched = text if separator else _without_remarks(text)
    separator = separator or _find_separator(text, searched)
    if separator is None or separator not in text:
        return Tags(_split(text, "\0\0", searched)), None
    spaced = f"{separator} " if f"{separator} " in text and separator.strip() else separator
    tags = _split(text, separator, searched)
    if separator == ";#" and len(tags) % 2 == 0:
        # SharePoint puts an id before or after each name.
        halves = [half for half in (tags[0::2], tags[1::2]) if not "".join(half).isdecimal()]
        if len(halves) == 1:
            return Tags(halves[0], is_plain=False), Writing("text", spaced)
    return Tags(tags), Writing("text", spaced)


def plain_text(cell: Cell) -> str:
    """A cell's text without what an export has added to protect it."""
    text = _ENTITY.sub(lambda match: html.unescape(match[0]), as_text(cell))
    return text.replace("\r\n", "\n")


def _split_marked(text: str) -> tuple[Tags, Writing] | None:
    match split_marked(text):
        case tags, "wrapped", mark:
            return Tags(tags), Writing("wrapped", mark)
        case tags, "items", mark:
            return Tags(tags), Writing("items", "\n", f"{mark} ")
        case tags, "r", _:
            return Tags(tags), Writing("python")
    return None


def _split_list(text: str, separator: str | None) -> tuple[Tags, Writing] | None:
    if (literal := [] if text in _EMPTY_LISTS else parse_literal(text)) is not None:
        is_json = '"' in text and "'" not in text
        return gather_tags(to_cell(literal), Tags()), Writing("json" if is_json else "python")
    if _CUT_LIST.match(text):
        raise ValueError(f"{shown(text)} starts as a list or an object, but is not a whole one.")
    if text.startswith("'") and (literal := parse_literal(f"[{text}]")):
        return gather_tags(to_cell(literal), Tags()), Writing("text", ", ")
    if separator in (None, " ") and _BARE_LIST.fullmatch(text):
        tags = _split(text[1:-1], separator or ",", _without_remarks(text[1:-1]))
        return Tags(tags), Writing(
            "unquoted", separator or ("," if "{" in text else ", "), text[0], text[-1]
        )
    if separator is None and (literal := parse_unquoted(text)) is not None:
        return gather_tags(to_cell(literal), Tags()), Writing("unquoted", ", ", "[", "]")
    return None


def _split_self_delimiting(text: str, separator: str | None) -> tuple[Tags, Writing] | None:
    for pattern, (before, after) in _PATTERNS.items():
        if not pattern.match(text):
            continue
        first, *parts, last = pattern.split(text)
        tags, gaps = list(map(clean, parts[0::2])), parts[1::2]
        # A lone [tag], #tag or number is a tag as it stands, and so are those that the user splits.
        is_plain = before in ("", "[", "[[") and (len(tags) == 1 or separator is not None)
        allowed = ("", ",", ";", "|") if before else ("",)
        if not (is_plain or first or last) and all(gap.strip() in allowed for gap in gaps):
            gap = gaps[0] if gaps else "" if after else " "
            return Tags(list(filter(None, tags))), Writing("text", gap, before, after)
    return None


def _without_remarks(text: str) -> str:
    """Blank out what is in parentheses, as in "Billing (card, invoice)", keeping the length."""
    return _REMARK.sub(lambda remark: " " * len(remark[0]), text)


def _find_separator(text: str, searched: str) -> str | None:
    if _SHAREPOINT.fullmatch(text):
        return ";#"
    outside_quotes = re.sub(r'"[^"]*"', "", searched)
    # A line break beside another separator is only layout.
    found = sorted(set(SEPARATOR.findall(re.sub(r"(?<=[,;|]) *\n", "", outside_quotes))))
    if len(found) > 1:
        raise ValueError(
            f"{shown(text)} holds both {found[0]!r} and {found[1]!r}. "
            "Set the option 'tag_separator' to the one that separates tags."
        )
    return found[0] if found else None


def _split(text: str, separator: str, searched: str) -> list[str]:
    """Split where ``searched`` has the separator, except within a tag that is in double quotes."""
    tags = []
    start = 0
    while start < len(text):
        quoted = _QUOTED_TAG.match(text, start)
        end = searched.find(separator, quoted.end(1) if quoted else start)
        end = len(text) if end < 0 else end
        tags.append(clean(quoted[1] if quoted and quoted.end() >= end else text[start:end]))
        start = end + len(separator)
    return [tag for tag in tags if tag]
