"""Bringing raw features to a scale on which penalties and distances mean something."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np
from scipy import sparse

from labelfold.typing import Floats, Matrix

Normalize: TypeAlias = bool | Literal["auto"]
NORMALIZE_CHOICES = ("auto", True, False)


@dataclass(frozen=True, eq=False)
class Scaling:
    """A map from raw features to scaled float64 features, fixed by the training rows."""

    to_unit_rows: bool = False
    minimum: Floats | None = None
    spread: Floats | float = 1.0

    @classmethod
    def fit(cls, X: Matrix, normalize: Normalize) -> Self:
        """Unit rows if ``normalize`` is true, and no change if it is false.

        ``"auto"`` takes unit rows if most entries are zero, as with word counts. Other features
        tend to have units of their own, so each is mapped to [0, 1].
        """
        if normalize != "auto":
            return cls(to_unit_rows=bool(normalize))
        if density(X) < 0.5:
            return cls(to_unit_rows=True)
        X = as_dense(X)
        spread = np.ptp(X, axis=0)
        return cls(minimum=X.min(axis=0), spread=np.where(spread > 0, spread, 1))

    def __call__(self, X: Matrix) -> Matrix:
        """``X`` scaled. The result may share memory with ``X``."""
        X = X.astype(np.float64, copy=False)
        if self.minimum is not None:
            return (as_dense(X) - self.minimum) / self.spread
        return unit_rows(X) if self.to_unit_rows else X


def unit_rows(X: Matrix) -> Matrix:
    """``X`` with each row scaled to length 1. Rows of zeros stay as they are."""
    lengths = np.sqrt(squared_lengths(X))
    lengths[lengths == 0] = 1
    if isinstance(X, np.ndarray):
        return X / lengths[:, None]
    values = X.data / np.repeat(lengths, np.diff(X.indptr))
    return sparse.csr_array((values, X.indices, X.indptr), shape=X.shape)


def squared_lengths(X: Matrix) -> Floats:
    """The sum of squares of each row."""
    return np.einsum("ij,ij->i", X, X) if isinstance(X, np.ndarray) else X.power(2).sum(axis=1)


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
