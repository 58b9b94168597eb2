"""Ridge regression by sweeps over the rows, against scikit-learn's direct solver."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from labelfold.numerics.large import sweeps
from labelfold.numerics.large.ridge import large_ridge

RNG = np.random.default_rng(0)
# Common and rare words, an empty row, and more targets than are solved in step.
X = normalize(RNG.poisson(3 / np.arange(1, 301), (501, 300)))
X[7] = 0
Y = (RNG.random((501, 40)) < np.geomspace(0.01, 0.9, 40)).astype(np.int8)


def exact(X, Y, penalty, fit_intercept=True):
    return Ridge(penalty, fit_intercept=fit_intercept).fit(X, Y).coef_.T


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(("unit", "penalty"), [(1, 0.3), (1, 50), (1e-25, 1e-50), (1e25, 1e50)])
def test_sweeps_find_the_minimiser(monkeypatch, fit_intercept, unit, penalty):
    monkeypatch.setattr(sweeps, "MAX_SWEEPS", 1000)
    W = sweeps.ridge_by_sweeps(sparse.csr_array(X * unit), Y, penalty, fit_intercept, 1e-5)
    expected = exact(X, Y, penalty / unit**2, fit_intercept)
    np.testing.assert_allclose(W * unit, expected, atol=1e-4)


def test_targets_may_be_constant_or_far_from_zero():
    targets = np.column_stack([np.ones(len(Y)), 1e9 + Y[:, 30], 1e-6 * Y[:, 30]])
    W = sweeps.ridge_by_sweeps(sparse.csr_array(X), targets, 1, True, 1e-5)
    np.testing.assert_allclose(W * [1, 1, 1e6], exact(X, Y[:, [30]] * [0, 1, 1], 1), atol=1e-4)


@pytest.mark.parametrize(("penalty", "max_sweeps"), [(0.01, 1000), (1, 2)])
def test_conjugate_gradients_take_over_where_sweeps_are_slow(monkeypatch, penalty, max_sweeps):
    monkeypatch.setattr(sweeps, "MAX_SWEEPS", max_sweeps)
    problem = sparse.csr_array(X), Y, penalty, True, 1e-6
    assert sweeps.ridge_by_sweeps(*problem) is None
    np.testing.assert_allclose(large_ridge(*problem), exact(X, Y, penalty), atol=1e-3)
