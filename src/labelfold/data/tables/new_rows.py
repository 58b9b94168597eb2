"""Read rows, without labels, into the feature columns of a dataset that was read before."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from labelfold.data.dataset import Dataset
from labelfold.data.options import ReadOptions, as_list
from labelfold.data.sources import dataset_name, expand
from labelfold.data.tables.cells import fold
from labelfold.data.tables.containers.opening import open_table
from labelfold.data.tables.features import read_features
from labelfold.data.tables.items import read_keys
from labelfold.data.tables.kinds import Kind, infer_kind
from labelfold.data.tables.table import Column, Table, count_names
from labelfold.data.tables.vectors import read_vectors
from labelfold.errors import DataError
from labelfold.typing import Floats


def read_table_like(path: Path, like: Dataset, options: ReadOptions) -> Dataset:
    """All lines of a table, as rows with the features of ``like``, which are found by name."""
    return new_rows(open_table(expand(path), wanted_by(like, options), options), like, options)


def read_features_like(
    table: Table,
    like: Dataset,
    options: ReadOptions,
    find: Callable[[str], list[Column]],
    vectors: np.ndarray | None,
) -> Floats | pd.DataFrame:
    """The features of ``like``, with their kinds and spellings, from the columns that are found."""
    dtypes = dict(like.raw.dtypes) if isinstance(like.raw, pd.DataFrame) else {}
    kinds = {}
    for name in _column_names(like, options):
        for column in find(name):
            column = Column(name, column.position, column.values)
            kinds[column] = _kind_for(column, dtypes.get(name, float))
    table.refuse_uncomputed(kinds)
    if vectors is not None and like.vectors is not None:
        if not len(vectors):
            vectors = like.vectors[:0]
        if vectors.shape[1] != like.vectors.shape[1]:
            raise DataError(
                f"{table.path}: the vectors have {vectors.shape[1]:,} numbers, "
                f"but those of the first file have {like.vectors.shape[1]:,}."
            )
    raw, _ = read_features(table, kinds, vectors, options.decimal)
    return _with_spellings_of(like.raw, raw) if isinstance(raw, pd.DataFrame) else raw


def new_rows(table: Table, like: Dataset, options: ReadOptions) -> Dataset:
    """A table's lines as rows with the features of ``like``."""
    # Each piece starts from the notes on the file.
    table = replace(table, notes=list(table.notes))
    vectors = read_vectors(table, table.find_all(as_list(options.vectors)), options.decimal)
    raw = read_features_like(table, like, options, lambda name: table.find_all([name]), vectors)
    has_id = count_names((column.name for column in table.columns), as_list(options.id))
    if options.id is not None and not has_id:
        table.notes.append(f"There is no column {options.id!r}, so the rows have no ids.")
    return Dataset(
        dataset_name([table.path]),
        raw,
        like.raw_names,
        np.zeros((len(table.places), 0), np.int8),
        [],
        row_ids=read_keys(table, "id", table.find_all(as_list(options.id)) if has_id else []),
        notes=tuple(table.notes),
        vectors=vectors,
    )


def wanted_by(like: Dataset, options: ReadOptions) -> list[str]:
    return [*_column_names(like, options), *as_list(options.id), *as_list(options.vectors)]


def _column_names(like: Dataset, options: ReadOptions) -> list[str]:
    """The features that are columns, and not entries of a vector, which come last."""
    if options.vectors is None or like.texts is not None or "vector_1" not in like.raw_names:
        return like.raw_names
    return like.raw_names[: like.raw_names.index("vector_1")]


def _kind_for(column: Column, dtype: object) -> Kind:
    if isinstance(dtype, pd.CategoricalDtype):
        return Kind.CATEGORY
    if not pd.api.types.is_numeric_dtype(dtype):
        return Kind.TEXT
    return Kind.TRUTH if infer_kind(column, chosen=True) is Kind.TRUTH else Kind.NUMBER


def _with_spellings_of(known: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    for name in new.select_dtypes("category"):
        spelling = {fold(str(value)): value for value in known[name].cat.categories}
        values = new[name].cat.categories
        new[name] = new[name].cat.rename_categories([spelling.get(fold(v), v) for v in values])
    return new
