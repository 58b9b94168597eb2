"""Multi-label svmlight (LIBSVM) files: ``2,7 1:0.5 40:1`` on each line."""

import math
import re
from array import array
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy import sparse

from labelfold.data.dataset import Dataset
from labelfold.data.decoding import decode_text, split_lines
from labelfold.data.formats.matrices import feature_matrix, missing_value_notes, numbered
from labelfold.data.limits import (
    MAX_COLUMNS,
    check_dense_cells,
    check_dimensions,
    read_bytes,
    without_compression,
)
from labelfold.errors import DataError
from labelfold.typing import Labels

# The Extreme Classification Repository starts a file with its rows, features and labels.
_HEADER = re.compile(r"([0-9]{1,18})\s+([0-9]{1,18})\s+([0-9]{1,18})")
_LABEL = re.compile(r"\s*([+-]?[0-9]{1,18})(?:\.0*)?\s*")


@dataclass
class _Rows:
    """The rows of all parts, gathered in the arrays of a CSR matrix."""

    labels: list[list[int]] = field(default_factory=list)
    values: "array[float]" = field(default_factory=lambda: array("d"))
    indices: "array[int]" = field(default_factory=lambda: array("i"))
    starts: list[int] = field(default_factory=lambda: [0])
    declared_features: int = 0
    declared_labels: int = 0
    notes: list[str] = field(default_factory=list)


def read_svmlight(path: Path, *, test: Path | None = None, encoding: str | None = None) -> Dataset:
    """Read a file and, if given, its test part. Labels and features are named by their numbers."""
    rows = _Rows()
    _read_part(path, rows, encoding)
    n_train = len(rows.labels)
    if test is not None:
        _read_part(test, rows, encoding)

    indices = np.asarray(rows.indices)
    first = 0 if rows.declared_features or (indices == 0).any() else 1
    n_features = max(rows.declared_features, indices.max(initial=0) + 1 - first)
    names = numbered("feature", n_features, start=first)
    values = sparse.csr_array(
        (rows.values, indices - first, rows.starts), shape=(len(rows.labels), n_features)
    )
    X = feature_matrix(values, names, path)
    Y, label_names = _label_matrix(rows, path)
    return Dataset(
        name=without_compression(path).stem,
        raw=X,
        raw_names=names,
        Y=Y,
        label_names=label_names,
        test_rows=None if test is None else np.arange(n_train, len(Y)),
        notes=(*rows.notes, f"Features are numbered from {first}.", *missing_value_notes(X)),
    )


def read_svmlight_like(path: Path, like: Dataset, encoding: str | None = None) -> Dataset:
    """Rows, which need no labels, in the features of ``like``: a file does not say how many."""
    rows = _Rows()
    _read_part(path, rows, encoding)
    numbers = [int(name.removeprefix("feature_")) for name in like.raw_names]
    shape = len(rows.labels), max(max(numbers), max(rows.indices, default=0)) + 1
    values = sparse.csr_array((rows.values, rows.indices, rows.starts), shape=shape)
    if n_extra := len(set(rows.indices).difference(numbers)):
        rows.notes.append(f"Left out {n_extra:,} features that the first file does not have.")
    X = feature_matrix(values[:, numbers], like.raw_names, path)
    Y = np.zeros((shape[0], 0), np.int8)
    return Dataset(without_compression(path).stem, X, like.raw_names, Y, [], notes=(*rows.notes,))


def _read_part(path: Path, rows: _Rows, encoding: str | None) -> None:
    text, notes = decode_text(read_bytes(path), path, encoding)
    rows.notes += notes
    every = split_lines(text)
    stripped = (line.partition("#")[0].strip() for line in every)
    lines = [(number, line) for number, line in enumerate(stripped, start=1) if line]
    blank = [number for number, line in enumerate(every[:-1], start=1) if not line.strip()]
    n_features, n_labels = MAX_COLUMNS, None
    if lines and (header := _HEADER.fullmatch(lines[0][1])):
        n_rows, n_features, n_labels = map(int, header.groups())
        check_dimensions(path, n_rows, max(n_features, n_labels))
        blank, lines = [number for number in blank if number > lines[0][0]], lines[1:]
        # Blank lines are rows if the header counts them.
        inner = [number for number in blank if lines and number < lines[-1][0]]
        if n_rows != len(lines) and not len(inner) <= n_rows - len(lines) <= len(blank):
            raise DataError(f"{path}: the header declares {n_rows} rows, but {len(lines)} follow.")
        empty = blank[: n_rows - len(lines)]
        rows.declared_features = max(rows.declared_features, n_features)
        rows.declared_labels = max(rows.declared_labels, n_labels)
    else:
        # For a row with no label and no feature, scikit-learn writes a line of one space.
        empty = [number for number in blank if every[number - 1] == " "]
        if skipped := [n for n in blank if lines and n < lines[-1][0] and every[n - 1] != " "]:
            rows.notes.append(
                f"Skipped {len(skipped):,} blank lines, first line {skipped[0]}. "
                "For a row with no label and no feature, put one space on its line."
            )
    if not lines:
        raise DataError(f"{path}: there are no rows.")
    if empty:
        rows.notes.append(
            f"{len(empty):,} rows have no label and no feature, first line {empty[0]}."
        )
    for number, line in sorted(lines + [(number, "") for number in empty]):
        try:
            _add_row(line, rows, n_features, n_labels)
        except ValueError as error:
            raise DataError(f"{path}, line {number}: {error}.") from None


def _add_row(line: str, rows: _Rows, n_features: int, n_labels: int | None) -> None:
    tokens = line.split()
    start = next((i for i, token in enumerate(tokens) if ":" in token), len(tokens))
    rows.labels.append(_parse_labels(" ".join(tokens[:start]), n_labels))
    entries = dict(map(_parse_entry, tokens[start:]))
    if len(entries) < len(tokens) - start:
        raise ValueError("a feature index occurs twice")
    if (largest := max(entries, default=-1)) >= n_features:
        raise ValueError(f"the index {largest:,} is past the limit of {n_features:,} features")
    rows.indices.extend(entries)
    rows.values.extend(entries.values())
    rows.starts.append(len(rows.values))


def _parse_labels(text: str, n_labels: int | None) -> list[int]:
    labels = []
    for token in text.split(",") if text else ():
        if not (match := _LABEL.fullmatch(token)):
            raise ValueError(
                f"expected svmlight labels (whole numbers between commas), not {text[:40]!r}. "
                "If this is a table, name its `labels`"
            )
        labels.append(int(match[1]))
        if n_labels is not None and not 0 <= labels[-1] < n_labels:
            raise ValueError(f"the label {labels[-1]} is not among the header's {n_labels} labels")
    return labels


def _parse_entry(token: str) -> tuple[int, float]:
    index, _, text = token.partition(":")
    try:
        if index.isdecimal() and "_" not in text and not math.isinf(value := float(text)):
            return int(index), value
    except ValueError:
        pass
    raise ValueError(f"expected index:value with a finite value, not {token[:40]!r}")


def _label_matrix(rows: _Rows, path: Path) -> tuple[Labels, list[str]]:
    """One column for each label that occurs or is declared, in numerical order."""
    used = np.array([label for labels in rows.labels for label in labels], dtype=np.int64)
    numbers = np.union1d(used, np.arange(rows.declared_labels))
    if not len(numbers):
        raise DataError(f"{path}: no line has a label.")
    check_dense_cells(path, len(rows.labels), len(numbers))
    Y = np.zeros((len(rows.labels), len(numbers)), dtype=np.int8)
    owners = np.repeat(np.arange(len(Y)), list(map(len, rows.labels)))
    Y[owners, np.searchsorted(numbers, used)] = 1
    return Y, [f"label_{number}" for number in numbers]
