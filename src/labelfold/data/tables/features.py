"""Read the feature columns of a table, each according to its kind."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from labelfold.data.tables.cells import (
    as_text,
    as_truth,
    describe_merges,
    listed,
    unify_spellings,
)
from labelfold.data.tables.kinds import Kind
from labelfold.data.tables.numbers import NumberReader
from labelfold.data.tables.table import Column, Table
from labelfold.errors import DataError
from labelfold.typing import Floats

_FEATURE_KINDS = (Kind.TEXT, Kind.NUMBER, Kind.TRUTH, Kind.CATEGORY)


def read_features(
    table: Table, kinds: Mapping[Column, Kind], decimal: str | None
) -> tuple[Floats | pd.DataFrame, list[str]]:
    """A matrix if all features are numbers and otherwise a DataFrame, and the columns' names.

    Columns of a kind that cannot be a feature are left out, with a note.
    """
    summary = []
    for kind in Kind:
        if names := [repr(c.name) if c.name else str(c) for c in kinds if kinds[c] is kind]:
            verb = "Read" if kind in _FEATURE_KINDS else "Left out"
            summary.append(f"{verb} as {kind.value}: {listed(names)}.")
    table.notes.extend(summary)
    columns = [column for column, kind in kinds.items() if kind in _FEATURE_KINDS]
    if not columns:
        raise DataError(" ".join([f"{table.path} has no column to use as a feature.", *summary]))
    table.refuse_namesakes(columns)
    numbers = NumberReader(table, decimal)
    values = {column.name: _read(table, column, kinds[column], numbers) for column in columns}
    if all(isinstance(array, np.ndarray) for array in values.values()):
        return np.column_stack(list(values.values())), list(values)
    return pd.DataFrame(values), list(values)


def _read(table: Table, column: Column, kind: Kind, numbers: NumberReader) -> Floats | pd.Series:
    if kind is Kind.TEXT:
        if blanks := column.cells.count(""):
            table.notes.append(f"In {column}, {blanks:,} of {len(column.cells):,} texts are empty.")
        texts = (as_text(cell).replace("\r\n", "\n").replace("\r", "\n") for cell in column.cells)
        return pd.Series(list(texts), dtype="str")
    if kind is Kind.CATEGORY:
        return _read_categories(table, column)
    if kind is Kind.TRUTH:
        cells = [cell if (truth := as_truth(cell)) is None else truth for cell in column.cells]
        column = Column(column.name, column.position, cells)
    return numbers.read(column)


def _read_categories(table: Table, column: Column) -> pd.Series:
    texts = [as_text(cell) for cell in column.cells]
    spellings = unify_spellings(filter(None, texts))
    if merges := describe_merges(spellings):
        table.notes.append(f"In {column}, spellings of a value are merged: {merges}.")
    return pd.Series([spellings.get(text) for text in texts], dtype="category")
