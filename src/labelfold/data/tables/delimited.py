"""CSV and TSV, with the separator found from the content."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from labelfold.data.tables.cells import clean, listed
from labelfold.data.tables.layout import (
    HEAD_ROWS,
    Row,
    build_table,
    collect_rows,
    count_names,
    find_header,
    split_header,
)
from labelfold.data.tables.table import Table
from labelfold.errors import DataError

_DELIMITERS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "vertical bars"}
_EXCEL_HINT = re.compile(r'"?sep=([,;|\t])"?[ \t]*(?=[\r\n])', re.I)
_CODE_FENCE = re.compile(r"\s*```\w*(?=[\r\n])(.*[\r\n])```\s*", re.S)
_HEAD_CHARACTERS = 2**21


def parse_delimited(path: Path, text: str, wanted: Collection[str]) -> Table:
    """Split ``text`` into a table whose header holds the ``wanted`` names."""
    notes = []
    if fenced := _CODE_FENCE.fullmatch(text):
        text = fenced[1]
        notes.append("Left out the code fence around the table.")
    with _fields_up_to(len(text)):
        if hint := _EXCEL_HINT.match(text):
            text, delimiter = text[hint.end() :], hint[1]
        else:
            head = text[:_HEAD_CHARACTERS]
            delimiter = max(_DELIMITERS, key=lambda candidate: _merit(head, candidate, wanted))
        rows = _read_rows(path, text, delimiter, notes)
    header, body = split_header(path, rows, wanted, "line", notes)
    if len(header.cells) > 1:
        notes.insert(0, f"Fields are separated by {_DELIMITERS[delimiter]}.")
    _check_widths(path, header, body, delimiter)
    if places := [row.place for row in body if _hides_rows(row, delimiter, len(header.cells))]:
        notes.append(
            f"At line {listed(places)}, a value in quotes holds lines that look like rows. "
            "It is read as one value; check that no stray quote has joined rows."
        )
    return build_table(path, header, body, "line", notes, delimiter)


@contextmanager
def _fields_up_to(size: int) -> Iterator[None]:
    """Lift the csv module's process-wide limit, which a long text exceeds."""
    previous = csv.field_size_limit(min(max(size, csv.field_size_limit()), 2**31 - 1))
    try:
        yield
    finally:
        csv.field_size_limit(previous)


def _rows(text: str, delimiter: str, *, strict: bool, quoted: bool = True) -> Iterator[Row]:
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=delimiter,
        skipinitialspace=True,
        strict=strict,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    start = 1
    try:
        for fields in reader:
            yield Row(start, tuple(map(clean, fields)))
            start = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(start) from error


def _merit(head: str, delimiter: str, wanted: Collection[str]) -> tuple[int, bool, float, int]:
    """Prefer the separator that reveals the wanted names, then one that gives even rows."""
    filled = (row for row in _rows(head, delimiter, strict=False) if row.n_filled)
    if not (rows := list(islice(filled, HEAD_ROWS))):
        return 0, False, 0, 0
    rows = rows[find_header(rows, wanted) :]
    width = len(rows[0].cells)
    evenness = sum(len(row.cells) == width for row in rows) / len(rows)
    return count_names(rows[0], wanted), width > 1, evenness, width


def _read_rows(path: Path, text: str, delimiter: str, notes: list[str]) -> list[Row]:
    try:
        return collect_rows(path, _rows(text, delimiter, strict=True))
    except csv.Error as error:
        line = error.args[0]
    if delimiter == "\t":
        # Many programs write TSV without any quoting.
        with suppress(csv.Error):
            rows = collect_rows(path, _rows(text, delimiter, strict=True, quoted=False))
            notes.append(f"Quotes are read as text, since those at line {line} enclose no field.")
            return rows
    raise DataError(
        f"{path}, line {line}: a field starts with a quote that is not closed at its end. "
        'A quote inside a quoted field must be doubled ("").'
    )


def _hides_rows(row: Row, delimiter: str, width: int) -> bool:
    """Whether a value is what a stray quote in one row and another in a later row would leave."""
    for position, cell in enumerate(row.cells):
        if isinstance(cell, str) and "\n" in cell:
            counts = [line.count(delimiter) for line in cell.splitlines() if line]
            whole_rows = [width - 1] * (len(counts) - 2)
            if width > 1 and counts == [width - 1 - position, *whole_rows, position]:
                return True
    return False


def _check_widths(path: Path, header: Row, body: list[Row], delimiter: str) -> None:
    width = len(header.cells)
    last_named = max(position for position, name in enumerate(header.cells, 1) if name != "")
    for row in body:
        if len(row.cells) < last_named:
            cause = "The row may be cut short, or a text with a line break may lack its quotes."
        elif any(row.cells[width:]):
            cause = f"A value that holds {delimiter!r} must be in quotes."
        else:
            continue
        count = "1 field" if len(row.cells) == 1 else f"{len(row.cells)} fields"
        raise DataError(
            f"{path}, line {row.place}: {count}, but the header at line "
            f"{header.place} has {width}. {cause}"
        )
