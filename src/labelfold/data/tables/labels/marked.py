"""Lists whose marks could as well be part of a tag: ``:a:b:``, bullets, numbers and R's ``1:3``."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from labelfold.data.tables.cells import clean

_DOTS = "•·▪◦‣●"
# What starts an item of a list.
ITEM = re.compile(rf"[{_DOTS}] *|[-*+–—] +|(?P<number>\d+)[.)] +")
# A slash or a dot is none of these, since /news/sport/ may be one tag.
_WRAPPED = re.compile(r"([:#~^§¦])[^,;|\n]+\1")
_R_NUMBERS = r"(?:\d{1,5}:\d{1,5}|\d{1,18}L?)"
_R_VECTOR = re.compile(rf"{_R_NUMBERS}|c\({_R_NUMBERS}(?:,\s*{_R_NUMBERS})*\)")


class Marked(NamedTuple):
    """A cell's tags, and the mark that wraps them all or stands before the first."""

    tags: list[str]
    kind: Literal["wrapped", "items", "r"]
    mark: str = ""


def split_marked(text: str) -> Marked | None:
    """The tags of a cell that looks like such a list."""
    return _split_wrapped(text) or _split_items(text) or _split_r(text)


def are_marked(texts: Sequence[str], *, is_expected: bool) -> bool:
    """Whether a column's cells leave no doubt that their marks are those of a list.

    They must agree on the mark and, unless it ``is_expected``, one must hold several tags.
    """
    found = {text: marked for text in texts if (marked := split_marked(text))}
    if len(styles := {(marked.kind, marked.mark) for marked in found.values()}) != 1:
        return False
    [(kind, mark)] = styles
    if kind == "r":
        return any(re.match(r"c\(\d|integer\(0\)", text) for text in texts)
    # A printed list shows by itself where its tags end.
    others = [text for text in texts if text not in found and not text.startswith("[")]
    if any(mark in text if kind == "wrapped" else ITEM.match(text) for text in others):
        return False
    return is_expected or any(len(marked.tags) > 1 for marked in found.values())


def _split_wrapped(text: str) -> Marked | None:
    if not (wrapped := _WRAPPED.fullmatch(text)):
        return None
    tags = [part for part in text.split(wrapped[1]) if part.strip()]
    # Words between emoji, as in ":bug: fix :fire:", are no tags.
    return Marked(tags, "wrapped", wrapped[1]) if tags and tags == list(map(clean, tags)) else None


def _split_items(text: str) -> Marked | None:
    if not (first := ITEM.match(text)):
        return None
    mark = first[0].rstrip()
    if mark in _DOTS:
        text = text.replace(mark, f"\n{mark} ")
    if first["number"]:
        mark = f"1{mark[-1]}"
    tags = []
    for number, line in enumerate(filter(None, map(clean, text.split("\n"))), start=1):
        start, _, tag = line.partition(" ")
        if start != mark.replace("1", str(number)):
            return None
        tags.append(clean(tag))
    return Marked(list(filter(None, tags)), "items", mark)


def _split_r(text: str) -> Marked | None:
    if not (re.search("[:L]", text) and _R_VECTOR.fullmatch(text)):
        return None
    tags: list[str] = []
    for first, last in re.findall(r"(\d+)(?::(\d+))?", text):
        start, end = int(first), int(last or first)
        step = 1 if start <= end else -1
        tags += map(str, range(start, end + step, step))
    return Marked(tags, "r")
