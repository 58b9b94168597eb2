"""What holds for DLCL and its four rivals: grids, parameter checks, threads and wide input."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import make_multilabel_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ParameterGrid
from threadpoolctl import threadpool_limits

from labelfold.methods import DLCL, KRAM, LLSF, LSML, BinaryRelevance, MLkNN, RidgeRelevance, dlcl

GRIDS = {
    RidgeRelevance: {"penalty": [0.01, 1, 100], "fit_intercept": [True, False]},
    MLkNN: {"n_neighbors": [1, 7, 17, 500], "smoothing": [0.5, 1]},
    KRAM: {
        "n_neighbors": [1, 7, 500],
        "count_weight": [0.5, 2],
        "estimator": [None, RidgeRelevance(10), RidgeRelevance(0.1), MLkNN(3), BinaryRelevance()],
    },
    LLSF: {"correlation": [0, 0.01, 1024, 1e39], "sparsity": [0.01, 1], "max_iter": [30, 60]},
    LSML: {"start_penalty": [1, 4], "consistency": [1, 100]},
    DLCL: [
        {
            "reconstruction": [100, 1000],
            "consistency": [100, 1000],
            "correlation": [0.25, 4],
            "sparsity": [0.01, 1],
            "latent_confidence": [0.4, 0.6],
            "max_iter": [3, 6],
            "tol": [0, 0.05],
        },
        {"n_latent": [0, 2], "init": ["ridge", "random"], "random_state": [0, 1], "max_iter": [3]},
    ],
}
COMMON = {
    "normalize": [True, False],
    "threshold": [0.3, "global_f1", "per_label_f1", "global_f1_in_sample"],
}


@pytest.fixture(params=GRIDS)
def method(request):
    return request.param


def shuffled_candidates(method):
    random, candidates = np.random.default_rng(0), []
    for grid in GRIDS[method] if method is DLCL else [GRIDS[method]]:
        candidates += random.choice(list(ParameterGrid(grid | COMMON)), 24).tolist()
    return random.permutation(candidates).tolist()


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_predict_grid_equals_separate_fits(monkeypatch, method, container):
    # Room for two DLCL candidates at a time.
    monkeypatch.setattr(dlcl, "MAX_BATCH_WEIGHTS", 2 * 60 * 14)
    X, Y = make_multilabel_classification(110, 60, n_classes=4, length=8, random_state=0)
    Y = np.column_stack([np.ones(110), Y, np.zeros(110)])[:80]
    X, X_new = container(X[:80]), container(X[80:])
    model, candidates = method(), shuffled_candidates(method)
    outputs = model.predict_grid(X, Y, X_new, candidates)
    for candidate, (scores, thresholds) in zip(candidates, outputs, strict=True):
        separate = clone(model).set_params(**candidate)
        if candidate.get("correlation") == 1e39:
            assert np.isnan(scores).all()
            with pytest.raises(FloatingPointError):
                separate.fit(X, Y)
        else:
            np.testing.assert_allclose(scores, separate.fit(X, Y).predict_scores(X_new), atol=1e-10)
            np.testing.assert_allclose(thresholds, separate.thresholds_, atol=1e-10)


def test_threads_change_only_the_rounding(method):
    X, Y = make_multilabel_classification(500, 150, n_classes=20, random_state=0)
    scores = []
    for n_threads in (1, 2):
        model = DLCL(max_iter=5) if method is DLCL else method()
        with threadpool_limits(n_threads):
            scores.append(model.fit(X, Y).predict_scores(X))
    np.testing.assert_allclose(*scores, atol=1e-4)


@pytest.mark.parametrize("model", [RidgeRelevance(), LLSF(max_iter=3), DLCL(2, max_iter=3)])
def test_wide_sparse_input_is_never_made_dense(model):
    X = sparse.eye_array(100_000, format="csr")
    Y = np.random.default_rng(0).integers(2, size=(100_000, 2))
    # No row shares a feature with another, so only the fitted rows can give a threshold.
    model.set_params(threshold="global_f1_in_sample")
    np.testing.assert_array_equal(model.fit(X, Y).predict(X), Y)


@pytest.mark.parametrize(
    "model", [RidgeRelevance(), MLkNN(), KRAM(), LLSF(), LSML(), DLCL(), DLCL(init="random")]
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_overflow_is_reported(model):
    X, Y = make_multilabel_classification(30, 5, random_state=0)
    with pytest.raises((ValueError, FloatingPointError), match="normalize='auto'"):
        model.set_params(normalize=False).fit(1e200 * X, Y)


@pytest.mark.parametrize(
    ("method", "name", "value"),
    [
        *((method, "normalize", "l2") for method in GRIDS),
        (RidgeRelevance, "penalty", 0),
        (MLkNN, "n_neighbors", 0),
        (MLkNN, "smoothing", 0),
        (KRAM, "estimator", LogisticRegression()),
        (KRAM, "count_weight", -1),
        (LLSF, "sparsity", np.nan),
        (LLSF, "max_iter", 0),
        (DLCL, "n_latent", -1),
        (DLCL, "consistency", 0),
        (DLCL, "latent_confidence", 1.5),
        (DLCL, "init", "zeros"),
        (DLCL, "latent_threshold", "median"),
    ],
)
def test_bad_parameters_are_refused_by_name(method, name, value):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        method(**{name: value}).fit(np.eye(2), np.eye(2))
