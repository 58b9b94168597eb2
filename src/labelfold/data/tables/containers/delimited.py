"""CSV and TSV, with the separator found from the content."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, tee
from math import inf
from typing import NamedTuple

from labelfold.data.limits import MAX_BYTES, format_suffix
from labelfold.data.sources import PLAIN_TEXT
from labelfold.data.tables.cells import listed
from labelfold.data.tables.containers.layout import (
    HEAD_ROWS,
    Row,
    build_tables,
    find_header,
    is_given_header,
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


class Record(NamedTuple):
    """The number of a record's first line, how many it has, its text and its values."""

    place: int
    n_lines: int
    text: str
    values: list[str]


class _OpenQuote(Exception):
    """A quoted field, which starts at the line in ``args``, does not end with a quote."""


@dataclass(frozen=True)
class Dialect:
    """What separates fields, what encloses them, and what escapes that unless it is doubled."""

    delimiter: str = ","
    quote: str | None = '"'
    escape: str | None = None

    def records(self, lines: Iterable[str], *, strict: bool = True) -> Iterator[Record]:
        """All records, blank ones too. A quote opens a field also after spaces."""
        lines = iter(lines)
        first = next(lines, "")
        parsed, kept = tee(chain(["\n" if _EXCEL_HINT.fullmatch(first) else first], lines))
        reader = csv.reader(
            parsed,
            delimiter=self.delimiter,
            quotechar=self.quote,
            escapechar=self.escape,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=strict,
        )
        start = 1
        try:
            for values in reader:
                text = "".join(islice(kept, reader.line_num + 1 - start))
                yield Record(start, reader.line_num + 1 - start, text, values)
                start = reader.line_num + 1
        except csv.Error as error:
            raise _OpenQuote(start) from error

    def rows(self, lines: Iterable[str], *, strict: bool = True) -> Iterator[Row]:
        """The rows that are not blank, with the leading spaces that the csv module skips."""
        for place, _, text, values in self.records(lines, strict=strict):
            if strict and (text[:1] == " " or f"{self.delimiter} " in text):
                for index, field in enumerate(self.fields(text)):
                    if field[:1] == " " and (rest := field.lstrip(" "))[:1] != self.quote:
                        values[index] = " " * (len(field) - len(rest)) + values[index]
            if (row := Row(place, values)).n_filled:
                yield row

    def fields(self, text: str) -> list[str]:
        """A record's fields as they are written, quotes included."""
        return self._field.findall(self.delimiter + text)

    @cached_property
    def _field(self) -> re.Pattern[str]:
        end, q = re.escape(self.delimiter), self.quote
        escape, escaped = (r"\\", r"|\\.") if self.escape else ("", "")
        quoted = rf"(?:[ \0]*{q}(?:[^{q}{escape}]+|{q}{q}{escaped})*+{q})?" if q else ""
        return re.compile(rf"{end}({quoted}(?:[^{end}\r\n{escape}]+{escaped})*+)", re.S)

    def fits(self, lines: Iterable[str]) -> bool:
        """Whether every quoted field is closed, and none joins lines of TSV that are whole rows."""
        try:
            broken = [
                v for r in self.records(lines) if r.n_lines > 1 for v in r.values if "\t" in v
            ]
        except _OpenQuote:
            return False
        joins = self.delimiter == "\t" and any(len(value.splitlines()) > 1 for value in broken)
        return not (joins and len({line.count("\t") for line in lines if line.strip()}) == 1)


class DelimitedFile(NamedTuple):
    """A table's ``source``."""

    lines: TextFile
    dialect: Dialect


def parse_delimited(request: Request, lines: TextFile) -> Iterator[Table]:
    """Split lines into a table whose header holds the wanted names."""
    notes = list(lines.notes)
    # The csv module's limit, which a long text exceeds, can only be set for the whole process.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    dialect = _find_dialect(request, lines, notes)
    delimiter, source = dialect.delimiter, DelimitedFile(lines, dialect)

    def check(header: Row, body: list[Row]) -> None:
        _check_widths(request, header, body, delimiter)
        if places := [row.place for row in body if _hides_rows(row, delimiter, len(header.cells))]:
            notes.append(
                f"At line {listed(places)}, a value in quotes holds lines that look like rows. If "
                "stray quotes have joined rows, set the option 'quote' to none."
            )

    if delimiter in _DELIMITERS and lines.contains(delimiter):
        notes.append(f"Fields are separated by {_DELIMITERS[delimiter]}.")
    like = Table(request.path, [], [], "line", notes, delimiter, source=source)
    try:
        yield from build_tables(request, dialect.rows(lines), like, check)
    except _OpenQuote as error:
        raise DataError(
            f"{request.path}, line {error}: a field starts with a quote that is not closed at "
            'its end. A quote inside a quoted field must be doubled (""). '
            "If no field is quoted, set the option 'quote' to none."
        ) from None


def _find_dialect(request: Request, lines: TextFile, notes: list[str]) -> Dialect:
    if (quote := request.options.quote) not in _QUOTES:
        raise DataError(f"{request.path}: quote must be \", ' or none, not {quote!r}.")
    if len(request.given_header) == 1 and format_suffix(request.path) in PLAIN_TEXT:
        # Each line is one value, and no line holds a NUL.
        return Dialect("\0", None)
    head, size = [], 0
    for line in lines:
        head.append(line[:_HEAD_CHARACTERS])
        if (size := size + len(line)) > _HEAD_CHARACTERS:
            break
    hint = _EXCEL_HINT.fullmatch(head[0])
    dialects = [Dialect(each, _QUOTES[quote]) for each in (hint[1] if hint else _DELIMITERS)]
    dialect = max(dialects, key=lambda candidate: _merit(request, head, candidate))
    if rows := list(islice(dialect.rows(head, strict=False), _SAMPLE_ROWS)):
        # Python shares its strings of one character.
        width = min(sum(len(value) > 1 for value in row.values) for row in rows[len(rows) // 2 :])
        lines.check_memory(len(rows) / rows[-1].place, width)
    if dialect.delimiter == "\t":
        other, note = replace(dialect, quote=None), "Quotes are text, since some enclose no field."
        is_doubtful = quote is None and lines.contains('"')
    else:
        other, note = replace(dialect, escape="\\"), "A backslash escapes, as in Spark and MySQL."
        is_doubtful = bool(dialect.quote) and lines.contains(f"\\{dialect.quote}")
    if is_doubtful and not dialect.fits(lines) and other.fits(lines):
        notes.append(note)
        return other
    return dialect


def _merit(request: Request, head: list[str], dialect: Dialect) -> tuple[float, bool, float, int]:
    """Prefer the separator that reveals the wanted names, then one that gives even rows."""
    if not (rows := list(islice(dialect.rows(head, strict=False), HEAD_ROWS))):
        return 0, False, 0, 0
    if width := len(request.given_header):
        most = inf if request.last_repeats else width
        fit = sum(width <= len(row.cells) <= most for row in rows) / len(rows)
        # A text may hold any separator but a tab.
        return fit + is_given_header(rows[0], request.given_header), dialect.delimiter == "\t", 0, 0
    rows = rows[find_header(rows, request.wanted) :]
    width = len(rows[0].cells)
    evenness = sum(len(row.cells) == width for row in rows) / len(rows)
    return rows[0].count_names(request.wanted), width > 1, evenness, width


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
