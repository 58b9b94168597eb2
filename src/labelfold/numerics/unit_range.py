"""Features scaled to a range of one and centred, without making sparse data dense."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from labelfold.typing import Floats, Matrix


@dataclass(frozen=True)
class UnitRange:
    """The map x -> (x - mean) * factor, where factor is one over the feature's range."""

    mean: Floats
    factor: Floats

    @classmethod
    def of(cls, X: Matrix, *, rescale: bool = True) -> Self:
        """Measure the columns of ``X``. Without ``rescale`` they are only centred."""
        mean = np.asarray(X.sum(axis=0, dtype=np.float64)) / X.shape[0]
        if not rescale:
            return cls(mean, np.ones_like(mean))
        spread = X.max(axis=0) - X.min(axis=0)
        spread = (spread.toarray() if sparse.issparse(spread) else spread).astype(np.float64)
        return cls(mean, 1 / np.where(spread > np.finfo(np.float32).tiny, spread, 1))

    def apply(self, X: Matrix) -> Matrix:
        """A scaled float64 copy. Sparse rows are not centred: an intercept makes up for that."""
        if not sparse.issparse(X):
            return (X - self.mean) * self.factor
        rows = sparse.csr_array(X)
        return sparse.csr_array(
            (rows.data * self.factor[rows.indices], rows.indices, rows.indptr), shape=X.shape
        )


class CentredDesign:
    """Products with the scaled, centred features and a last column of ones."""

    def __init__(self, X: Matrix, scaling: UnitRange) -> None:
        self.rows = scaling.apply(X)
        self.n_weights = X.shape[1] + 1
        self._scaling = scaling
        self._columns = self.rows.T
        # What remains to be subtracted from each of the rows.
        self._offset = scaling.mean * scaling.factor * sparse.issparse(X)

    def dot(self, weights: Floats) -> Floats:
        """The design times a vector or matrix of weights."""
        product = self.rows @ weights[:-1]
        product += weights[-1] - self._offset @ weights[:-1]
        return product

    def transposed_dot(self, values: Floats) -> Floats:
        """The transposed design times a vector or matrix with one entry per row."""
        total = values.sum(axis=0)
        product = self._columns @ values - np.multiply.outer(self._offset, total)
        return np.concatenate([product, total[np.newaxis]])

    def for_raw_features(self, weights: Floats) -> tuple[Floats, Floats]:
        """The coefficients (m, d) and intercepts (m,) that ``weights`` (d + 1, m) stand for."""
        coefficients = weights[:-1].T * self._scaling.factor
        return coefficients, weights[-1] - coefficients @ self._scaling.mean
