"""Point out tags that suggest a misreading."""

import re
from collections import Counter
from collections.abc import Iterator

from labelfold.data.tables.cells import listed
from labelfold.data.tables.labels.combinations import find_combinations
from labelfold.data.tables.labels.marked import ITEM
from labelfold.data.tables.labels.tags import Writing
from labelfold.data.tables.numbers import is_missing
from labelfold.data.tables.table import Column, Table
from labelfold.errors import DataError
from labelfold.typing import Labels

_MANY_TAGS = 40
_SYNTAX = re.compile(r"""^[\[{][^\]}]*$|^[^\[{]*[\]}]$|</\w+>|^["“].*["”]$|^\[[ xX]\] """)
_R_RANGE = re.compile(r"(0|[1-9]\d*):[1-9]\d*")


def check_tags(
    table: Table, column: Column, Y: Labels, names: list[str], writings: Counter[Writing] | None
) -> None:
    """Add notes, or refuse the column. ``writings`` is None if the user set the separator."""
    if placeholders := [repr(name) for name in names if is_missing(name)]:
        table.notes.append(f"Read as tags: {listed(placeholders)}. For no tag, empty the cell.")
    if pieces := [repr(name) for name in names if _SYNTAX.search(name)]:
        table.notes.append(f"Tags look like pieces of a list or of markup: {listed(pieces, 3)}.")
    if min(Y.shape) > 1 and Y.all():
        table.notes.append("Every row has every tag. Check that the column lists only true ones.")
    n_single = int((Y.sum(axis=0) == 1).sum())
    if are_rare := 2 * n_single > max(len(names), _MANY_TAGS):
        table.notes.append(
            f"{n_single:,} of {len(names):,} tags are on one row only. "
            "Check that this is the column of tags, and what separates them."
        )
    if writings is None:
        return
    table.notes.extend(_note_marks(names))
    # A comma within a tag or two does not show that commas separate.
    is_split = bool(writings) and 10 * int((Y.sum(axis=1) > 1).sum()) > Y.any(axis=1).sum()
    if suspicion := find_combinations(names, is_split=is_split, are_rare=are_rare):
        if any(writing.kind not in ("text", "unquoted") for writing in writings):
            table.notes.append(f"{suspicion} If they are, give each its own entry in the list.")
            return
        advice = f"{suspicion} To split them, set 'tag_separator' to {suspicion.separator!r}."
        if suspicion.is_grave:
            raise DataError(f"{table.path}, {column}: {advice} To keep them whole, set it to ','.")
        table.notes.append(advice)


def _note_marks(names: list[str]) -> Iterator[str]:
    """The marks of lists that the column did not show beyond doubt."""
    items = {name: item for name in names if (item := ITEM.match(name))}
    bare = Counter(name[items[name].end() :] if name in items else name for name in names)
    # A number may belong to a name, unless the name also occurs without it or with another.
    if odd := [n for n, item in items.items() if not item["number"] or bare[n[item.end() :]] > 1]:
        yield (
            f"Tags such as {odd[0]!r} keep their bullet or number. If these are lists, give all "
            "items the same bullet, or count from 1 in each cell."
        )
    ranges = list(filter(_R_RANGE.fullmatch, names))
    if ranges and len(ranges) + sum(map(str.isdecimal, names)) == len(names):
        yield (
            f"{ranges[0]!r} is read as one tag. If it is a range of R, write out its numbers, "
            "as paste(x, collapse = ',') does."
        )
