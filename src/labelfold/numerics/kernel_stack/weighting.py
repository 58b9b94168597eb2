"""Numeric features on a scale at which one kernel width and one penalty suit all data."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from labelfold.numerics.scaling import as_dense, density, unit_rows
from labelfold.typing import Booleans, Floats, Matrix

_COMMON_SHARE, _RARE_SHARE = 0.95, 0.02
_LARGE_SCALE = 20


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


@dataclass(frozen=True, eq=False)
class MixedWeighting:
    """Measurements beside counts or dummies. A measurement weighs as much as one count of a row."""

    measured: Booleans
    measurements: Standardizing
    counts: CountWeighting
    measured_share: float

    @classmethod
    def fit(cls, X: Matrix, measured: Booleans) -> Self:
        """Standardise the ``measured`` columns, and weigh the others as counts."""
        counts, n_measured = X[:, ~measured], measured.sum()
        share = float(n_measured / (n_measured + density(counts) * counts.shape[1]))
        return cls(measured, Standardizing.fit(X[:, measured]), CountWeighting.fit(counts), share)

    def __call__(self, X: Matrix) -> Matrix:
        """``X`` weighted, as a CSR array with the measurements first."""
        measurements = self.measurements(X[:, self.measured]) * self.measured_share**0.5
        counts = self.counts(X[:, ~self.measured]) * (1 - self.measured_share) ** 0.5
        return sparse.hstack([sparse.csr_array(measurements), counts], format="csr")


def fit_weighting(X: Matrix) -> CountWeighting | Standardizing | MixedWeighting:
    """Treat features as counts if most entries are zero, and as measurements if not."""
    if density(X) >= 0.5:
        return Standardizing.fit(X)
    measured = _measured_columns(X)
    return MixedWeighting.fit(X, measured) if measured.any() else CountWeighting.fit(X)


def _measured_columns(X: Matrix) -> Booleans:
    """The columns that cannot pass for counts: hardly ever zero, or on a far larger scale."""
    n_rows_with = (X != 0).sum(axis=0)
    if not n_rows_with.any():
        return n_rows_with > 0
    shares, sizes = n_rows_with / X.shape[0], abs(X).sum(axis=0) / np.maximum(n_rows_with, 1)
    is_dummy = (X == 1).sum(axis=0) == n_rows_with
    is_large = sizes > _LARGE_SCALE * np.median(sizes[n_rows_with > 0])
    # Standard scores are dense, and rare columns may be too many to afford that.
    return ((shares > _COMMON_SHARE) & ~is_dummy) | (is_large & (shares > _RARE_SHARE))
