"""The ``mldr`` objects of the R packages mldr and mldr.datasets."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labelfold.data.dataset import Dataset
from labelfold.data.formats.matrices import feature_matrix, label_matrix, missing_value_notes
from labelfold.data.formats.r_file import load_objects
from labelfold.data.limits import without_compression
from labelfold.errors import DataError
from labelfold.typing import Floats, Matrix

# mldr computes these from the labels: as features they would give the answer away.
_DERIVED = (".labelcount", ".SCUMBLE")


def read_mldr(path: Path, *, encoding: str | None = None) -> Dataset:
    """Read the one mldr object in an ``.rda`` or ``.rds`` file."""
    objects, notes = load_objects(path, encoding)
    mldr, unused = _find_mldr(objects, path)
    table = mldr["dataset"].rename(columns=str)
    is_label = _label_mask(mldr["labels"]["index"], table.shape[1], path)
    is_derived = table.columns.isin(_DERIVED)

    labels = table.loc[:, is_label]
    label_names = list(labels.columns)
    values: Any = [_numbers(column) for _, column in labels.items()]
    if odd := [name for name, column in zip(labels, values, strict=True) if column is None]:
        raise DataError(f"{path}: the label {odd[0]!r} is not binary.")
    Y, coding_notes = label_matrix(np.column_stack(values), label_names, path)
    features = table.loc[:, ~is_label & ~is_derived]
    raw, feature_notes = _features(features, path)

    if is_derived.any():
        notes.append(
            f"Left out, as derived from the labels: {', '.join(table.columns[is_derived])}."
        )
    if unused:
        notes.append(f"Objects not used: {', '.join(unused)}.")
    return Dataset(
        name=without_compression(path).stem,
        raw=raw,
        raw_names=list(features.columns),
        Y=Y,
        label_names=label_names,
        notes=(*notes, *coding_notes, *feature_notes),
    )


def _find_mldr(objects: dict[str, Any], path: Path) -> tuple[Mapping[str, Any], list[str]]:
    if not (found := [name for name, value in objects.items() if _is_mldr(value)]):
        cause = "there is no mldr object, with `dataset` and `labels$index`"
        raise DataError(f"{path}: {cause}. Save a plain data frame as CSV instead.")
    if len(found) > 1:
        raise DataError(f"{path} has several mldr objects ({', '.join(found)}). Save one per file.")
    return objects[found[0]], [str(name) for name in objects if name != found[0]]


def _is_mldr(value: Any) -> bool:
    return (
        isinstance(value, Mapping)
        and isinstance(value.get("dataset"), pd.DataFrame)
        and isinstance(value.get("labels"), pd.DataFrame)
        and "index" in value["labels"]
    )


def _label_mask(index: pd.Series, n_columns: int, path: Path) -> np.ndarray:
    mask = np.isin(np.arange(1, n_columns + 1), index.dropna().to_numpy())
    if not 0 < mask.sum() == len(index):
        raise DataError(
            f"{path}: `labels$index` must hold different columns from 1 to {n_columns}."
        )
    return mask


def _numbers(column: pd.Series) -> Floats | None:
    """A numeric or logical column, or a factor of 0/1 or -1/+1, by value. Otherwise None."""
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(dtype=float, na_value=np.nan)
    levels = set(map(str, column.dropna().unique()))
    if levels <= {"0", "1"} or levels <= {"-1", "1"}:
        return pd.to_numeric(column.astype(object)).to_numpy(dtype=float, na_value=np.nan)
    return None


def _features(table: pd.DataFrame, path: Path) -> "tuple[Matrix | pd.DataFrame, list[str]]":
    columns = {name: _numbers(column) for name, column in table.items()}
    numbers = {str(name): values for name, values in columns.items() if values is not None}
    if not columns:
        raise DataError(f"{path}: there are no features.")
    notes = []
    if numbers:
        X = feature_matrix(np.array(list(numbers.values())).T, list(numbers), path)
        notes = missing_value_notes(X)
        if len(numbers) == len(columns):
            return X, notes
    mixed = pd.DataFrame(
        {name: numbers[name] if name in numbers else _words(table[name]) for name in table}
    )
    for name in mixed.columns.difference(list(numbers), sort=False):
        notes.append(
            f"Read {name!r} as {'categories' if mixed[name].dtype == 'category' else 'text'}."
        )
    return mixed, notes


def _words(column: pd.Series) -> pd.Series:
    """A factor stays one, and a character vector is text."""
    column = column.reset_index(drop=True)
    return column if column.dtype == "category" else column.fillna("").astype("str")
