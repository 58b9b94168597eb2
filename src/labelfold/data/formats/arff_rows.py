"""The data section of an ARFF file, as one matrix.

A cell holds the value of a number or flag, the position of a nominal value in its declaration,
or the position of a string in a list of strings. NaN stands for ``?``. An entry that a sparse row
omits is then 0, except for flags such as ``{1,0}``, whose first declared value is filled in.

NumPy parses files of numbers and flags in bulk. All others, and any file in which it finds a
fault, are parsed value by value, which gives the same matrix or names the line.
"""

import math
import re
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from labelfold.data.formats.arff_header import (
    QUOTED,
    Attribute,
    Header,
    before_percent,
    split_values,
    unquote,
    without_comment,
)
from labelfold.data.limits import check_dense_cells, check_dimensions
from labelfold.errors import DataError
from labelfold.typing import Floats, Integers, Matrix

_ENTRY = re.compile(rf"""\s*([0-9]+)\s+({QUOTED}|[^\s,'"][^,]*)\s*(?:,|$)""")
_WEIGHT = re.compile(r""",\s*\{[^{},'"]*\}$""")
# Rows parsed at once: this bounds the memory that their split-up text takes.
_BLOCK_ROWS = 1000


@dataclass(frozen=True)
class Rows:
    """The cells, and the line that each row came from."""

    cells: Matrix
    line_numbers: list[int]


def parse_rows(lines: list[str], header: Header, strings: list[str], path: Path) -> Rows:
    """Parse the lines after the header. Strings are appended to ``strings``."""
    numbered = enumerate(map(without_comment, lines[header.n_lines :]), start=header.n_lines + 1)
    rows = {number: row for number, row in numbered if row}
    if not rows:
        raise DataError(f"{path}: there are no rows after @data.")
    check_dimensions(path, len(rows), len(header.attributes))
    try:
        cells = _parse_in_bulk(list(rows.values()), header.attributes)
    except ValueError:
        cells = _parse_by_value(rows, header.attributes, strings, path)
    return Rows(_fill_omitted_flags(cells, header.attributes, path), list(rows))


def _parse_in_bulk(rows: list[str], attributes: list[Attribute]) -> Matrix:
    if not all(map(_is_written_as_number, attributes)):
        raise ValueError("an attribute is not written as a number")
    if all(row[0] == "{" and row[-1] == "}" for row in rows):
        cells = _sparse_in_bulk([row[1:-1].strip() for row in rows], len(attributes))
        _check_values(cells.data, cells.indices, attributes)
        return cells
    cells = np.loadtxt(map(_missing_as_nan, rows), delimiter=",", comments=None, ndmin=2)
    if cells.shape[1] != len(attributes):
        raise ValueError("the rows have the wrong length")
    _check_values(cells, np.arange(len(attributes)), attributes)
    return cells


def _is_written_as_number(attribute: Attribute) -> bool:
    return attribute.kind in ("numeric", "flag") and not any(map(str.isalpha, attribute.values))


def _missing_as_nan(text: str) -> str:
    # The sign makes "-?" fail as it should.
    return text.replace("?", "+nan")


def _sparse_in_bulk(rows: list[str], n_columns: int) -> sparse.csr_array:
    starts = np.cumsum([0, *(row.count(",") + 1 if row else 0 for row in rows)])
    columns, values = np.empty(starts[-1], dtype=np.int64), np.empty(starts[-1])
    for first in range(0, len(rows), _BLOCK_ROWS):
        last = min(first + _BLOCK_ROWS, len(rows))
        block = slice(starts[first], starts[last])
        if text := ",".join(filter(None, rows[first:last])):
            columns[block], values[block] = _parse_entries(text, block.stop - block.start)
    cells = sparse.csr_array((values, columns, starts), shape=(len(rows), n_columns))
    cells.check_format(full_check=True)
    cells.sum_duplicates()
    if cells.nnz != len(values):
        raise ValueError("an index is repeated")
    return cells


def _parse_entries(text: str, count: int) -> tuple[Integers, Floats]:
    """The indices and values of ``count`` entries such as ``3 1,17 0.5``."""
    if text.encode().translate(None, b"0123456789") == (b" ," * count)[:-1]:
        # Flags and counts, the usual content, parse much faster as integers.
        numbers = np.fromstring(text.replace(",", " "), dtype=np.int64, sep=" ")
        if len(numbers) == 2 * count and numbers.max() < np.iinfo(np.int64).max:
            return numbers[0::2], numbers[1::2].astype(np.float64)
    pairs = _missing_as_nan(text).split(",")
    if not all(map(str.strip, pairs)):
        raise ValueError("an entry is empty")
    indices, values = np.loadtxt(pairs, dtype="i8,f8", comments=None, ndmin=1, unpack=True)
    return indices, values


def _check_values(values: Floats, columns: Integers, attributes: list[Attribute]) -> None:
    is_number = np.array([attribute.kind == "numeric" for attribute in attributes])
    first, last = np.array(
        [(a.numbers[0], a.numbers[-1]) if a.numbers else (0, 0) for a in attributes]
    ).T
    declared = is_number[columns] | (values == first[columns]) | (values == last[columns])
    if not (declared | np.isnan(values)).all() or np.isinf(values).any():
        raise ValueError("a value is infinite or not declared")


def _parse_by_value(
    rows: dict[int, str], attributes: list[Attribute], strings: list[str], path: Path
) -> sparse.csr_array:
    converters = [_converter(attribute, strings) for attribute in attributes]
    values, columns, starts = array("d"), array("q"), [0]
    for number, row in rows.items():
        try:
            entries = _entries(row, converters)
        except ValueError as error:
            raise DataError(f"{path}, line {number}: {error}.") from None
        columns.extend(entries)
        values.extend(entries.values())
        starts.append(len(values))
    return sparse.csr_array((values, columns, starts), shape=(len(rows), len(attributes)))


def _entries(row: str, converters: list[Callable[[str], float]]) -> dict[int, float]:
    try:
        return {
            column: math.nan if token == "?" else converters[column](unquote(token))
            for column, token in _tokens(row, len(converters))
        }
    except ValueError:
        # A % within a value may be part of it, so it starts a comment only if the row needs that.
        if (shorter := before_percent(row)) in (row, ""):
            raise
        return _entries(shorter, converters)


def _tokens(row: str, n_columns: int) -> Iterator[tuple[int, str]]:
    if _WEIGHT.search(row):
        raise ValueError("the row has a weight, and weights are not supported")
    if row.startswith("{"):
        return _sparse_tokens(row.rstrip(", \t"), n_columns)
    tokens = split_values(row, several=n_columns > 1)
    if len(tokens) != n_columns:
        raise ValueError(f"{len(tokens)} values, but {n_columns} attributes are declared")
    return enumerate(tokens)


def _sparse_tokens(row: str, n_columns: int) -> Iterator[tuple[int, str]]:
    if not row.endswith("}"):
        raise ValueError("the sparse row does not end with '}'")
    text, position, seen = row[1:-1].strip().rstrip(", \t"), 0, set()
    while position < len(text):
        if not (entry := _ENTRY.match(text, position)):
            raise ValueError(f"expected an index and a value, not {text[position:][:40]!r}")
        column, position = int(entry[1]), entry.end()
        if column >= n_columns:
            raise ValueError(f"the index {column} is past the last attribute, {n_columns - 1}")
        if column in seen:
            raise ValueError(f"the index {column} occurs twice")
        seen.add(column)
        yield column, entry[2].strip()


def _converter(attribute: Attribute, strings: list[str]) -> Callable[[str], float]:
    """The function from an attribute's text to its cell."""
    codes = dict(
        zip(attribute.values, attribute.numbers or range(len(attribute.values)), strict=True)
    )

    def number(text: str) -> float:
        if math.isinf(value := _to_float(text)):
            raise ValueError(f"{attribute.name!r} is {text[:40]!r}, which is not a finite number")
        return value

    def declared(text: str) -> float:
        if text in codes:
            return codes[text]
        if (value := _to_float(text)) in attribute.numbers:
            return value
        choices = ",".join(attribute.values)[:80]
        raise ValueError(f"{attribute.name!r} is {text[:40]!r}, which is not in {{{choices}}}")

    def string(text: str) -> float:
        strings.append(text)
        return len(strings) - 1

    return {"numeric": number, "flag": declared, "nominal": declared}.get(attribute.kind, string)


def _to_float(text: str) -> float:
    """The number, or infinity if it is none. Python alone would read ``1_0`` as 10."""
    try:
        return math.inf if "_" in text else float(text)
    except ValueError:
        return math.inf


def _fill_omitted_flags(cells: Matrix, attributes: list[Attribute], path: Path) -> Matrix:
    defaults = np.array(
        [attribute.numbers[0] if attribute.numbers else 0.0 for attribute in attributes]
    )
    if isinstance(cells, np.ndarray) or not defaults.any():
        return cells
    n_filled = int(np.count_nonzero(defaults))
    check_dense_cells(path, cells.shape[0], n_filled, "flags that do not default to 0")
    everywhere = sparse.csr_array(np.ones((cells.shape[0], 1))) @ sparse.csr_array(defaults[None])
    cells.data -= defaults[cells.indices]
    return cells + everywhere
