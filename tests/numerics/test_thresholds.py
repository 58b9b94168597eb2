import numpy as np
import pytest
from sklearn.metrics import f1_score, precision_recall_curve

from labelfold.numerics.thresholds import best_f1_cut, check_threshold, tune_thresholds


@pytest.mark.parametrize("seed", range(10))
def test_cut_is_as_good_as_any(seed):
    rng = np.random.default_rng(seed)
    y = (rng.random(40) < 0.3).astype(np.int8)
    scores = (y + rng.normal(size=40)).round(1)
    best = max(f1_score(y, scores >= value) for value in scores)
    assert f1_score(y, scores > best_f1_cut(y, scores)) == pytest.approx(best)


def test_one_cut_or_one_per_label():
    Y = np.array([[1, 1], [0, 1], [0, 0]], dtype=np.int8)
    scores = np.array([[0.9, 0.4], [0.7, 0.3], [0.1, 0.1]])
    np.testing.assert_allclose(tune_thresholds("per_label_f1", Y, scores), [0.8, 0.2])
    np.testing.assert_allclose(tune_thresholds("global_f1", Y, scores), [0.2, 0.2])


@pytest.mark.parametrize("threshold", ["f1", None, np.nan])
def test_unknown_rule_is_refused(threshold):
    with pytest.raises(ValueError, match="threshold must be"):
        check_threshold(threshold)


@pytest.mark.parametrize("separation", [0, 1, 3, 10])
def test_the_cut_for_rare_positives_is_the_best_of_all(separation):
    rng = np.random.default_rng(0)
    y = rng.random(20_000) < 0.02
    scores = (rng.normal(size=len(y)) + separation * y).round(1)
    precision, recall, _ = precision_recall_curve(y, scores)
    best = (2 * precision * recall / np.maximum(precision + recall, 1e-12)).max()
    assert f1_score(y, scores > best_f1_cut(y, scores)) == pytest.approx(best)
