"""What holds for every estimator that labelfold exports."""

import inspect

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import make_multilabel_classification
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks

from labelfold import methods
from labelfold.data import load_dataset

# Fewer members and smaller networks only: everything else is the default.
SMALLER = {"EnsembleOfChains": {"n_chains": 3}, "Calibrated": {"n_folds": 2}}
NETWORK = {"n_hidden": 32, "n_components": 8, "max_iter": 4, "learning_rate": 0.02}
SMALLER |= dict.fromkeys(["CLIF", "DELA"], NETWORK | {"batch_size": 32})


def build(name):
    model = getattr(methods, name)(**SMALLER.get(name, {}))
    return model.set_params(random_state=0) if "random_state" in model.get_params() else model


NAMES = [name for name in methods.__all__ if name[0].isupper()]
NAMES = [name for name in NAMES if hasattr(getattr(methods, name), "fit")]
NAMES = [name for name in NAMES if not inspect.isabstract(getattr(methods, name))]
# Methods that take nothing but text have these tests in their own files.
NAMES = [name for name in NAMES if get_tags(build(name)).input_tags.two_d_array]


@pytest.fixture(params=NAMES)
def model(request):
    return build(request.param)


@pytest.fixture(scope="module")
def data():
    return make_multilabel_classification(120, 15, n_classes=4, length=80, random_state=0)


def checks_that_do_not_apply(model):
    checks = dict.fromkeys(
        ["check_classifiers_train", "check_classifiers_classes"], "assumes a one-dimensional target"
    )
    if hasattr(model, "predict_proba"):
        checks["check_decision_proba_consistency"] = "assumes a one-dimensional target"
        for container in ("array", "matrix"):
            checks[f"check_estimator_sparse_{container}"] = "expects two columns for one label"
    if get_tags(model).input_tags.string:
        checks["check_dtype_object"] = "assumes that whatever takes text takes any object"
    return checks


@parametrize_with_checks(
    [build(name) for name in NAMES], expected_failed_checks=checks_that_do_not_apply
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", [name for name in NAMES if name != "LabelFrequency"])
def test_defaults_learn_from_raw_input(name):
    X, Y = make_multilabel_classification(400, 30, n_classes=4, length=150, random_state=1)
    model = build(name).fit(X[:300], Y[:300])
    assert roc_auc_score(Y[300:], model.predict_scores(X[300:])) > 0.8
    assert (model.predict(X[300:]) == Y[300:]).mean() > (Y[300:] == 0).mean()


def test_decision_function_is_scores_minus_thresholds(model, data):
    X, Y = data
    margin = model.fit(X, Y).predict_scores(X) - model.thresholds_
    np.testing.assert_array_equal(model.decision_function(X), margin)
    np.testing.assert_array_equal(model.predict(X), margin > 0)


def test_constant_labels_rank_last_and_first(model, data):
    X, Y = data
    Y = np.column_stack([np.zeros(len(Y), int), Y, np.ones(len(Y), int)])
    scores = model.fit(X, Y).predict_scores(100 * X)
    assert (scores[:, :1] < scores[:, 1:]).all()
    assert (scores[:, -1:] > scores[:, :-1]).all()
    assert (model.predict(X)[:, [0, -1]] == [0, 1]).all()


def test_only_constant_labels(model, data):
    X, _ = data
    Y = np.tile([0, 1], (len(X), 1))
    np.testing.assert_array_equal(model.fit(X, Y).predict(X), Y)


@pytest.mark.parametrize("n_labels", [1, 4])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix])
def test_empty_and_full_rows(model, data, n_labels, container):
    X, Y = data[0].copy(), data[1][:, :n_labels].copy()
    X[0], Y[1], Y[2] = 0, 0, 1
    scores = model.fit(container(X), Y).predict_scores(container(X))
    assert scores.shape == Y.shape
    assert np.isfinite(scores).all()
    # A row without features is scored alone as among others, whatever the container.
    for row in (X[:1], sparse.csr_matrix(X[:1])):
        np.testing.assert_allclose(model.predict_scores(row), scores[:1], atol=1e-5)


def test_three_rows(model):
    X, Y = np.array([[0.0, 1], [1, 0], [1, 1]]), np.array([[1, 0], [0, 1], [0, 0]])
    scores = model.fit(X, Y).predict_scores(X)
    assert np.isfinite(scores).all()
    np.testing.assert_allclose(model.predict_scores(X[::-1]), scores[::-1], atol=1e-5)


def test_label_codings_agree(model, data):
    X, Y = data
    expected = clone(model).fit(X, Y).predict(X)
    for coded in (2 * Y - 1, Y == 1, sparse.csr_array(Y), pd.DataFrame(Y)):
        np.testing.assert_array_equal(model.fit(X, coded).predict(X), expected)
        assert model.score(X, coded) == (expected == Y).all(axis=1).mean()


@pytest.mark.parametrize("n_labels", [1, 2])
def test_the_auc_scorer_has_the_right_sign(model, data, n_labels):
    X, Y = data[0], data[1][:, :n_labels]
    expected = roc_auc_score(Y, model.fit(X, Y).decision_function(X))
    assert get_scorer("roc_auc")(model, X, Y) == expected


@pytest.mark.parametrize(("value", "name"), [(2, "2.0"), (0.5, "0.5"), (np.nan, "NaN")])
def test_other_label_values_are_refused(model, data, value, name):
    X, Y = data[0], data[1].astype(float)
    Y[5, 2] = value
    with pytest.raises(ValueError, match=f"contains {name} in row 5, column 2"):
        model.fit(X, Y)


def test_input_is_not_changed(model, data):
    X, Y = data
    for given in (X.copy(), sparse.csr_array(X)):
        labels = Y.astype(np.int8)
        model.fit(given, labels).predict(given)
        np.testing.assert_array_equal(sparse.csr_array(given).toarray(), X)
        np.testing.assert_array_equal(labels, Y)


def test_labels_without_training_positives_on_medical(model, mirror):
    data = load_dataset("medical")
    X, Y = data.X, data.Y
    unseen = ~Y[:150].any(axis=0)
    assert unseen.sum() > 5
    scores = model.fit(X[:150], Y[:150]).predict_scores(X[150:])
    assert (scores[:, unseen].max(axis=1) < scores[:, ~unseen].min(axis=1)).all()
    assert roc_auc_score(Y[150:].ravel(), scores.ravel()) > 0.8
