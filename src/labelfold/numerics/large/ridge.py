"""Ridge regression on more rows and features than a Gram matrix can hold."""

import numpy as np
from scipy import sparse

from labelfold.numerics.large.conjugate_gradients import NormalEquations
from labelfold.numerics.large.sparse_product import SparseFactor
from labelfold.numerics.scaling import squared_lengths
from labelfold.typing import Floats, Labels, Matrix


def large_ridge(
    X: Matrix, Y: Floats | Labels, penalty: float, fit_intercept: bool, tol: float
) -> Floats:
    """The W that minimises ‖XW + b − Y‖² + penalty ‖W‖². Dense X must be centred if b is fitted.

    About half the words of a corpus stand in one row only. Their weights have a closed form, and
    what they leave of that row's squared error is the share penalty / (penalty + their squared
    length). So the iterations solve a weighted regression on the other words.
    """
    if isinstance(X, np.ndarray):
        return NormalEquations(X, np.zeros(X.shape[1])).solve(penalty, X.T @ Y.astype(float), tol)
    counts = np.bincount(X.indices, minlength=X.shape[1])
    # The commonest first, so that the weights which are read most lie together in memory.
    repeated, single = np.split(np.argsort(-counts, kind="stable"), [np.count_nonzero(counts > 1)])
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
