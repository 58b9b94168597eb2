"""Numeric features on a scale at which one kernel width and one penalty suit all data."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from labelfold.numerics.scaling import as_dense, density, unit_rows
from labelfold.typing import Floats, Matrix


@dataclass(frozen=True, eq=False)
class CountWeighting:
    """Square roots, times the root of the inverse document frequency, in rows of length 1."""

    weights: Floats

    @classmethod
    def fit(cls, X: Matrix) -> Self:
        """Weigh each feature by how few of these rows have it."""
        n_rows_with = (X != 0).sum(axis=0)
        idf = 1 + np.log((1 + X.shape[0]) / (1 + n_rows_with))
        return cls(np.sqrt(idf))

    def __call__(self, X: Matrix) -> Matrix:
        """``X`` weighted, as a CSR array."""
        X = sparse.csr_array(X, dtype=np.float64, copy=True)
        X.eliminate_zeros()
        X.data = np.sign(X.data) * np.sqrt(np.abs(X.data)) * self.weights[X.indices]
        return unit_rows(X)


@dataclass(frozen=True, eq=False)
class Standardizing:
    """Standard scores, compressed beyond about 2 so that no outlier decides a distance."""

    mean: Floats
    deviation: Floats

    @classmethod
    def fit(cls, X: Matrix) -> Self:
        """Measure each feature. A constant one is ignored."""
        X = as_dense(X).astype(np.float64, copy=False)
        return cls(X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf))

    def __call__(self, X: Matrix) -> Matrix:
        """``X`` standardised, as an array whose rows have a length of about 1."""
        scores = (as_dense(X) - self.mean) / self.deviation
        return np.arcsinh(scores / 2) * (2 / np.sqrt(max(np.isfinite(self.deviation).sum(), 1)))


def fit_weighting(X: Matrix) -> CountWeighting | Standardizing:
    """Treat features as counts if most entries are zero, and as measurements if not."""
    return CountWeighting.fit(X) if density(X) < 0.5 else Standardizing.fit(X)
