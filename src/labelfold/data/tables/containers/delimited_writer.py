"""Write CSV and TSV: the user's own lines with some fields changed, or a new file."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from labelfold.data.tables.containers.delimited import DelimitedFile, Dialect, Record
from labelfold.data.tables.containers.output import (
    NewColumn,
    Output,
    Piece,
    Unwritable,
    python_values,
    to_text,
    with_dates,
)
from labelfold.formulas import is_formula

_THOUSANDTHS = np.array([f"{n / 1000:g}" for n in range(1001)], dtype=object)


def can_edit(piece: Piece, output: Output) -> bool:
    """Whether the user's lines can stay. New columns need a header to stand in."""
    table = piece.table
    if table is None or not isinstance(table.source, DelimitedFile) or table.delimiter == "\0":
        return False
    suffix = output.path.suffix.lower()
    is_alike = suffix in map(str.lower, table.path.suffixes)
    is_ragged = any(isinstance(value, list) for value in table.columns[-1].values[:1])
    if (piece.added or piece.headings) and (is_ragged or not table.headers):
        return False
    return is_alike or (table.delimiter == "\t") == (suffix != ".csv")


def edit(pieces: Iterator[Piece], output: Output) -> None:
    """Copy the file, and change only the fields that differ."""
    first = next(pieces)
    assert first.table
    output.write_lines(_Editor(first, output).lines(pieces), first.table.source.lines.encoding)


def write(pieces: Iterator[Piece], output: Output) -> None:
    """A new file. Semicolons stay, since they go with decimal commas."""
    first = next(pieces)
    usual = ";" if first.table and first.table.delimiter == ";" else ","
    dialect = Dialect(usual if output.path.suffix.lower() == ".csv" else "\t")
    fields = _Fields(dialect, output)

    def lines() -> Iterator[Sequence[str]]:
        yield [fields.of(to_text(c.name, output.altered(c.name))) for c in first.columns]
        for piece in chain([first], pieces):
            yield from zip(*map(fields.of_column, piece.columns), strict=True)

    # A line of one empty field would be no line at all.
    output.write_lines(((dialect.delimiter.join(x) or '""') + "\r\n" for x in lines()), "ascii")


class _Fields:
    """Spells values in a dialect, and guards formulas."""

    def __init__(self, dialect: Dialect, output: Output) -> None:
        self._dialect, self._output = dialect, output
        marks = re.escape(dialect.delimiter + (dialect.quote or "") + (dialect.escape or ""))
        self._needs_quotes = re.compile(rf"[{marks}\r\n]").search

    def of(self, text: str, *, quoted: bool = False) -> str:
        if not self._output.verbatim and is_formula(text):
            self._output.n_guarded += 1
            text = f"'{text}"
        if not (quoted or self._needs_quotes(text) or (text[:1] == " " and self._dialect.quote)):
            return text
        if (quote := self._dialect.quote) is None:
            raise Unwritable(f"{text!r} needs quotes, and the file has none.")
        if escape := self._dialect.escape:
            text = text.replace(escape, 2 * escape)
        return quote + text.replace(quote, (escape or quote) + quote) + quote

    def of_column(self, column: NewColumn) -> list[str]:
        values = column.values
        if isinstance(values, np.ndarray) and values.dtype.kind == "f":
            # Probabilities are most of what `apply` writes, and few of them differ.
            steps = np.rint(1000 * np.nan_to_num(values).clip(0, 1))
            if np.array_equal(steps / 1000, values):
                return _THOUSANDTHS[steps.astype(int)].tolist()
        if isinstance(values, np.ndarray) and values.dtype.kind == "i":
            distinct, codes = np.unique(values, return_inverse=True)
            return distinct.astype(str).astype(object)[codes].tolist()
        altered = self._output.altered(column.name)
        if set(map(type, values)) == {str}:
            return [self.of(v if v.isascii() else to_text(v, altered)) for v in values]
        return [self.of(to_text(value, altered)) for value in with_dates(python_values(values))]


class _Editor:
    def __init__(self, first: Piece, output: Output) -> None:
        assert first.table
        self._first, self._output, self._headers = first, output, first.table.headers
        self._file, self._dialect = first.table.source
        self._fields = _Fields(self._dialect, output)
        self._quotes_all = False
        self._dropped = sorted((p for p, n in first.headings.items() if n is None), reverse=True)
        self._width, self._end = max(column.position for column in first.table.columns), "\n"

    def lines(self, later: Iterable[Piece]) -> Iterator[str]:
        records, last = self._records(), None
        for piece in chain([self._first], later):
            for place, changes, added in piece.edits(
                list(map(self._fields.of_column, piece.added))
            ):
                if last and last.place == place:
                    yield "" if last.text.endswith(("\r", "\n")) else self._end
                else:
                    while (last := next(records, None)) and last.place != place:
                        yield self._other(last)
                    if last is None:
                        raise Unwritable(f"{self._file.path} changed while it was being read.")
                yield self._edited(last, changes, added)
        yield from map(self._other, records)

    def _records(self) -> Iterator[Record]:
        """Each with the very text that the file has."""
        exact = self._file.exact()
        for place, n_lines, _, values in self._dialect.records(self._file):
            yield Record(place, n_lines, "".join(islice(exact, n_lines)), values)

    def _other(self, record: Record) -> str:
        """A header, a title, a row of totals or a blank line."""
        added = self._first.added
        if record.place in self._headers:
            self._width = max(self._width, len(record.values))
            self._quotes_all = record.text.rstrip("\r\n").endswith(self._dialect.quote or "\n")
            names = [self._fields.of(column.name, quoted=self._quotes_all) for column in added]
            return self._edited(record, self._first.headings, names)
        is_below = record.place > min(self._headers, default=0)
        if is_below and len(record.values) >= max(self._width, 2):
            return self._edited(record, {}, [""] * len(added))
        return self._edited(record, {}, None)

    def _edited(self, record: Record, changes: Mapping[int, Any], added: list[str] | None) -> str:
        """``added`` is None for a line that does not have the table's columns."""
        mark = "\ufeff" * (record.place == 1 and record.text.startswith("\ufeff"))
        body = record.text.rstrip("\r\n")
        body, end = body.removeprefix(mark), record.text[len(body) :]
        self._end = end or self._end
        if not self._output.verbatim and any(map(is_formula, record.values)):
            changes = {p: v for p, v in enumerate(record.values, 1) if is_formula(v)} | {**changes}
        dropped = [] if added is None else self._dropped
        if not (changes or dropped) and (not added or len(record.values) == self._width):
            return mark + self._dialect.delimiter.join([body, *(added or ())]) + end
        fields = self._dialect.fields(body)
        fields += [""] * (max([*changes, *dropped, self._width * bool(added)]) - len(fields))
        for position, value in sorted(changes.items()):
            if isinstance(value, list):
                # The last column takes any number of fields.
                fields[position - 1 :] = map(self._fields.of, value)
            elif position not in dropped and position <= len(fields):
                fields[position - 1] = self._like(fields[position - 1], value)
        fields[self._width : self._width] = added or ()
        for position in dropped:
            del fields[position - 1]
        return mark + self._dialect.delimiter.join(fields) + end

    def _like(self, old: str, value: Any) -> str:
        """A field with the spaces of the one that it replaces, and its quotes if all have them."""
        rest = old.lstrip(" ")
        quoted = self._quotes_all and rest[:1] == self._dialect.quote
        new = self._fields.of(to_text(value, self._output.altered("")), quoted=quoted)
        return old.removesuffix(rest) + new if new else ""
