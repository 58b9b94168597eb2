"""Find the table in rows as people lay them out: under a title, with gaps, above a total."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from statistics import multimode
from typing import Any

from labelfold.data.tables.cells import Cell, as_text, fold, listed, shown, to_cell
from labelfold.data.tables.containers.request import Request
from labelfold.data.tables.table import Column, Table, check_shape, count_names
from labelfold.errors import DataError

# The header is looked for among this many rows that are not blank.
HEAD_ROWS = 100
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|totaal|итого|合计|合計):?", re.I)


class Row:
    """A row's line or row number in the file, its values as they are there, and its cells."""

    __slots__ = ("cells", "place", "values")

    def __init__(self, place: int, values: Sequence[Any]) -> None:
        self.place, self.values = place, values
        cells = list(map(to_cell, values))
        self.cells: Sequence[Cell] = values if cells == values else cells

    @property
    def n_filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    def count_names(self, wanted: Collection[str]) -> int:
        """How many of the wanted column names the row holds."""
        return count_names(map(as_text, self.cells), wanted)


def find_header(head: Sequence[Row], wanted: Collection[str]) -> int:
    """The index of the row with the most wanted names, or else of the first full row."""
    counts = [row.count_names(wanted) for row in head]
    most = max(counts)
    best = [index for index, count in enumerate(counts) if count == most]
    # A name that several different rows hold is a value, and does not point to the header.
    if most and len({tuple(head[index].cells) for index in best}) == 1:
        return best[0]
    usual = max(multimode(row.n_filled for row in head))
    return next(index for index, row in enumerate(head) if _width_as_header(row) >= usual)


def build_tables(
    request: Request,
    rows: Iterator[Row],
    like: Table,
    check: Callable[[Row, list[Row]], None] = lambda header, body: None,
    header: Row | None = None,
) -> Iterator[Table]:
    """Fill ``like`` with the rows below the header, without its repeats and a row of totals."""
    if header is None:
        header, rows = _split_header(request, rows, like)
    like.headers.extend(filter(None, [header.place]))
    rows = _without_header(header, rows, like)
    body: list[Row] = []
    size = request.piece_rows
    while True:
        body += _collect(request, islice(rows, size and max(size - len(body), 0)))
        # A row of totals is known by the rows above it, so it never starts a piece.
        if is_last := len(ahead := list(islice(rows, 2))) < 2:
            body += ahead
            if len(body) > 1 and _is_total(body[-1], body[:-1]):
                like.notes.append(f"Left out {like.unit} {body.pop().place}, a row of totals.")
                like.left_out.append("the row of totals")
        if not body and not request.piece_rows:
            raise DataError(
                f"{request.path} has a header at {like.unit} {header.place} but no rows below it."
            )
        check(header, body)
        columns = _transpose(header, body, keep_empty=bool(request.piece_rows))
        yield replace(like, columns=columns, places=[row.place for row in body])
        if is_last:
            return
        body = ahead


def is_given_header(row: Row, names: Sequence[str]) -> bool:
    """Whether a row starts with the names of the option ``columns``. An export may add more."""
    return [fold(as_text(cell)) for cell in row.cells[: len(names)]] == list(map(fold, names))


def _split_header(request: Request, rows: Iterator[Row], table: Table) -> tuple[Row, Iterator[Row]]:
    if not (head := list(islice(rows, HEAD_ROWS))):
        raise DataError(f"{request.path} is empty.")
    if names := request.given_header:
        if is_given_header(head[0], names):
            header = head.pop(0)
        else:
            header, start = Row(0, names), listed(map(shown, head[0].cells), limit=3)
            place = f"{table.unit} {head[0].place}"
            table.notes.append(f"The file has no header, so {place} is a row: {start}.")
        rows, n_single = chain(head, rows), len(names) - 1
        if request.last_repeats and header.n_filled == len(names):
            rows = (Row(r.place, [*r.values[:n_single], list(r.values[n_single:])]) for r in rows)
        return header, rows
    if index := find_header(head, request.wanted):
        above = listed((shown(next(c for c in r.cells if c != "")) for r in head[:index]), limit=3)
        place = f"{table.unit} {head[index].place}"
        table.notes.append(f"The header is {place}; left out what is above it: {above}.")
        table.left_out.append("what is above the header")
    return head[index], chain(head[index + 1 :], rows)


def _without_header(header: Row, rows: Iterator[Row], table: Table) -> Iterator[Row]:
    for row in rows:
        if row.cells == header.cells:
            table.headers.append(row.place)
        else:
            yield row
    if repeats := [place for place in table.headers if place != header.place]:
        table.notes.append(f"Left out repeats of the header at {table.unit} {listed(repeats)}.")


def _collect(request: Request, rows: Iterable[Row]) -> list[Row]:
    """Reading stops as soon as the table is too large."""
    kept: list[Row] = []
    width = 1
    for row in rows:
        kept.append(row)
        check_shape(request.path, len(kept), width := max(width, len(row.cells)))
    return kept


def _transpose(header: Row, body: list[Row], *, keep_empty: bool) -> list[Column]:
    """A column with neither a name nor a value is none, but all pieces of a file must agree."""
    transposed = zip_longest(header.cells, *(row.values for row in body))
    columns = [
        Column(as_text(to_cell(values[0])), position, values[1:])
        for position, values in enumerate(transposed, start=1)
    ]
    if keep_empty:
        return columns[: len(header.cells)]
    return [column for column in columns if column.name or column.distinct]


def _width_as_header(row: Row) -> int:
    # pandas and R leave the first name empty, above their row numbers.
    return row.n_filled + (row.cells[0] == "" and row.n_filled > 1)


def _is_total(last: Row, others: list[Row]) -> bool:
    """Whether a row says "Total", which no other row does, and otherwise holds only numbers."""
    first, *rest = (as_text(cell) for cell in last.cells if cell != "")
    return (
        _TOTAL.fullmatch(first) is not None
        and not any(letter.isalpha() for letter in "".join(rest))
        and not any(first in row.cells for row in others)
    )
