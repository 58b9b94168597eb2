"""Read the files that a command names."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labelfold.data.dataset import Dataset
from labelfold.data.limits import format_suffix
from labelfold.data.options import ReadOptions
from labelfold.data.read import TABLE_SUFFIXES, read_dataset
from labelfold.data.tables.cells import listed
from labelfold.data.tables.read import read_table_like
from labelfold.errors import DataError

# Formats that declare their columns. What is neither one of these nor a table is svmlight.
_DECLARED = (".arff", ".mat", ".rda", ".rdata", ".rds")


def read_input(path: Path, options: Mapping[str, Any]) -> Dataset:
    """Read a file, given ``labels`` as a list of what was typed. A table needs no labels."""
    labels = options.get("labels")
    if labels is None and format_suffix(path) in TABLE_SUFFIXES:
        labels = []
    elif labels and len(labels) == 1:
        is_count = format_suffix(path) == ".arff" and re.fullmatch(r"-?\d+", labels[0])
        labels = int(labels[0]) if is_count else labels[0]
    return read_dataset(path, **{**options, "labels": labels})


def read_new_rows(path: Path, known: Dataset, source: Path, options: Mapping[str, Any]) -> Dataset:
    """Read rows into the feature columns of ``known``, which came from ``source``."""
    suffix = format_suffix(path)
    if suffix in _DECLARED:
        same_format = suffix == format_suffix(source)
        return _with_columns_of(known, read_input(path, options if same_format else {}), path)
    if suffix in TABLE_SUFFIXES or format_suffix(source) in TABLE_SUFFIXES or "labels" in options:
        return read_table_like(path, known, ReadOptions(**options))
    # svmlight does not say how many features there are, or whether they start at 0 or at 1.
    both = read_dataset(source, test=path, **options)
    new = replace(both, raw=both.raw[both.test_rows], Y=both.Y[both.test_rows], test_rows=None)
    return _with_columns_of(known, new, path)


def _with_columns_of(known: Dataset, new: Dataset, path: Path) -> Dataset:
    positions = {name: position for position, name in enumerate(new.raw_names)}
    if absent := [repr(name) for name in known.raw_names if name not in positions]:
        raise DataError(f"{path} lacks the features {listed(absent)}.")
    raw = getattr(new.raw, "iloc", new.raw)[:, [positions[name] for name in known.raw_names]]
    kinds = zip(known.raw_names, _kinds(known.raw), _kinds(raw), strict=True)
    if changed := [repr(name) for name, old, found in kinds if old != found]:
        raise DataError(f"{path} holds another kind of value in {listed(changed)}.")
    notes = new.notes
    if n_extra := len(new.raw_names) - len(known.raw_names):
        notes += (f"Left out {n_extra:,} features that the first file does not have.",)
    if isinstance(raw, pd.DataFrame) and not isinstance(known.raw, pd.DataFrame):
        raw = raw.to_numpy(dtype=np.float64)
    return replace(new, raw=raw, raw_names=known.raw_names, notes=notes)


def _kinds(raw: Any) -> list[str]:
    if not isinstance(raw, pd.DataFrame):
        return ["number"] * raw.shape[1]
    return ["number" if pd.api.types.is_numeric_dtype(kind) else kind.name for kind in raw.dtypes]
