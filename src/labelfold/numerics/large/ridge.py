"""Ridge regression on more rows and features than a Gram matrix can hold."""

import numpy as np
from scipy import sparse

from labelfold.numerics.large.conjugate_gradients import NormalEquations
from labelfold.numerics.large.lanes import commonest_first
from labelfold.numerics.large.sparse_product import SparseFactor
from labelfold.numerics.large.sweeps import ridge_by_sweeps
from labelfold.numerics.scaling import squared_lengths
from labelfold.typing import Floats, Labels, Matrix

# Sweeps overstate their error. With this factor on the tolerance, both solvers are as exact.
_SWEEPS_SLACK = 5


def large_ridge(
    X: Matrix, Y: Floats | Labels, penalty: float, fit_intercept: bool, tol: float
) -> Floats:
    """The W that minimises ‖XW + b − Y‖² + penalty ‖W‖². Dense X must be centred for b."""
    if isinstance(X, np.ndarray):
        return NormalEquations(X, np.zeros(X.shape[1])).solve(penalty, X.T @ Y.astype(float), tol)
    W = ridge_by_sweeps(X, Y, penalty, fit_intercept, _SWEEPS_SLACK * tol)
    return _by_conjugate_gradients(X, Y, penalty, fit_intercept, tol) if W is None else W


def _by_conjugate_gradients(
    X: sparse.csr_array, Y: Floats | Labels, penalty: float, fit_intercept: bool, tol: float
) -> Floats:
    """The same for sparse X, however small the penalty.

    About half the words of a corpus stand in one row only. Their weights have a closed form, and
    what they leave of that row's squared error is the share penalty / (penalty + their squared
    length). So the iterations solve a weighted regression on the other words.
    """
    repeated, single = np.split(commonest_first(X), [np.count_nonzero(np.bincount(X.indices) > 1)])
    shared, own = X[:, repeated], X[:, single]
    denominators = penalty + squared_lengths(own)
    shares = penalty / denominators
    averaging = fit_intercept * shares / shares.sum()
    x_mean, residuals = averaging @ shared, Y - averaging @ Y
    weighted = sparse.diags_array(np.sqrt(shares)) @ shared
    moments = SparseFactor(shared.T * shares) @ residuals
    found = NormalEquations(weighted, np.sqrt(shares.sum()) * x_mean).solve(penalty, moments, tol)
    residuals -= SparseFactor(shared) @ found
    residuals += x_mean @ found
    W = np.empty((X.shape[1], Y.shape[1]))
    W[repeated], W[single] = found, SparseFactor(own.T / denominators) @ residuals
    return W
