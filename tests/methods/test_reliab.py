import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from scipy.special import rel_entr, softmax
from sklearn.datasets import make_multilabel_classification
from sklearn.model_selection import ParameterGrid

from labelfold.methods import RELIAB, reliab
from labelfold.numerics.reliab.importance_fit import ImportanceLoss, ranking_costs
from labelfold.numerics.scaling import CentredDesign

X, Y = make_multilabel_classification(40, 6, n_classes=3, random_state=0)
X = X + np.random.default_rng(0).random(X.shape)
Y[0], Y[1] = 0, 1
SCALED = (X - X.mean(axis=0)) / np.ptp(X, axis=0)


def closed_form_importance(alpha, tau, sigma, n_neighbors):
    distances = cdist(SCALED, SCALED, "sqeuclidean") + np.diag(np.full(len(X), np.inf))
    near = distances.argsort(axis=1).argsort(axis=1) < (n_neighbors or len(X))
    W = np.exp(-distances / (2 * sigma**2)) * (near | near.T)
    P = W / np.sqrt(np.outer(W.sum(axis=1), W.sum(axis=1)))
    seeds = np.column_stack([Y, np.full(len(Y), tau)])
    F = (1 - alpha) * np.linalg.inv(np.eye(len(X)) - alpha * P) @ seeds
    return F / F.sum(axis=1, keepdims=True)


def plain_objective(weights, importance, beta, penalty):
    f = softmax(SCALED @ weights[:-1] + weights[-1], axis=1)
    empirical = 0
    for row, y in zip(f, Y == 1, strict=True):
        ratio = y.sum() / max((~y).sum(), 1)
        empirical -= (row[:-1][y] - row[-1]).sum() + ratio * (row[-1] - row[:-1][~y]).sum()
    return (
        rel_entr(importance, f).sum() + beta * empirical + penalty / 2 * (weights[:-1] ** 2).sum()
    )


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_neighbors", [None, 4, 100])
@pytest.mark.parametrize("alpha", [0, 0.5, 0.95])
def test_importance_equals_the_closed_form(container, n_neighbors, alpha):
    model = RELIAB(propagation=alpha, bandwidth=0.4, n_neighbors=n_neighbors, max_iter=1)
    expected = closed_form_importance(alpha, 0.3, 0.4, n_neighbors)[:, :-1]
    np.testing.assert_allclose(model.fit(container(X), Y).label_importance_, expected, atol=1e-5)


@pytest.mark.parametrize("n_neighbors", [None, 4])
def test_isolated_rows_keep_their_own_labels(n_neighbors):
    model = RELIAB(scale_features=False, n_neighbors=n_neighbors, max_iter=1).fit(1000 * X, Y)
    expected = Y / (Y.sum(axis=1, keepdims=True) + 0.3)
    np.testing.assert_allclose(model.label_importance_, expected, atol=1e-5)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_loss_and_gradient_equal_the_plain_objective(container):
    importance = closed_form_importance(0.5, 0.3, 1, None)
    design = CentredDesign(container(X), rescale=True)
    weights = np.random.default_rng(1).normal(size=7 * 4)

    def objective(flat):
        return plain_objective(flat.reshape(7, 4), importance, beta=2, penalty=0.7)

    value, gradient = ImportanceLoss(design, importance, 2 * ranking_costs(Y), 0.7)(weights)
    assert value == pytest.approx(objective(weights))
    np.testing.assert_allclose(gradient, approx_fprime(weights, objective), atol=1e-4)


def test_history_falls_until_it_converges():
    model = RELIAB().fit(X, Y)
    assert model.converged_
    assert len(model.objective_history_) == model.n_iter_ > 2
    assert (np.diff(model.objective_history_) < 0).all()
    assert not RELIAB(max_iter=2).fit(X, Y).converged_


def test_grid_equals_separate_fits_and_shares_the_propagation(monkeypatch):
    labels = np.pad(Y, ((0, 0), (1, 0)))
    grid = {
        "virtual_importance": [0.1, 0.5],
        "ranking_weight": [0.1, 10],
        "bandwidth": [0.3, 1],
        "threshold": [0, "per_label_f1"],
    }
    calls, propagate = [], reliab.propagate
    monkeypatch.setattr(reliab, "propagate", lambda *args: calls.append(1) or propagate(*args))
    results = list(RELIAB().predict_grid(X[:30], labels[:30], X[30:], ParameterGrid(grid)))
    # For each bandwidth: all rows, and each of the three folds of the tuned thresholds.
    assert len(calls) == 2 * (1 + 3)
    for params, (scores, thresholds) in zip(ParameterGrid(grid), results, strict=True):
        model = RELIAB(**params).fit(X[:30], labels[:30])
        np.testing.assert_array_equal(scores, model.predict_scores(X[30:]))
        np.testing.assert_array_equal(thresholds, model.thresholds_)


def test_many_rows_need_no_square_matrix():
    n = 12_000
    features = np.random.default_rng(0).random((n, 2))
    tracemalloc.start()
    try:
        model = RELIAB(max_iter=10).fit(features, features > 0.5)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < n * n
    assert (model.predict(features) == (features > 0.5)).mean() > 0.85
