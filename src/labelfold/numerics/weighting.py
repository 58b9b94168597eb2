"""Non-negative features in which what is unusual about a row counts most."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from labelfold.numerics.scaling import Scaling, as_dense, density, unit_rows
from labelfold.typing import Floats, Matrix


@dataclass(frozen=True, eq=False)
class Weighting:
    """Tf-idf with unit rows for counts that are mostly zero, and a map to [0, 1] for the rest."""

    idf: Floats | None = None
    scaling: Scaling = Scaling()

    @classmethod
    def fit(cls, X: Matrix) -> Self:
        """Choose the weighting from the training rows."""
        if density(X) < 0.5 and X.min() >= 0:
            frequency = (X != 0).sum(axis=0)
            return cls(idf=1 + np.log((1 + X.shape[0]) / (1 + frequency)))
        X = as_dense(X).astype(np.float64)
        spread = np.ptp(X, axis=0)
        return cls(scaling=Scaling(minimum=X.min(axis=0), spread=np.where(spread > 0, spread, 1)))

    def __call__(self, X: Matrix) -> Matrix:
        """``X`` weighted."""
        if self.idf is None:
            return self.scaling(X)
        return unit_rows(sparse.csr_array(X * self.idf))
