"""Scorers, calibration and raw text, inside scikit-learn's own tools."""

import pickle

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import Pipeline as SamplingPipeline
from imblearn.under_sampling import RandomUnderSampler
from scipy import sparse
from scipy.special import expit
from sklearn.datasets import make_multilabel_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import brier_score_loss, hamming_loss, make_scorer, roc_auc_score
from sklearn.metrics import label_ranking_average_precision_score as ranking_precision
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from labelfold.errors import ConfigError, DataError
from labelfold.features import Texts
from labelfold.methods import (
    Calibrated,
    MLkNN,
    MultiLabelClassifier,
    RidgeRelevance,
    predict_scores,
    scorer,
)
from tests.test_docs import run_examples

X, Y = make_multilabel_classification(200, 20, n_classes=6, allow_unlabeled=False, random_state=0)
TEXTS = [" ".join(f"word{j}" for j in np.flatnonzero(row > 3)) for row in X]


def ridge():
    return RidgeRelevance(threshold="per_label_f1")


@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: make_pipeline(FunctionTransformer(np.sqrt), "passthrough", model),
        lambda model: make_pipeline(FunctionTransformer(np.sqrt), make_pipeline(model)),
        lambda model: GridSearchCV(make_pipeline(FunctionTransformer(np.sqrt), model), {}, cv=2),
    ],
)
def test_scorers_rank_by_the_real_scores(wrap):
    model, expected = wrap(ridge()).fit(X, Y), ridge().fit(X**0.5, Y).predict_scores(X**0.5)
    np.testing.assert_allclose(predict_scores(model, X), expected)
    score = pickle.loads(pickle.dumps(scorer("average_precision")))(model, X, 2 * Y - 1)
    assert score == pytest.approx(ranking_precision(Y, expected))
    assert score != pytest.approx(ranking_precision(Y, model.decision_function(X)))
    assert scorer("hamming_loss")(model, X, Y) == pytest.approx(-hamming_loss(Y, model.predict(X)))


def test_a_search_takes_several_scorers():
    scoring = {name: scorer(name) for name in ("ranking_loss", "micro_f1")}
    search = GridSearchCV(ridge(), {"penalty": [1e9, 1]}, scoring=scoring, refit="ranking_loss")
    assert search.fit(X, Y).best_params_ == {"penalty": 1}


def test_scores_of_other_estimators():
    labels = np.column_stack([Y[:, 0], np.zeros(len(Y), int), np.ones(len(Y), int)])
    forest = RandomForestClassifier(3, random_state=0).fit(X, labels)
    expected = np.column_stack([forest.predict_proba(X)[0][:, 1], labels[:, 1:]])
    np.testing.assert_array_equal(predict_scores(forest, X), expected)
    margins = RidgeClassifier().fit(X, Y)
    np.testing.assert_array_equal(predict_scores(margins, X), margins.decision_function(X))
    binary = SamplingPipeline([("sample", RandomUnderSampler()), ("learn", LogisticRegression())])
    binary.fit(X, Y[:, 0])
    np.testing.assert_array_equal(predict_scores(binary, X), binary.predict_proba(X)[:, 1:])


@pytest.mark.parametrize(("name", "message"), [("micro_f", "micro_f1"), ("f_novel", "hidden")])
def test_unusable_metrics_are_refused(name, message):
    with pytest.raises(ConfigError, match=message):
        scorer(name)


@pytest.mark.parametrize("n_labels", [1, 2, 3])
def test_probabilities_reach_scikit_learn(n_labels):
    model, labels = Calibrated(random_state=0), Y[:, :n_labels]
    probabilities = cross_val_predict(model, X, labels, cv=KFold(2), method="predict_proba")
    expected = model.fit(X[100:], labels[100:]).predict_proba(X[:100])
    np.testing.assert_allclose(probabilities[:100], expected)
    from_proba = make_scorer(roc_auc_score, response_method="predict_proba")
    assert from_proba(model, X[:100], labels[:100]) == roc_auc_score(labels[:100], expected)


class FirstColumns(MultiLabelClassifier):
    def _fit(self, X, Y):
        self.count_ = Y.shape[1]

    def _predict_scores(self, X):
        return X[:, : self.count_]


def test_calibration_recovers_the_true_probabilities():
    random = np.random.default_rng(0)
    odds = random.normal(size=(4000, 3)) * 2
    truth = expit(odds * [1, 1, 1.5] + [0, -2, 1])
    labels = random.random(odds.shape) < truth
    # Scores on a scale of their own, which also know nothing of each label's slope and offset.
    found = Calibrated(FirstColumns()).fit(odds**3, labels).predict_proba(odds**3)
    assert abs(found - truth).mean() < 0.02
    for scores, probabilities in zip(odds.T, found.T, strict=True):
        assert (np.diff(probabilities[np.argsort(scores)]) > 0).all()


def test_groups_keep_copies_from_making_it_confident():
    random = np.random.default_rng(0)
    points, labels = random.random((2, 100, 4)), random.integers(2, size=(2, 100, 2))
    groups = np.arange(100).repeat(8)

    def brier(**fit_params):
        model = Calibrated(MLkNN(3), random_state=0)
        model.fit(points[0][groups], labels[0][groups], **fit_params)
        return brier_score_loss(labels[1].ravel(), model.predict_proba(points[1]).ravel())

    assert brier(groups=groups.astype(str)) < 0.27 < 0.4 < brier()


def test_constant_labels_have_probabilities_0_and_1():
    labels = np.column_stack([np.zeros(len(Y)), np.ones(len(Y)), Y])
    assert (Calibrated().fit(X, labels).predict_proba(X)[:, :2] == [0, 1]).all()


def on_words():
    return Calibrated(make_pipeline(CountVectorizer(), RidgeRelevance()), n_folds=2, random_state=0)


@pytest.mark.parametrize("container", [tuple, np.array, pd.Series, pd.DataFrame, Texts])
def test_texts_come_in_any_container(container):
    expected = on_words().fit(["", *TEXTS[1:]], Y).predict_proba(TEXTS)
    found = on_words().fit(container([None, *TEXTS[1:]]), Y).predict_proba(container(TEXTS))
    np.testing.assert_array_equal(found, expected)


def test_cross_validation_keeps_texts_with_their_vectors():
    seen = []
    keep = FunctionTransformer(lambda texts: seen.append(texts) or texts.vectors)
    texts = Texts([str(row) for row in range(len(X))], X)
    cross_val_score(make_pipeline(keep, ridge()), texts, Y, cv=KFold(2, shuffle=True))
    assert len(seen) == 4
    for part in seen:
        np.testing.assert_array_equal(part.vectors, X[list(map(int, part.strings))])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("one text", "single"),
        (X, "texts"),
        (X[:, 0], "texts"),
        ([], "no texts"),
        (Texts(TEXTS, X), "ready-made"),
    ],
)
def test_a_model_of_texts_refuses_other_input(given, message):
    with pytest.raises(ValueError, match=message):
        on_words().fit(TEXTS, Y).predict(given)


def test_a_model_of_numbers_names_the_way_for_text():
    with pytest.raises(ValueError, match="vectorizer"):
        ridge().fit(TEXTS, Y)


def test_label_names_come_from_a_dataframe():
    assert ridge().fit(X, pd.DataFrame(Y, columns=list("abcdef"))).label_names_ == list("abcdef")
    assert ridge().fit(X, pd.DataFrame(Y)).label_names_ is None


def test_a_label_matrix_beyond_memory_is_refused():
    features, labels = sparse.eye_array(10**6, 5), sparse.eye_array(10**6, 10**7, format="csr")
    with pytest.raises(DataError, match="most frequent labels"):
        ridge().fit(features, labels)


def test_the_manuals_examples_run():
    names = run_examples("docs/methods-sklearn.md")
    X, Y, best = names["X"], names["Y"], names["search"].best_estimator_
    np.testing.assert_array_equal(names["scores"], best[-1].predict_scores(best[0].transform(X)))
    assert np.mean((names["probabilities"] - Y) ** 2) < 0.8 * Y.var(axis=0).mean()
