"""Spot tags that are really several, joined by a separator that tags may also hold."""

import re
from collections import Counter
from typing import NamedTuple

from labelfold.data.tables.cells import fold

_JOINT = re.compile(r" (?:and|und|et) |<br ?/?>|[\W_]+")
# Hardly any tag has one of these between two words.
_FOREIGN = re.compile(r"\s*[#~^§¦•·\t]+\s*|<br ?/?>")
_N_CANDIDATES = 8


class Suspicion(NamedTuple):
    """A separator, a tag that it would split, and whether the tag can hardly be a single one."""

    separator: str
    example: str
    is_grave: bool

    def __str__(self) -> str:
        name = "a space" if self.separator == " " else repr(self.separator)
        return f"Tags such as {self.example!r} look like several tags joined by {name}."


def find_combinations(names: list[str], *, is_split: bool, are_rare: bool) -> Suspicion | None:
    """The separator that best explains tags as combinations of others, if any does.

    More is needed if the cells were already ``is_split`` at a separator, and less if most tags
    ``are_rare``, as combinations would be.
    """
    joints = Counter(joint for name in names for joint in set(_JOINT.findall(name)))
    found = []
    for joint, _ in joints.most_common(_N_CANDIDATES):
        separator = joint if joint.strip().isalpha() else joint.strip(" ") or " "
        if joint.startswith(" ") != joint.endswith(" "):
            # The mark belongs to the word that it touches, as in "c# java".
            separator = " "
        split = {name: _parts(name, separator) for name in names}
        compounds = {name: parts for name, parts in split.items() if len(parts) > 1 and all(parts)}
        if not compounds:
            continue
        known = {parts[0] for parts in split.values() if len(parts) == 1}
        explained = [name for name, parts in compounds.items() if known.issuperset(parts)]
        shrinks = len({part for parts in split.values() for part in parts}) < len(names)
        is_foreign = bool(_FOREIGN.fullmatch(separator))
        if is_split:
            is_likely = len(explained) > max(len(compounds) / 2, 1)
        else:
            is_usual = are_rare and 2 * len(compounds) > len(names)
            is_likely = 4 * len(explained) >= len(compounds) or shrinks or is_foreign or is_usual
            is_likely |= separator not in "_-" and _have_no_order(list(compounds.values()))
        wrapped = [name for name in compounds if name.startswith(joint) and name.endswith(joint)]
        if is_likely or wrapped:
            is_grave = is_foreign and not is_split and (bool(explained) or shrinks)
            suspicion = Suspicion(separator, (explained or wrapped or list(compounds))[0], is_grave)
            found.append(((is_grave, len(explained), shrinks, len(compounds)), suspicion))
    return max(found)[1] if found else None


def _parts(name: str, separator: str) -> list[str]:
    if name.startswith(separator):
        name = name.removeprefix(separator).removesuffix(separator)
    return list(map(fold, name.split(None if separator == " " else separator)))


def _have_no_order(compounds: list[list[str]]) -> bool:
    """Whether words that start one compound end another, which those of phrases seldom do."""
    movable = {parts[0] for parts in compounds} & {parts[-1] for parts in compounds}
    n_with = sum(not movable.isdisjoint(parts) for parts in compounds)
    return len(movable) > 1 and 4 * n_with > 3 * len(compounds)
