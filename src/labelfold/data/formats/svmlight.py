"""Multi-label svmlight (LIBSVM) files: ``2,7 1:0.5 40:1`` on each line."""

import io
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from labelfold.data.dataset import Dataset
from labelfold.data.decoding import decode_text, split_lines
from labelfold.data.formats.matrices import feature_matrix, missing_value_notes, numbered
from labelfold.data.limits import (
    check_dense_cells,
    check_dimensions,
    read_bytes,
    without_compression,
)
from labelfold.errors import DataError

# The Extreme Classification Repository starts a file with its rows, features and labels.
_HEADER = re.compile(r"([0-9]{1,18})\s+([0-9]{1,18})\s+([0-9]{1,18})")
_LABEL = r"[+-]?[0-9]{1,18}(?:\.0*)?\s*"
_ROW = re.compile(rf"((?:{_LABEL}(?:,\s*{_LABEL})*(?<=\s))?)((?:[0-9]{{1,18}}:[^\s_]+\s+)*+)\s*")


class _Part(NamedTuple):
    """A file's features by their numbers, each row's labels, and how many a header declares."""

    values: sparse.csr_array
    labels: list[list[int]]
    n_labels: int
    notes: list[str]


def read_svmlight(path: Path, *, test: Path | None = None, encoding: str | None = None) -> Dataset:
    """Read a file and, if given, its test part. Labels and features are named by their numbers."""
    parts = [_read_part(file, encoding) for file in (path, test) if file is not None]
    width = max(part.values.shape[1] for part in parts)
    for part in parts:
        part.values.resize(len(part.labels), width)
    values = sparse.vstack([part.values for part in parts], format="csr")
    first = 0 if any(part.n_labels for part in parts) or 0 in values.indices else 1
    names = numbered("feature", width - first, start=first)
    X = feature_matrix(values[:, first:], names, path)

    labels = [row for part in parts for row in part.labels]
    used = np.array([label for row in labels for label in row], np.int64)
    numbers = np.union1d(used, np.arange(max(part.n_labels for part in parts)))
    if not len(numbers):
        raise DataError(f"{path}: no line has a label.")
    check_dense_cells(path, len(labels), len(numbers))
    Y = np.zeros((len(labels), len(numbers)), np.int8)
    Y[np.repeat(np.arange(len(Y)), list(map(len, labels))), np.searchsorted(numbers, used)] = 1
    notes = [note for part in parts for note in part.notes]
    return Dataset(
        name=without_compression(path).stem,
        raw=X,
        raw_names=names,
        Y=Y,
        label_names=[f"label_{number}" for number in numbers],
        test_rows=None if test is None else np.arange(len(parts[0].labels), len(Y)),
        notes=(*notes, f"Features are numbered from {first}.", *missing_value_notes(X)),
    )


def read_svmlight_like(path: Path, like: Dataset, encoding: str | None = None) -> Dataset:
    """Rows, which need no labels, in the features of ``like``: a file does not say how many."""
    values, labels, _, notes = _read_part(path, encoding)
    numbers = [int(name.removeprefix("feature_")) for name in like.raw_names]
    if n_extra := len(np.setdiff1d(values.indices, numbers)):
        notes.append(f"Left out {n_extra:,} features that the first file does not have.")
    values.resize(len(labels), max(numbers) + 1)
    X = feature_matrix(values[:, numbers], like.raw_names, path)
    Y = np.zeros((len(labels), 0), np.int8)
    return Dataset(without_compression(path).stem, X, like.raw_names, Y, [], notes=(*notes,))


def _read_part(path: Path, encoding: str | None) -> _Part:
    text, notes = decode_text(read_bytes(path), path, encoding)
    every = dict(enumerate(split_lines(text), start=1))
    rows = {n: row for n, line in every.items() if (row := line.partition("#")[0].strip())}
    blank = [n for n, line in every.items() if not line.strip() and n < len(every)]
    n_features, n_labels, last = None, 0, max(rows, default=0)
    if rows and (header := _HEADER.fullmatch(rows[top := min(rows)])):
        n_rows, n_features, n_labels = map(int, header.groups())
        check_dimensions(path, n_rows, max(n_features, n_labels))
        del rows[top]
        # Blank lines are rows if the header counts them.
        blank, n_empty = [n for n in blank if n > top], n_rows - len(rows)
        if n_empty and not sum(n < last for n in blank) <= n_empty <= len(blank):
            raise DataError(f"{path}: the header declares {n_rows} rows, but {len(rows)} follow.")
        empty = blank[:n_empty]
    else:
        # For a row with no label and no feature, scikit-learn writes a line of one space.
        empty = [n for n in blank if every[n] == " "]
        if skipped := [n for n in blank if n < last and every[n] != " "]:
            notes.append(
                f"Skipped {len(skipped):,} blank lines, first line {skipped[0]}. "
                "For a row with no label and no feature, put one space on its line."
            )
    if not rows:
        raise DataError(f"{path}: there are no rows.")
    if empty:
        notes.append(f"{len(empty):,} rows have no label and no feature, first line {empty[0]}.")
    lines, labels, entries = sorted([*rows, *empty]), [], []
    for line in lines:
        if not (found := _ROW.fullmatch(rows.get(line, "") + " ")):
            raise DataError(
                f"{path}, line {line}: expected svmlight's labels and features, as in '2,7 1:0.5', "
                f"not {rows[line][:40]!r}. If this is a table, name its `labels`."
            )
        labels.append([int(label.partition(".")[0]) for label in found[1].split(",") if found[1]])
        if n_labels and (odd := [label for label in labels[-1] if not 0 <= label < n_labels]):
            cause = f"the label {odd[0]} is not among the header's {n_labels} labels"
            raise DataError(f"{path}, line {line}: {cause}.")
        # scikit-learn skips a line without a label, and demands the features in order.
        in_order = sorted(found[2].split(), key=lambda entry: int(entry.partition(":")[0]))
        entries.append(f"0 {' '.join(in_order)}\n".encode())
    file = io.BytesIO(b"".join(entries))
    try:
        values, _ = load_svmlight_file(file, n_features=n_features, zero_based=True)
    except (ValueError, OverflowError) as error:
        line = lines[file.getvalue().count(b"\n", 0, file.tell()) - 1]
        where = f"{path}, line {line}" if "n_features" not in str(error) else path
        raise DataError(f"{where}: {error}") from None
    check_dimensions(path, *values.shape)
    return _Part(sparse.csr_array(values), labels, n_labels, notes)
