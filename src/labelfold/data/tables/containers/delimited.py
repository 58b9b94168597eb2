"""CSV and TSV, with the separator found from the content."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from math import inf

from labelfold.data.limits import MAX_BYTES, format_suffix
from labelfold.data.sources import PLAIN_TEXT
from labelfold.data.tables.cells import listed
from labelfold.data.tables.containers.layout import (
    HEAD_ROWS,
    Row,
    build_tables,
    find_header,
    split_header,
)
from labelfold.data.tables.containers.request import Request
from labelfold.data.tables.containers.text_file import TextFile
from labelfold.data.tables.table import Table
from labelfold.errors import DataError

_DELIMITERS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "vertical bars"}
_QUOTES = {None: '"', '"': '"', "'": "'", "none": None}
_EXCEL_HINT = re.compile(r'"?sep=([,;|\t])"?[ \t]*[\r\n]+', re.I)
_HEAD_CHARACTERS = 2**21
_SAMPLE_ROWS = 1000


class _OpenQuote(Exception):
    """A quoted field, which starts at the line in ``args``, does not end with a quote."""


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    quote: str | None
    escape: str | None = None

    def rows(self, lines: Iterable[str], *, strict: bool = True) -> Iterator[Row]:
        """The rows that are not blank."""
        lines = iter(lines)
        first = next(lines, "")
        reader = csv.reader(
            chain(["\n" if _EXCEL_HINT.fullmatch(first) else first], lines),
            delimiter=self.delimiter,
            quotechar=self.quote,
            escapechar=self.escape,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=strict,
        )
        start = 1
        try:
            for fields in reader:
                if (row := Row(start, fields)).n_filled:
                    yield row
                start = reader.line_num + 1
        except csv.Error as error:
            raise _OpenQuote(start) from error

    def fits(self, lines: Iterable[str]) -> bool:
        """Whether every quoted field is closed."""
        try:
            return all(self.rows(lines))
        except _OpenQuote:
            return False


def parse_delimited(request: Request, lines: TextFile) -> Iterator[Table]:
    """Split lines into a table whose header holds the wanted names."""
    notes = list(lines.notes)
    with _long_fields():
        dialect = _find_dialect(request, lines, notes)

        def check(header: Row, body: list[Row]) -> None:
            _check_widths(request, header, body, dialect.delimiter)
            notes.extend(_note_hidden_rows(header, body, dialect.delimiter))

        try:
            header, body = split_header(request, dialect.rows(lines), "line", notes)
            if len(header.cells) > 1:
                notes.append(f"Fields are separated by {_DELIMITERS[dialect.delimiter]}.")
            for table in build_tables(request, header, body, "line", notes, check):
                yield replace(table, delimiter=dialect.delimiter)
        except _OpenQuote as error:
            raise DataError(
                f"{request.path}, line {error}: a field starts with a quote that is not closed at "
                'its end. A quote inside a quoted field must be doubled (""). '
                "If no field is quoted, set the option 'quote' to none."
            ) from None


@contextmanager
def _long_fields() -> Iterator[None]:
    """Lift the csv module's process-wide limit, which a long text exceeds."""
    previous = csv.field_size_limit(MAX_BYTES)
    try:
        yield
    finally:
        csv.field_size_limit(previous)


def _find_dialect(request: Request, lines: TextFile, notes: list[str]) -> _Dialect:
    if (quote := request.options.quote) not in _QUOTES:
        raise DataError(f"{request.path}: quote must be \", ' or none, not {quote!r}.")
    if len(request.given_header) == 1 and format_suffix(request.path) in PLAIN_TEXT:
        # Each line is one value, and no line holds a NUL.
        return _Dialect("\0", None)
    head, size = [], 0
    for line in lines:
        head.append(line[:_HEAD_CHARACTERS])
        if (size := size + len(line)) > _HEAD_CHARACTERS:
            break
    hint = _EXCEL_HINT.fullmatch(head[0])
    dialects = [_Dialect(each, _QUOTES[quote]) for each in (hint[1] if hint else _DELIMITERS)]
    dialect = max(dialects, key=lambda candidate: _merit(request, head, candidate))
    if rows := list(islice(dialect.rows(head, strict=False), _SAMPLE_ROWS)):
        # Python shares its strings of one character.
        width = min(sum(len(value) > 1 for value in row.values) for row in rows[len(rows) // 2 :])
        lines.check_memory(len(rows) / rows[-1].place, width)
    escaping = replace(dialect, escape="\\")
    has_escapes = dialect.quote and lines.contains(f"\\{dialect.quote}")
    if (
        has_escapes
        and dialect.delimiter != "\t"
        and not dialect.fits(lines)
        and escaping.fits(lines)
    ):
        notes.append("A backslash is read as an escape, as Spark and MySQL write quotes.")
        return escaping
    if dialect.delimiter == "\t" and quote is None and (place := _stray_quote(dialect, lines)):
        notes.append(f"Quotes are read as text, since those at line {place} enclose no field.")
        return replace(dialect, quote=None)
    return dialect


def _merit(request: Request, head: list[str], dialect: _Dialect) -> tuple[float, bool, float, int]:
    """Prefer the separator that reveals the wanted names, then one that gives even rows."""
    if not (rows := list(islice(dialect.rows(head, strict=False), HEAD_ROWS))):
        return 0, False, 0, 0
    if width := len(request.given_header):
        most = inf if request.last_repeats else width
        fit = sum(width <= len(row.cells) <= most for row in rows) / len(rows)
        # A text may hold any separator but a tab.
        return fit, dialect.delimiter == "\t", 0, 0
    rows = rows[find_header(rows, request.wanted) :]
    width = len(rows[0].cells)
    evenness = sum(len(row.cells) == width for row in rows) / len(rows)
    return rows[0].count_names(request.wanted), width > 1, evenness, width


def _stray_quote(dialect: _Dialect, lines: TextFile) -> int | None:
    """The line which shows that a TSV file has no quoting, as many programs write it."""
    if not lines.contains('"'):
        return None
    joined = None
    try:
        for row in dialect.rows(lines):
            if any("\t" in value and ("\n" in value or "\r" in value) for value in row.values):
                joined = joined or row.place
    except _OpenQuote as error:
        return error.args[0]
    is_even = joined and len({line.count("\t") for line in lines if line.strip()}) == 1
    return joined if is_even else None


def _note_hidden_rows(header: Row, body: list[Row], delimiter: str) -> list[str]:
    places = [row.place for row in body if _hides_rows(row, delimiter, len(header.cells))]
    note = (
        f"At line {listed(places)}, a value in quotes holds lines that look like rows. It is read "
        "as one value. If stray quotes have joined rows, set the option 'quote' to none."
    )
    return [note] if places else []


def _hides_rows(row: Row, delimiter: str, width: int) -> bool:
    """Whether a value is what a stray quote in one row and another in a later row would leave."""
    for position, value in enumerate(row.values):
        # In prose, a space or a line end follows a comma.
        if "\n" in value and re.search(rf"[{delimiter}]\S", value):
            counts = [line.count(delimiter) for line in value.splitlines() if line]
            whole_rows = [width - 1] * (len(counts) - 2)
            if width > 1 and counts == [width - 1 - position, *whole_rows, position]:
                return True
    return False


def _check_widths(request: Request, header: Row, body: list[Row], delimiter: str) -> None:
    width = len(header.cells)
    last_named = max(position for position, name in enumerate(header.cells, 1) if name != "")
    source = f"the header at line {header.place}" if header.place else "the option 'columns'"
    for row in body:
        if len(row.cells) < last_named:
            cause = "The row may be cut short, or a text with a line break may lack its quotes."
        elif any(row.cells[width:]):
            cause = f"A value that holds {delimiter!r} must be in quotes."
        else:
            continue
        if not header.place:
            cause += " If the last column may have any number of fields, end its name with '...'."
        count = "1 field" if len(row.cells) == 1 else f"{len(row.cells)} fields"
        raise DataError(
            f"{request.path}, line {row.place}: {count}, but {source} has {width}. {cause}"
        )
