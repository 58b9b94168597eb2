"""Tuned thresholds rest on held-out scores, in a method's own default as in a study."""

import numpy as np
import pytest
from sklearn.datasets import make_multilabel_classification
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsRegressor

from labelfold.methods import LabelFrequency, MultiLabelClassifier
from labelfold.metrics import hamming_loss
from labelfold.numerics.thresholds import tune_thresholds
from labelfold.selection.held_out import threshold_folds


class Voting(MultiLabelClassifier):
    """It scores the rows that it has seen, and their copies, without fault."""

    def __init__(self, threshold="global_f1"):
        self.threshold = threshold

    def _fit(self, X, Y):
        self.model_ = KNeighborsRegressor(20, weights="distance").fit(X, Y)

    def _predict_scores(self, X):
        return self.model_.predict(X)


@pytest.mark.parametrize("copies", [1, 3])
def test_a_default_threshold_is_tuned_on_unseen_rows_and_groups(copies):
    X, Y = make_multilabel_classification(600, 30, n_classes=15, random_state=0)
    rows = np.repeat(np.arange(300), copies)
    model = Voting().fit(X[rows], Y[rows], groups=rows)
    scores = model.predict_scores(X[300:])
    f1 = {cut: f1_score(Y[300:], scores > cut, average="micro") for cut in np.arange(1, 20) / 20}
    assert f1_score(Y[300:], model.predict(X[300:]), average="micro") > max(f1.values()) - 0.02
    assert f1[0.5] < max(f1.values()) - 0.1
    assert Voting("global_f1_in_sample").fit(X, Y).thresholds_ == pytest.approx(0.5)
    _, thresholds = next(Voting().predict_grid(X[rows], Y[rows], X, [{}], groups=rows))
    np.testing.assert_array_equal(thresholds, model.thresholds_)


def test_one_threshold_needs_no_more_folds_once_many_positives_are_held_out():
    Y = np.ones((900, 5), np.int8)
    assert [len(threshold_folds(rule, Y)) for rule in ("global_f1", "per_label_f1")] == [2, 3]


def test_a_rare_label_that_cannot_be_learnt_is_not_given_to_most_rows():
    scores = np.tile(np.linspace(1, 0, 100)[:, None], 2)
    Y = np.column_stack([np.arange(100) < 30, np.arange(100) == 90]).astype(np.int8)
    assert (scores > tune_thresholds("per_label_f1_in_sample", Y, scores))[:, 1].sum() == 91
    predicted = scores > tune_thresholds("per_label_f1", Y, scores)
    assert list(predicted.sum(axis=0)) == [30, 30]


def test_the_frequency_baseline_predicts_the_majority():
    X, Y = make_multilabel_classification(200, 3, n_classes=6, random_state=0)
    shares = Y.mean(axis=0)
    loss = hamming_loss(Y, LabelFrequency().fit(X, Y).predict(X))
    assert loss == pytest.approx(np.minimum(shares, 1 - shares).mean())
