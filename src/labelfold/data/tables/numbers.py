"""Numbers as people write them: decimal commas, grouped thousands, units, missing values."""

import math
import re
import unicodedata
from collections import Counter
from functools import cached_property

import numpy as np

from labelfold.data.tables.cells import Cell, listed, shown
from labelfold.data.tables.table import Column, Table
from labelfold.errors import DataError
from labelfold.typing import Floats

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "-", "–", "—"})
_DIGITS = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}([{group} '’])(?:\d\d\1)*\d{{3}}(?:\1\d{{3}})*)"
        rf"(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
# A currency sign on either side, a percent sign, or a short word after a space.
_UNIT = re.compile(r"([+-]?)([$€£¥₹]?) ?(.*?)( ?[%$€£¥₹]| [^\W\d_]{1,3}|)")
_NEGATIVE = re.compile(r"\(([^+-]+)\)|([^+-]+)-")
_PLAIN = re.compile(r"-?[0-9]{1,99}(\.[0-9]{1,99})?([eE][+-]?[0-9]{1,2})?")
_INFINITY = re.compile(r"[+-]?(inf|infinity|∞)", re.I)


def is_missing(cell: Cell) -> bool:
    """Whether a cell is one of the usual ways to say that a number is not known."""
    return isinstance(cell, str) and cell.casefold() in MISSING


def looks_numeric(cell: Cell) -> bool:
    """Whether a cell is a number under either decimal mark."""
    if isinstance(cell, str):
        if _PLAIN.fullmatch(cell):
            return True
        return len(cell) < 400 and any(_parse(cell, mark) is not None for mark in _DIGITS)
    return not isinstance(cell, tuple)


class NumberReader:
    """Reads a table's columns as numbers, given its decimal mark or finding it."""

    def __init__(self, table: Table, decimal: str | None) -> None:
        if decimal not in (None, *_DIGITS):
            raise DataError(f"{table.path}: decimal must be '.' or ',', not {decimal!r}.")
        self._table = table
        self._decimal = decimal

    def read(self, column: Column) -> Floats:
        """The column as floats, with NaN for what is missing."""
        values: dict[Cell, float] = {"": math.nan}
        written = []
        for cell in column.distinct:
            if is_missing(cell):
                values[cell] = math.nan
            elif not looks_numeric(cell):
                raise self._table.error(
                    column,
                    cell,
                    f"{shown(cell)} is not a number. Mend or empty the cell, "
                    "or name the column under 'categories' or 'ignore'.",
                )
            elif isinstance(cell, str):
                written.append(cell)
            else:
                values[cell] = float(str(cell))
        values |= self._read_written(column, written)
        for cell, value in values.items():
            if math.isinf(value):
                raise self._table.error(column, cell, f"{shown(cell)} is not a finite number.")
        numbers = np.fromiter(map(values.__getitem__, column.cells), float, len(column.cells))
        self._note_missing(column, int(np.isnan(numbers).sum()))
        return numbers

    def _read_written(self, column: Column, cells: list[str]) -> dict[Cell, float]:
        has_points = self._decimal == "." or not (self._decimal or self._table.delimiter == ";")
        if has_points and all(map(_PLAIN.fullmatch, cells)):
            # As programs write them, numbers leave no doubt and are read many times as fast.
            return {cell: float(cell) for cell in cells}
        self._check_units(column, cells)
        mark = self._decimal or self._choose_mark(column, cells)
        values: dict[Cell, float] = {}
        for cell in cells:
            if (value := _parse(cell, mark)) is None:
                cause = f"{shown(cell)} is not a number with {mark!r} as its decimal mark"
                source = "" if self._decimal else ", which other cells of the column use"
                raise self._table.error(column, cell, f"{cause}{source}.")
            values[cell] = value
        if with_comma := next((cell for cell in cells if "," in cell), None):
            self._table.notes.append(
                f"In {column}, {with_comma!r} is read as {values[with_comma]}."
            )
        return values

    def _choose_mark(self, column: Column, cells: list[str]) -> str:
        if votes := _votes(cells):
            return votes.most_common(1)[0][0]
        # What is left reads alike either way, or is of the form 1.234 or 1,234.
        doubtful = [cell for cell in cells if "," in cell or "." in cell]
        if not doubtful or (self._table.delimiter != ";" and "," not in "".join(doubtful)):
            return "."
        if len(self._marks_elsewhere) == 1:
            return self._marks_elsewhere[0]
        cell = doubtful[0]
        raise self._table.error(
            column,
            cell,
            f"{shown(cell)} may be {_parse(cell, '.')} or {_parse(cell, ',')}. "
            "Set the option 'decimal' to '.' or ','.",
        )

    @cached_property
    def _marks_elsewhere(self) -> list[str]:
        votes: Counter[str] = Counter()
        for column in self._table.columns:
            cells = [c for c in column.distinct if isinstance(c, str) and not is_missing(c)]
            if all(map(looks_numeric, cells)):
                votes += _votes(cells)
        return list(votes)

    def _check_units(self, column: Column, cells: list[str]) -> None:
        units = {unit: cell for cell in reversed(cells) if (unit := _split_unit(cell)[1])}
        if len(units) > 1:
            first, second = sorted(units.values(), key=cells.index)[:2]
            cause = f"{shown(second)} has another unit than {shown(first)}."
            raise self._table.error(
                column, second, f"{cause} Convert it, or name the column under 'categories'."
            )
        if units:
            self._table.notes.append(f"In {column}, the unit {next(iter(units))!r} is dropped.")

    def _note_missing(self, column: Column, count: int) -> None:
        if count:
            spellings = listed(
                shown(cell) for cell in dict.fromkeys(column.cells) if is_missing(cell)
            )
            self._table.notes.append(
                f"In {column}, {count:,} of {len(column.cells):,} values are missing "
                f"({spellings}) and will be imputed."
            )


def _votes(cells: list[str]) -> Counter[str]:
    """For each decimal mark, the number of cells that can only be read with it."""
    votes: Counter[str] = Counter()
    for cell in cells:
        marks = [mark for mark in _DIGITS if _parse(cell, mark) is not None]
        if len(marks) == 1:
            votes[marks[0]] += 1
    return votes


def _split_unit(text: str) -> tuple[str, str]:
    """A number in plain digits with a leading sign, and its unit."""
    if text[-1].isdigit() and text.isascii() and "$" not in text:
        return text, ""
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if negative := _NEGATIVE.fullmatch(text):
        text = "-" + (negative[1] or negative[2])
    if not (parts := _UNIT.fullmatch(text)):
        return text, ""
    sign, before, digits, after = parts.groups()
    return sign + digits, before + after.strip()


def _parse(text: str, mark: str) -> float | None:
    digits, _ = _split_unit(text)
    if match := _DIGITS[mark].fullmatch(digits):
        return float((digits.replace(match[1], "") if match[1] else digits).replace(",", "."))
    return math.inf if _INFINITY.fullmatch(digits) else None
