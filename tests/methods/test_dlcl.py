import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_multilabel_classification
from sklearn.preprocessing import normalize

from labelfold.data import load_dataset
from labelfold.methods import DLCL
from labelfold.metrics import matched_f1
from labelfold.numerics.dlcl.solver import DLCLProblem, Settings, best_blend_step
from tests.reference.dlcl import BETAS, fit_dlcl

CASES = [
    {},
    {"reconstruction": 100, "consistency": 1e6, "correlation": 16, "latent_confidence": 0.4},
    {"reconstruction": 1e6, "consistency": 100, "sparsity": 1},
    {"init": "random", "correlation": 0.25, "sparsity": 0.01},
]


def documents(n_features, length):
    X, Y = make_multilabel_classification(
        200, n_features, n_classes=5, length=length, random_state=0
    )
    return normalize(X), Y.astype(np.int8)


# Dense products, sparse ones with XᵀX, and sparse ones without.
@pytest.fixture(params=[(30, 40), (80, 10), (300, 10)], ids=str, scope="module")
def data(request):
    return documents(*request.param)


@pytest.mark.parametrize("params", CASES)
@pytest.mark.parametrize("n_latent", [0, 3])
def test_matches_the_transcription(data, params, n_latent):
    X, Y = data
    model = DLCL(n_latent, max_iter=8, tol=0, normalize=True, random_state=0, **params).fit(X, Y)
    expected = fit_dlcl(X, Y, n_latent, max_iter=8, **params)
    weights = np.vstack([model.coef_, model.latent_coef_]).T
    np.testing.assert_allclose(weights, expected.W, atol=2e-3)
    np.testing.assert_allclose(model.objective_history_, expected.objectives, rtol=2e-3)
    np.testing.assert_allclose(model.predict_latent_scores(X), X @ weights[:, 5:], atol=1e-12)


@pytest.mark.parametrize("init", ["ridge", "random"])
def test_solver_in_double_precision_is_the_transcription(init):
    X, Y = documents(30, 40)
    problem = DLCLProblem(X, Y, 3, init, np.random.RandomState(0))
    # Small factorisation weights, so that the terms in W show in the objective.
    (solution,) = problem.solve(0.5, [Settings(2, 0.1, 0.5, 20, 0)], record=True)
    expected = fit_dlcl(X, Y, 3, reconstruction=1, consistency=2, correlation=2, init=init)
    np.testing.assert_allclose(solution.W, expected.W, atol=1e-7)
    np.testing.assert_allclose(solution.history @ [1, 1, 2], expected.objectives, rtol=1e-7)


@pytest.mark.parametrize("noise", [0, 0.1, 0.3, 1, 100])
@pytest.mark.parametrize("start", [1, 10, 19])
def test_walking_downhill_finds_the_best_blend(noise, start):
    random = np.random.default_rng(0)
    Y = random.integers(2, size=(50, 4), dtype=np.int8)
    U, scores = Y + noise * random.normal(size=Y.shape), Y + 0.3 * random.normal(size=Y.shape)
    losses = [np.abs(Y - beta * U - (1 - beta) * scores).sum() for beta in BETAS]
    assert best_blend_step(Y, U, scores, start) == 1 + np.argmin(losses)


def test_stops_at_the_tolerance(data):
    early = DLCL(2, max_iter=500, tol=0.01).fit(*data)
    assert early.converged_
    assert 1 < early.n_iter_ == len(early.objective_history_) < 500
    capped = DLCL(2, max_iter=early.n_iter_, tol=0).fit(*data)
    assert not capped.converged_
    np.testing.assert_array_equal(capped.coef_, early.coef_)


@pytest.mark.parametrize("reconstruction", [1e2, 1e4, 1e6])
@pytest.mark.parametrize("n_known", [0, 4])
def test_recovers_planted_labels(reconstruction, n_known):
    random = np.random.default_rng(0)
    truth = random.random((600, 6)) < 0.2
    X = np.hstack([truth.repeat(5, axis=1), np.ones((600, 40))])
    X *= random.random(X.shape) < np.repeat([0.7, 0.05], [30, 40])
    Y = np.column_stack([truth[:, :n_known], np.zeros(600)])
    model = DLCL(6 - n_known, reconstruction=reconstruction, consistency=1e4).fit(X[:400], Y[:400])
    hidden, found = truth[:, n_known:], model.predict_latent(X)
    assert matched_f1(hidden[400:], found[400:], hidden[:400], found[:400]) > 0.85


@pytest.mark.parametrize("init", ["ridge", "random"])
@pytest.mark.parametrize("X", [np.zeros((6, 2)), np.ones((6, 2)), np.eye(6)[:, [0, 0, 1]]])
def test_singular_factors_give_finite_scores(X, init):
    Y = np.tile([[1, 1], [0, 0]], (3, 1))
    model = DLCL(9, init=init, random_state=0).fit(X, Y)
    assert model.predict_latent(X).shape == (6, 9)
    assert np.isfinite(model.predict_latent_scores(X)).all()
    assert np.isfinite(model.objective_history_).all()
    # Rows 2 and 3 are equal in each X, so nothing may tell them apart.
    np.testing.assert_allclose(*model.predict_latent_scores(X)[2:4], atol=1e-6)


def test_fixed_latent_threshold(data):
    X, Y = data
    model = DLCL(3, latent_threshold=0.2).fit(X, Y)
    np.testing.assert_array_equal(model.predict_latent(X), model.predict_latent_scores(X) > 0.2)


def test_mean_cut_comes_from_the_training_rows(data):
    X, Y = data
    model = DLCL(3, latent_threshold="mean").fit(X, Y)
    np.testing.assert_allclose(model.latent_thresholds_, model.predict_latent_scores(X).mean(0))


def test_storage_of_x_does_not_matter(data):
    X, Y = data
    dense, stored = (DLCL(3).fit(given, Y) for given in (X, sparse.csc_matrix(X)))
    np.testing.assert_allclose(dense.latent_coef_, stored.latent_coef_, atol=1e-4)


def test_finds_the_topics_that_the_paper_finds_on_stackex_cs(mirror):
    data = load_dataset("stackex_cs")
    model = DLCL(82).fit(data.X, data.Y[:, :192])
    first_words = {words[0][0] for words in model.top_features(1, data.feature_names) if words}
    assert {"regular", "reduct", "machin", "sort"} <= first_words
