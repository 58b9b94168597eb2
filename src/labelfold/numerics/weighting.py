"""Features on a common scale, on which what is unusual about a row counts most."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from labelfold.numerics.scaling import Scaling, unit_rows
from labelfold.typing import Floats, Matrix


@dataclass(frozen=True, eq=False)
class Weighting:
    """Tf-idf with unit rows if most entries are zero, and a map to [0, 1] per feature if not."""

    scaling: Scaling
    idf: Floats | None = None

    @classmethod
    def fit(cls, X: Matrix) -> Self:
        """Choose the weighting from the training rows."""
        scaling = Scaling.fit(X, "auto")
        if not scaling.to_unit_rows:
            return cls(scaling)
        return cls(scaling, idf=1 + np.log((1 + X.shape[0]) / (1 + (X != 0).sum(axis=0))))

    def __call__(self, X: Matrix) -> Matrix:
        """``X`` weighted: a CSR array under tf-idf, and a dense one otherwise."""
        if self.idf is None:
            return self.scaling(X)
        return unit_rows(sparse.csr_array(X * self.idf))
