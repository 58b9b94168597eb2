"""Split a cell into tags."""

import ast
import json
import re
import warnings
from contextlib import suppress

from labelfold.data.tables.cells import Cell, as_text, clean, shown

_SEPARATOR = re.compile(r"[,;|\n，；、]")
_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
# Python and JSON put commas between the strings of a list; NumPy prints spaces; R writes c(...).
_STRING_LIST = re.compile(rf"(?:[\[{{]|c?\()\s*(?:(?:{_STRING})\s*(?:,\s*)?)*[\]}})]", re.S)
_EMPTY_LISTS = ("set()", "character(0)")
_OBJECTS = re.compile(rf"\[?\s*\{{\s*(?:{_STRING})\s*:")
_BARE_LIST = re.compile(r"\[[^\[\]]*\]|\{[^{}]*\}")
_CUT_LIST = re.compile(r"""\[\s*['"]""")
# A remark follows a word, which the "(" of a smiley does not.
_REMARK = re.compile(r'(?<=\w) ?\([^()"\n]*\)')
_QUOTED_TAG = re.compile(r'\s*"([^"]*)"\s*')


def split_tags(cell: Cell, separator: str | None = None) -> tuple[list[str], str | None]:
    """The trimmed tags of a cell, and what was between them: a separator, "list" or None.

    Without ``separator``, any one of comma, semicolon, vertical bar and line break separates,
    except in parentheses. ``ValueError`` is raised for a cell that holds two of those, a broken
    list, or objects.
    """
    text = as_text(cell).replace("\r\n", "\n")
    if _OBJECTS.match(text):
        raise ValueError(f"{shown(cell)} holds objects. Export only the names of the tags.")
    if isinstance(cell, tuple):
        return [tag for tag in cell if tag], "list"
    if text in _EMPTY_LISTS:
        return [], "list"
    if _STRING_LIST.fullmatch(text):
        tags = (clean(_unquote(string)) for string in re.findall(_STRING, text, re.S))
        return [tag for tag in tags if tag], "list"
    if _CUT_LIST.match(text):
        raise ValueError(f"{shown(cell)} starts as a list of quoted tags but is not one.")
    if separator is None and _BARE_LIST.fullmatch(text):
        return _split(text[1:-1], ",", _without_remarks(text[1:-1])), "list"
    searched = text if separator else _without_remarks(text)
    separator = separator or _find_separator(text, searched)
    if separator is None or separator not in text:
        return _split(text, "\0\0", searched), None
    return _split(text, separator, searched), separator


def _without_remarks(text: str) -> str:
    """Blank out what is in parentheses, as in "Billing (card, invoice)", keeping the length."""
    return _REMARK.sub(lambda remark: " " * len(remark[0]), text)


def _find_separator(text: str, searched: str) -> str | None:
    outside_quotes = re.sub(r'"[^"]*"', "", searched)
    # A line break beside another separator is only layout.
    found = sorted(set(_SEPARATOR.findall(re.sub(r"(?<=[,;|]) *\n", "", outside_quotes))))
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


def _unquote(string: str) -> str:
    if "\\" not in string:
        return string[1:-1]
    # Only JSON writes a character as two surrogates, and only Python writes \x escapes.
    with suppress(ValueError):
        return json.loads(string)
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(string)
    return string[1:-1]
