"""Adding columns to a feature matrix that may be sparse."""

import numpy as np
from scipy import sparse

from labelfold.typing import Matrix


def append_columns(X: Matrix, columns: np.ndarray) -> Matrix:
    """``X`` with dense ``columns`` to its right, in the layout and precision of ``X``."""
    if sparse.issparse(X):
        return sparse.hstack([X, sparse.csr_array(columns, dtype=X.dtype)], format="csr")
    return np.hstack([X, columns], dtype=X.dtype)
