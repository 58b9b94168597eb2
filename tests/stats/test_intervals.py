from functools import cache

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support

from labelfold.stats.intervals import GroupSums, anytime_interval, anytime_recall, label_scores


def test_scores_equal_scikit_learns_and_intervals_scipys():
    Y, predicted = np.random.default_rng(0).random((2, 200, 4)) < [0.5, 0.2, 0.1, 0.9]
    each, overall = label_scores(Y, predicted)
    expected = precision_recall_fscore_support(Y, predicted)
    found = [(s.precision.value, s.recall.value, s.f1.value, s.support) for s in each]
    np.testing.assert_allclose(found, np.transpose(expected))
    micro = precision_recall_fscore_support(Y, predicted, average="micro")[:3]
    np.testing.assert_allclose([interval.value for interval in overall[2:]], micro)
    for scores, hits in zip(each, (Y & predicted).sum(axis=0), strict=True):
        exact = binomtest(hits, scores.predicted).proportion_ci()
        np.testing.assert_allclose(scores.precision[1:], exact)


def test_a_label_that_is_never_predicted_has_no_precision():
    (scores,), _ = label_scores([[1], [0]], [[0], [0]])
    np.testing.assert_equal(tuple(scores.precision), (np.nan, 0, 1))
    assert scores.recall.value == scores.f1.value == 0


@pytest.mark.parametrize("copies", [1, 8])
@pytest.mark.parametrize("right", [0.6, 0.97])
def test_intervals_hold_the_truth_though_rows_repeat(copies, right):
    rng = np.random.default_rng(0)
    Y = rng.random((80, 1000)) < 0.5
    predicted = Y ^ (rng.random(Y.shape) > right)
    groups = np.arange(80).repeat(copies)
    each, _ = label_scores(Y[groups], predicted[groups], groups)
    _, low, high = np.array([scores[2:] for scores in each]).T
    assert ((low <= right) & (right <= high)).mean(axis=1).min() >= 0.95
    assert (high - low).mean() < 0.35


interval_of = cache(anytime_interval)


@pytest.mark.parametrize("truth", [0.1, 0.42, 0.7, 0.79, 0.9, 0.98])
def test_no_way_of_stopping_flatters(truth):
    """A person who stops whenever the interval misses the truth is the worst there can be."""
    hits = (np.random.default_rng(0).random((1000, 150)) < truth).cumsum(axis=1).tolist()
    runs = np.array([[interval_of(h, n) for n, h in enumerate(run, start=1)] for run in hits])
    holds = (runs[..., 1] <= truth) & (truth <= runs[..., 2])
    assert holds.all(axis=1).mean() >= 0.95
    assert np.median(runs[:, -1, 2] - runs[:, -1, 1]) < 0.28


def test_recall_from_two_samples():
    recall = anytime_recall((90, 100, 200), (30, 300, 1800))
    assert recall.value == pytest.approx(180 / (180 + 180))
    fewest = 200 * anytime_interval(90, 100, 0.975).low
    most_missed = 1800 * anytime_interval(30, 300, 0.975).high
    assert recall.low == pytest.approx(fewest / (fewest + most_missed))
    assert anytime_recall((9, 10, 50), (0, 0, 0)) == (1, 1, 1)
    assert anytime_recall((9, 10, 50), (0, 0, 500)).high == 1


def test_bounds_for_all_steps_at_once_equal_those_of_each_step():
    rng = np.random.default_rng(0)
    Y, heights = rng.random((300, 4)) < 0.6, rng.integers(6, size=(300, 4)) * [1, 1, 1, 0]
    groups, (rows, columns) = rng.integers(40, size=300), np.nonzero(heights)
    pairs = Y[rows, columns], heights[rows, columns], groups[rows], columns
    expected = [
        [scores.precision.low for scores in label_scores(Y, heights > step, groups, 0.9)[0]]
        for step in range(5)
    ]
    np.testing.assert_allclose(GroupSums.above_steps(*pairs, (4, 5)).low(0.9).T, expected)
