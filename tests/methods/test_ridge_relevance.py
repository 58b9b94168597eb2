import numpy as np
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression, Ridge

from labelfold.methods import RidgeRelevance
from labelfold.numerics import ridge
from labelfold.numerics.large import conjugate_gradients


def problem(shape, density):
    random = np.random.default_rng(0)
    X = random.random(shape) * (random.random(shape) < density)
    return X, random.integers(2, size=(len(X), 3))


@pytest.mark.parametrize("shape", [(90, 40), (40, 90)])
@pytest.mark.parametrize("density", [0.03, 0.15, 1])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(("max_side", "atol"), [(5000, 1e-10), (0, 1e-4)], ids=["direct", "cg"])
def test_matches_scikit_learn(monkeypatch, shape, density, fit_intercept, max_side, atol):
    monkeypatch.setattr(ridge, "MAX_GRAM_SIDE", max_side)
    # The accuracy of the default tolerance has a test of its own below.
    monkeypatch.setattr(ridge, "TOLERANCE", 1e-6)
    X, Y = problem(shape, density)
    model = RidgeRelevance(0.3, fit_intercept=fit_intercept, normalize=False)
    model.fit(sparse.csr_array(X), Y)
    expected = Ridge(0.3, fit_intercept=fit_intercept).fit(X, Y)
    np.testing.assert_allclose(model.coef_, expected.coef_, atol=atol)
    np.testing.assert_allclose(model.predict_scores(X), expected.predict(X), atol=atol)


def test_a_penalty_lost_in_rounding_gives_least_squares():
    X, Y = problem((50, 3), 1)
    X = np.tile(X, 4)
    scores = RidgeRelevance(1e-30, normalize=False).fit(X, Y).predict_scores(X)
    np.testing.assert_allclose(scores, LinearRegression().fit(X, Y).predict(X), atol=1e-6)


def test_warns_if_conjugate_gradients_run_out(monkeypatch):
    monkeypatch.setattr(ridge, "MAX_GRAM_SIDE", 0)
    monkeypatch.setattr(conjugate_gradients, "MAX_STEPS", 2)
    with pytest.warns(ConvergenceWarning, match="raise the penalty"):
        RidgeRelevance().fit(*problem((50, 200), 1))


@pytest.mark.parametrize("year", [1, 2000, 1e25])
def test_conjugate_gradients_on_many_labels_and_a_feature_far_from_zero(monkeypatch, year):
    X, _ = problem((300, 200), 0.05)
    X[:, 0] = year * (1 + X[:, 0] / 100)
    Y = np.random.default_rng(1).integers(2, size=(300, 40))
    centred = (X - X.mean(axis=0)) / X.std(axis=0)
    gram = centred.T @ centred + np.diag(1 / X.var(axis=0))
    expected = centred @ np.linalg.solve(gram, centred.T @ Y) + Y.mean(axis=0)
    monkeypatch.setattr(ridge, "MAX_GRAM_SIDE", 0)
    scores = RidgeRelevance(normalize=False).fit(sparse.csr_array(X), Y).predict_scores(X)
    np.testing.assert_allclose(scores, expected, atol=1e-3)
