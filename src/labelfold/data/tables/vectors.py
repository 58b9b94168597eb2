"""Ready-made vectors: a column of lists of numbers, or several columns of numbers."""

import re
from typing import Any

import numpy as np

from labelfold.data.tables.literals import parse_literal
from labelfold.data.tables.numbers import NumberReader
from labelfold.data.tables.table import Column, Table
from labelfold.errors import DataError


def read_vectors(table: Table, columns: list[Column], decimal: str | None) -> np.ndarray | None:
    """One float32 row for each row of the table, or None if there are no such columns."""
    if not columns:
        return None
    if len(columns) > 1:
        rows = list(np.column_stack(list(map(NumberReader(table, decimal).read, columns))))
    else:
        rows = list(map(_as_vector, columns[0].values))
    for row, vector in enumerate(rows):
        if not vector.size or not (np.abs(vector) <= np.finfo(np.float32).max).all():
            cause = "a vector must be a whole list of finite numbers, such as [0.1, -0.2]"
        elif len(vector) != len(rows[0]):
            cause = f"the vector has {len(vector):,} numbers, but the first has {len(rows[0]):,}"
        else:
            continue
        raise DataError(f"{table.locate(row)}, {columns[0]}: {cause}.")
    return np.array(rows, np.float32) if rows else np.empty((0, 0), np.float32)


def _as_vector(value: Any) -> np.ndarray:
    """The numbers in a value, or none if it holds anything else."""
    if isinstance(value, str):
        text = value.strip()
        # Splitting is many times as fast as parsing, which only a call such as array(...) needs.
        value = parse_literal(text) if text[:1].isalpha() else re.findall(r"[^\s,;\[\]{}()]+", text)
    try:
        return np.array(value if isinstance(value, list) else [], float).ravel()
    except (ValueError, TypeError, OverflowError):
        return np.empty(0)
