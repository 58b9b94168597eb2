"""From the numbers in a file to the feature and label matrices of a dataset."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from labelfold.data.limits import check_dense_cells, check_dimensions
from labelfold.errors import DataError
from labelfold.numerics.scaling import as_dense
from labelfold.typing import Labels, Matrix, MatrixLike

# Word counts and other sparse benchmarks stay below 0.2; measurements are close to 1.
MAX_SPARSE_DENSITY = 0.25


def numbered(prefix: str, count: int, start: int = 1) -> list[str]:
    """Names for columns that have none."""
    return [f"{prefix}_{number}" for number in range(start, start + count)]


def row_number(row: int) -> str:
    """Where a row is, in a file that has no lines."""
    return f"row {row + 1}"


def feature_matrix(values: MatrixLike, names: Sequence[str], path: Path) -> Matrix:
    """The features as float64, sparse or dense by their density and not by the file's format."""
    n_rows, n_columns = values.shape
    check_dimensions(path, n_rows, n_columns)
    if not n_rows or not n_columns:
        raise DataError(f"{path}: there are no {'features' if n_rows else 'rows'}.")
    n_nonzero = values.count_nonzero() if sparse.issparse(values) else np.count_nonzero(values)
    if n_nonzero > MAX_SPARSE_DENSITY * n_rows * n_columns:
        X = stored = np.ascontiguousarray(as_dense(values), dtype=np.float64)
    else:
        X = _canonical_csr(values)
        stored = X.data
    if np.isinf(stored).any():
        rows, columns = (abs(X) == np.inf).nonzero()
        raise DataError(f"{path}, row {rows[0] + 1}: {names[columns[0]]!r} is infinite.")
    return X


def missing_value_notes(X: Matrix) -> list[str]:
    """A note if features are missing."""
    count = np.isnan(X.data if sparse.issparse(X) else X).sum()
    return [f"Missing feature values, to be imputed from training rows: {count}."] if count else []


def label_matrix(
    values: MatrixLike,
    names: Sequence[str],
    path: Path,
    locate: Callable[[int], str] = row_number,
) -> tuple[Labels, list[str]]:
    """Labels coded 0/1 or -1/+1 as 0/1, and a note if they were recoded."""
    check_dense_cells(path, *values.shape)
    if not names:
        raise DataError(f"{path}: there are no labels.")
    values = as_dense(values)
    positive, zero, negative = values == 1, values == 0, values == -1

    def refuse(cells: np.ndarray, reason: str) -> None:
        if cells.any():
            row, column = divmod(int(cells.argmax()), cells.shape[1])
            value = values[row, column]
            found = "is missing" if np.isnan(value) else f"is {value:g}"
            raise DataError(f"{path}, {locate(row)}: the label {names[column]!r} {found}{reason}")

    refuse(~(positive | zero | negative), ". Labels must be 0/1 or -1/+1.")
    if zero.any():
        # With three values, one of them usually stands for "unknown".
        refuse(negative, ", but other label values are 0. Use either 0/1 or -1/+1.")
    notes = ["Labels are coded -1/+1; -1 was read as 0."] if negative.any() else []
    return np.ascontiguousarray(positive, dtype=np.int8), notes


def stack_rows(parts: Sequence[MatrixLike]) -> MatrixLike:
    """Matrices below one another, sparse if any of them is."""
    if len(parts) == 1:
        return parts[0]
    if any(map(sparse.issparse, parts)):
        return sparse.vstack([sparse.csr_array(part) for part in parts], format="csr")
    return np.vstack(parts)


def _canonical_csr(values: MatrixLike) -> sparse.csr_array:
    X = sparse.csr_array(values, dtype=np.float64)
    X.eliminate_zeros()
    X.sort_indices()
    # Several of scikit-learn's solvers take 32-bit indices only.
    X.indices, X.indptr = sparse.safely_cast_index_arrays(X, np.int32)
    return X
