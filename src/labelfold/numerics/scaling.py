"""Bringing raw features to a scale on which penalties and distances mean something."""

from copy import copy
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from scipy import sparse

from labelfold.typing import Floats, Matrix

Normalize: TypeAlias = bool | Literal["auto"]
NORMALIZE_CHOICES = ("auto", True, False)


@dataclass(frozen=True, eq=False)
class Scaling:
    """A map from raw features to scaled float64 features, fixed by the training rows.

    It gives (x − minimum) / spread, or (x − mean) × factor, or x × idf, and then unit rows if
    asked. Sparse rows are not centred: an intercept makes up for that.
    """

    to_unit_rows: bool = False
    minimum: Floats | None = None
    spread: Floats | float = 1.0
    mean: Floats | float = 0.0
    factor: Floats | None = None
    idf: Floats | None = None

    @classmethod
    def fit(cls, X: Matrix, normalize: Normalize) -> Self:
        """Unit rows if ``normalize`` is true, and no change if it is false.

        ``"auto"`` takes unit rows if most entries are zero, as with word counts. Other features
        tend to have units of their own, so each is mapped to [0, 1].
        """
        if normalize != "auto" or density(X) < 0.5:
            return cls(to_unit_rows=bool(normalize))
        return cls(minimum=as_dense(X.min(axis=0)), spread=_ranges(X, 0))

    @classmethod
    def weighted(cls, X: Matrix) -> Self:
        """As ``"auto"``, but unit rows are CSR arrays of tf-idf: unusual words count most."""
        if density(X) >= 0.5:
            return cls.fit(X, "auto")
        return cls(to_unit_rows=True, idf=1 + np.log((1 + X.shape[0]) / (1 + (X != 0).sum(axis=0))))

    @classmethod
    def centred(cls, X: Matrix, rescale: bool = True) -> Self:
        """Mean 0 and, with ``rescale``, a range of one, without making sparse data dense."""
        mean = X.sum(axis=0, dtype=np.float64) / X.shape[0]
        ranges = _ranges(X, np.finfo(np.float32).tiny) if rescale else np.ones_like(mean)
        return cls(mean=mean, factor=1 / ranges.astype(np.float64))

    def __call__(self, X: Matrix) -> Matrix:
        """``X`` scaled. The result may share memory with ``X``."""
        X = X.astype(np.float64, copy=False)
        if self.minimum is not None:
            return (as_dense(X) - self.minimum) / self.spread
        if self.factor is not None:
            if isinstance(X, np.ndarray):
                return (X - self.mean) * self.factor
            return sparse.csr_array((X.data * self.factor[X.indices], X.indices, X.indptr), X.shape)
        if self.idf is not None:
            X = sparse.csr_array(X * self.idf)
        return unit_rows(X) if self.to_unit_rows else X

    def __setstate__(self, state: dict[str, Any]) -> None:
        # The first release stored tf-idf as a wrapper around a scaling.
        vars(self).update(vars(state.pop("scaling", self)) | state)


# The names under which the first release stored a Scaling.
UnitRange = Weighting = Scaling


class CentredDesign:
    """Products with the scaled, centred features and a last column of ones."""

    def __init__(self, X: Matrix, rescale: bool) -> None:
        scaling = Scaling.centred(X, rescale)
        self._mean, self._factor = scaling.mean, np.asarray(scaling.factor)
        self.rows, self.n_weights = scaling(X), X.shape[1] + 1
        self._columns = self.rows.T
        # What remains to be subtracted from each of the rows.
        self._offset = self._mean * self._factor * sparse.issparse(X)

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
        coefficients = weights[:-1].T * self._factor
        return coefficients, weights[-1] - coefficients @ self._mean


def _ranges(X: Matrix, negligible: float | np.floating) -> Floats:
    """The range of each feature, or 1 if it is constant."""
    ranges = as_dense(X.max(axis=0) - X.min(axis=0))
    return np.where(ranges > negligible, ranges, 1)


def unit_rows(X: Matrix) -> Matrix:
    """``X`` with each row scaled to length 1. Rows of zeros stay as they are."""
    lengths = np.sqrt(squared_lengths(X))
    lengths[lengths == 0] = 1
    if isinstance(X, np.ndarray):
        return X / lengths[:, None]
    return with_values(X, X.data / np.repeat(lengths, np.diff(X.indptr)))


def with_values(X: sparse.csr_array, values: Floats) -> sparse.csr_array:
    """Other values in the entries of ``X``, whose indices are shared and not checked again."""
    changed = copy(X) if isinstance(X, sparse.csr_array) else sparse.csr_array(X)
    changed.data = values
    return changed


def squared_lengths(X: Matrix) -> Floats:
    """The sum of squares of each row."""
    if isinstance(X, np.ndarray):
        return np.einsum("ij,ij->i", X, X)
    if X.format != "csr" or X.dtype.kind != "f" or not X.has_canonical_format:
        return X.power(2).sum(axis=1)
    # The same sum without SciPy's checks, which would be most of the time for a few rows.
    sums, filled = np.zeros(X.shape[0], X.dtype), np.flatnonzero(np.diff(X.indptr))
    sums[filled] = np.add.reduceat(X.data**2, X.indptr[filled])
    return sums


def density(X: Matrix) -> float:
    """The share of entries that are not zero."""
    values = X if isinstance(X, np.ndarray) else X.data
    return int(np.count_nonzero(values)) / max(X.shape[0] * X.shape[1], 1)


def as_dense(X: Matrix) -> Floats:
    """``X`` as an array."""
    return X if isinstance(X, np.ndarray) else X.toarray()


def stored_by_density(X: Matrix, dense_from: float) -> Matrix:
    """``X`` as an array if its density reaches ``dense_from``, and as a CSR array if not."""
    return as_dense(X) if density(X) >= dense_from else sparse.csr_array(X)
