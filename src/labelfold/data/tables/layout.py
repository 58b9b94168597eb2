"""Find the table in rows as people lay them out: under a title, with gaps, above a total."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from statistics import multimode
from typing import NamedTuple

from labelfold.data.tables.cells import Cell, as_text, fold, listed, shown
from labelfold.data.tables.table import Column, Table, check_shape, matches
from labelfold.errors import DataError

# The header is looked for among this many rows that are not blank.
HEAD_ROWS = 100
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|totaal|итого|合计|合計):?", re.I)


class Row(NamedTuple):
    """The cells of a row, and its line or row number in the file."""

    place: int
    cells: Sequence[Cell]

    @property
    def n_filled(self) -> int:
        return len(self.cells) - self.cells.count("")


def collect_rows(path: Path, rows: Iterable[Row]) -> list[Row]:
    """The rows that are not blank. Reading stops as soon as the table is too large."""
    kept: list[Row] = []
    width = 1
    for row in rows:
        width = max(width, len(row.cells))
        check_shape(path, row.place, width)
        if row.n_filled:
            kept.append(row)
    return kept


def count_names(row: Row, wanted: Collection[str]) -> int:
    """How many of the wanted column names a row holds."""
    names = {fold(as_text(cell)) for cell in row.cells}
    return sum(
        fold(name) in names or ("*" in name and any(matches(found, name) for found in names))
        for name in wanted
    )


def find_header(head: Sequence[Row], wanted: Collection[str]) -> int:
    """The index of the row with the most wanted names, or else of the first full row."""
    counts = [count_names(row, wanted) for row in head]
    most = max(counts)
    best = [index for index, count in enumerate(counts) if count == most]
    # A name that several different rows hold is a value, and does not point to the header.
    if most and len({tuple(head[index].cells) for index in best}) == 1:
        return best[0]
    usual = max(multimode(row.n_filled for row in head))
    return next(index for index, row in enumerate(head) if _width_as_header(row) >= usual)


def split_header(
    path: Path, rows: list[Row], wanted: Collection[str], unit: str, notes: list[str]
) -> tuple[Row, list[Row]]:
    """The header and the rows of data. Whatever else there is goes into ``notes``."""
    if not rows:
        raise DataError(f"{path} is empty.")
    index = find_header(rows[:HEAD_ROWS], wanted)
    header, body = rows[index], rows[index + 1 :]
    if index:
        above = listed((shown(_first_filled(row)) for row in rows[:index]), limit=3)
        notes.append(f"The header is {unit} {header.place}; left out what is above it: {above}.")
    if repeats := [row.place for row in body if row.cells == header.cells]:
        notes.append(f"Left out repeats of the header at {unit} {listed(repeats)}.")
        body = [row for row in body if row.cells != header.cells]
    if len(body) > 1 and _is_total(body[-1], body[:-1]):
        notes.append(f"Left out {unit} {body.pop().place}, a row of totals.")
    if not body:
        raise DataError(f"{path} has a header at {unit} {header.place} but no rows below it.")
    return header, body


def build_table(
    path: Path,
    header: Row,
    body: list[Row],
    unit: str,
    notes: list[str],
    delimiter: str | None = None,
) -> Table:
    """Turn rows into columns. A column with neither a name nor a value is no column."""
    transposed = zip_longest(header.cells, *(row.cells for row in body), fillvalue="")
    columns = [
        Column(as_text(cells[0]), position, cells[1:])
        for position, cells in enumerate(transposed, start=1)
        if cells.count("") < len(cells)
    ]
    return Table(path, columns, [row.place for row in body], unit, notes, delimiter)


def _width_as_header(row: Row) -> int:
    # pandas and R leave the first name empty, above their row numbers.
    return row.n_filled + (row.cells[0] == "" and row.n_filled > 1)


def _first_filled(row: Row) -> Cell:
    return next(cell for cell in row.cells if cell != "")


def _is_total(last: Row, others: list[Row]) -> bool:
    """Whether a row says "Total", which no other row does, and otherwise holds only numbers."""
    first, *rest = (as_text(cell) for cell in last.cells if cell != "")
    return (
        _TOTAL.fullmatch(first) is not None
        and not any(letter.isalpha() for letter in "".join(rest))
        and not any(first in row.cells for row in others)
    )
