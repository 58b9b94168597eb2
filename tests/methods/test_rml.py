from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize
from sklearn.datasets import make_multilabel_classification

from labelfold.methods import RML
from labelfold.numerics.rml.f1_loss import most_violating


def all_labellings(y):
    """Every z, and its 1 − F1."""
    Z = np.array(list(product([0, 1], repeat=len(y))))
    return Z, 1 - 2 * (Z @ y) / (Z.sum(axis=1) + y.sum())


@pytest.mark.parametrize("n", [1, 2, 5, 12])
@pytest.mark.parametrize("scale", [0, 0.01, 0.1, 1])
def test_inner_maximum_equals_brute_force(n, scale):
    random = np.random.default_rng(n)
    for _ in range(15):
        y = random.permutation(n) <= random.integers(n)
        scores = scale * random.normal(size=n).round(1)
        Z, losses = all_labellings(y)
        z, loss = most_violating(y, scores)
        assert loss == pytest.approx(losses[(z == Z).all(axis=1)][0])
        assert loss + z @ scores == pytest.approx((losses + Z @ scores).max())


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_reaches_the_optimum_of_the_full_quadratic_programme(container):
    y = np.array([1, 0, 0, 1, 0, 1, 0])
    X = np.random.default_rng(0).normal(size=(7, 3)) + 2 * y[:, np.newaxis]
    design = np.column_stack([(X - X.mean(axis=0)) / np.ptp(X, axis=0), np.ones(7)])
    Z, losses = all_labellings(y)
    # The last variable is the slack, which is at least the bracket for every z.
    expected = minimize(
        lambda v: 0.5 * y.sum() / 2 * v[:-1] @ v[:-1] + v[-1],
        np.ones(5),
        constraints={"type": "ineq", "fun": lambda v: v[-1] - losses - (Z - y) @ design @ v[:-1]},
        tol=1e-12,
    )
    model = RML(penalty=0.5, tol=1e-7).fit(container(X), y[:, np.newaxis])
    assert model.converged_
    assert model.objective_history_[-1] == pytest.approx(expected.fun, abs=1e-6)
    scores = model.predict_scores(container(X))[:, 0]
    np.testing.assert_allclose(scores, y.sum() * design @ expected.x[:-1], atol=1e-2)


def test_a_label_whose_optimum_is_zero_does_not_get_rounding_noise():
    random = np.random.default_rng(0)
    X = random.normal(size=(2000, 2))
    Y = X[:, :1] + 2 * random.normal(size=(2000, 1)) > 3
    model = RML().fit(X, Y)
    assert model.converged_
    assert model.objective_history_[-1] >= 1
    assert np.ptp(model.predict_scores(X)) > 1e-5


def test_reports_running_out_of_steps():
    model = RML(max_iter=4).fit(*make_multilabel_classification(random_state=0))
    assert (model.n_iter_, len(model.objective_history_), model.converged_) == (4, 4, False)
    assert (np.diff(model.objective_history_) <= 0).all()
