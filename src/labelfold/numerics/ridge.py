"""Ridge regression for many targets and penalties at once."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from labelfold.numerics.gram import MAX_GRAM_SIDE, gram_matrix, solve_shifted
from labelfold.numerics.scaling import as_dense, stored_by_density
from labelfold.typing import Floats, Labels, Matrix

# Of conjugate gradients. Scores are then within about 0.001 of the exact ones.
TOLERANCE = 1e-4


class LinearModel(NamedTuple):
    """Weights of shape (d, q) and intercepts of shape (q,)."""

    weights: Floats
    intercept: Floats = np.zeros(1)

    def scores(self, X: Matrix) -> Floats:
        """XW + b."""
        return X @ self.weights + self.intercept


class RidgeProblem:
    """Minimises ‖XW + b − Y‖² + penalty ‖W‖², keeping what does not depend on the penalty.

    The smaller of XᵀX and XXᵀ is formed once. A Cholesky factorisation per penalty then costs
    less than one eigendecomposition, up to some twenty penalties. If both matrices are too
    large, conjugate gradients take over. Sparse X is centred only implicitly.
    """

    def __init__(self, X: Matrix, Y: Floats | Labels, *, fit_intercept: bool) -> None:
        X = stored_by_density(X.astype(np.float64, copy=False), dense_from=0.25)
        self._x_mean = X.mean(axis=0) if fit_intercept else np.zeros(X.shape[1])
        self._y_mean = Y.mean(axis=0, dtype=np.float64) if fit_intercept else np.zeros(Y.shape[1])
        # What is still to be subtracted from each row. Doing it first keeps more digits.
        self._offset = self._x_mean
        if fit_intercept and isinstance(X, np.ndarray):
            X, self._offset = X - self._x_mean, np.zeros(X.shape[1])
        self._X, self._Y, self._fit_intercept = X, Y, fit_intercept

    def solve(self, penalty: float) -> LinearModel:
        """The minimiser for a positive ``penalty``."""
        n, d = self._X.shape
        if min(n, d) > MAX_GRAM_SIDE:
            # Imported here, since it loads the compiler and only large data needs it.
            from labelfold.numerics.large.ridge import large_ridge

            weights = large_ridge(self._X, self._Y, penalty, self._fit_intercept, TOLERANCE)
        elif d <= n:
            weights = solve_shifted(self._gram, penalty, self._moments)
        else:
            dual = solve_shifted(self._kernel, penalty, self._Y - self._y_mean)
            weights = self._X.T @ dual - np.outer(self._offset, dual.sum(axis=0))
        return LinearModel(np.ascontiguousarray(weights), self._y_mean - self._x_mean @ weights)

    @cached_property
    def _moments(self) -> Floats:
        """XᵀY, centred."""
        Y = stored_by_density(self._Y, dense_from=0.05 if sparse.issparse(self._X) else 0)
        return as_dense(self._X.T @ Y) - len(self._Y) * np.outer(self._offset, self._y_mean)

    @cached_property
    def _gram(self) -> Floats:
        """XᵀX, centred."""
        gram = gram_matrix(self._X)
        gram -= np.outer(len(self._Y) * self._offset, self._offset)
        return gram

    @cached_property
    def _kernel(self) -> Floats:
        """XXᵀ, centred."""
        along = self._X @ self._offset
        return gram_matrix(self._X.T) - along - (along - self._offset @ self._offset)[:, None]
