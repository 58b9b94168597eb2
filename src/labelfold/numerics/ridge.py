"""Ridge regression for many targets and penalties at once."""

import warnings
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from sklearn.exceptions import ConvergenceWarning

from labelfold.numerics.scaling import as_dense, density, stored_by_density
from labelfold.typing import Floats, Labels, Matrix

# The side of the largest Gram matrix that is formed: 200 MB.
MAX_GRAM_SIDE = 5000
MAX_CG_STEPS = 1000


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
        self._X, self._Y = X, Y

    def solve(self, penalty: float) -> LinearModel:
        """The minimiser for a positive ``penalty``."""
        n, d = self._X.shape
        if min(n, d) > MAX_GRAM_SIDE:
            weights = conjugate_gradients(
                lambda W: self._gram_dot(W) + penalty * W, self._moments, tol=1e-6
            )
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
        gram = _gram_matrix(self._X)
        gram -= np.outer(len(self._Y) * self._offset, self._offset)
        return gram

    @cached_property
    def _kernel(self) -> Floats:
        """XXᵀ, centred."""
        along = self._X @ self._offset
        return _gram_matrix(self._X.T) - along - (along - self._offset @ self._offset)[:, None]

    def _gram_dot(self, W: Floats) -> Floats:
        return self._X.T @ (self._X @ W) - np.outer(len(self._Y) * self._offset, self._offset @ W)


def _gram_matrix(X: Matrix) -> Floats:
    """XᵀX as an array."""
    if isinstance(X, np.ndarray) or density(X) < 0.06:
        # Transposed back, since SciPy's product is stored by columns.
        return as_dense((X.T @ X).T)
    # Here BLAS on dense blocks of rows beats the sparse product.
    X = sparse.csr_array(X)
    gram = np.zeros((X.shape[1], X.shape[1]), dtype=X.dtype)
    for start in range(0, X.shape[0], 2048):
        block = X[start : start + 2048].toarray()
        gram += block.T @ block
    return gram


def conjugate_gradients(apply: Callable[[Floats], Floats], B: Floats, tol: float) -> Floats:
    """Solve ``apply(W) = B`` for a positive definite map, all columns in step."""
    W, residual, direction = np.zeros_like(B), B.copy(), B.copy()
    error = _column_dots(residual, residual)
    goal = tol**2 * error
    for _ in range(MAX_CG_STEPS):
        active = error > goal
        if not active.any():
            return W
        image = apply(direction)
        step = active * error / np.where(active, _column_dots(direction, image), 1)
        W += step * direction
        residual -= step * image
        previous, error = error, _column_dots(residual, residual)
        direction *= active * error / np.where(active, previous, 1)
        direction += residual
    warnings.warn(
        f"Ridge regression did not converge in {MAX_CG_STEPS} steps. Scale the features, or raise "
        "the penalty.",
        ConvergenceWarning,
        stacklevel=2,
    )
    return W


def _column_dots(A: Floats, B: Floats) -> Floats:
    return np.einsum("ij,ij->j", A, B)


def solve_shifted(gram: Floats, penalty: float, B: Floats) -> Floats:
    """(gram + penalty I)⁻¹ B."""
    if not np.isfinite(gram.trace()):
        raise ValueError("The features are too large to square. Set normalize='auto'.")
    # LAPACK works in place on column-major arrays, and the matrix is symmetric.
    shifted = np.array(gram.T if gram.flags.c_contiguous else gram, order="F")
    shifted[np.diag_indices_from(shifted)] += penalty
    try:
        factor = linalg.cho_factor(shifted, lower=True, overwrite_a=True, check_finite=False)
    except linalg.LinAlgError:
        # The penalty is lost in the rounding of a singular matrix.
        return linalg.pinvh(gram + penalty * np.eye(len(gram))) @ B
    return linalg.cho_solve(factor, B, check_finite=False)
