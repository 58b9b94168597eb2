"""Adding and dropping the last columns of a feature matrix that may be sparse."""

import numpy as np
from scipy import sparse

from labelfold.typing import Matrix


def append_columns(X: Matrix, columns: np.ndarray) -> Matrix:
    """``X`` with dense ``columns`` to its right, in the layout and precision of ``X``."""
    if sparse.issparse(X):
        return sparse.hstack([X, sparse.csr_array(columns, dtype=X.dtype)], format="csr")
    return np.hstack([X, columns], dtype=X.dtype)


def first_columns(X: Matrix, count: int) -> Matrix:
    """``X[:, :count]``, several times faster than SciPy's slice when few entries are dropped."""
    if isinstance(X, np.ndarray):
        return X[:, :count]
    kept = X.indices < count
    dropped_before = np.searchsorted(np.flatnonzero(~kept), X.indptr).astype(X.indptr.dtype)
    parts = X.data[kept], X.indices[kept], X.indptr - dropped_before
    return sparse.csr_array(parts, shape=(X.shape[0], count))
