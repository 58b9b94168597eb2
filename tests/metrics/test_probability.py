import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss

from labelfold.errors import DataError
from labelfold.metrics import brier_score, calibration_error


@pytest.mark.parametrize("n_bins", [1, 4, 10])
def test_equal_to_scikit_learn(n_bins):
    rng = np.random.default_rng(0)
    chances = rng.random((200, 5)) ** 2
    Y = rng.random(chances.shape) < 0.1 + chances / 2
    y, p = Y.ravel(), chances.ravel()
    assert brier_score(Y, chances) == pytest.approx(brier_score_loss(y, p))
    observed, claimed = calibration_curve(y, p, n_bins=n_bins)
    sizes, _ = np.histogram(p, n_bins, (0, 1))
    expected = np.average(abs(observed - claimed), weights=sizes)
    assert calibration_error(Y, chances, n_bins=n_bins) == pytest.approx(expected)


def test_a_probability_on_an_edge_goes_to_the_lower_bin():
    assert calibration_error([[1, 0]], [[0.3, 0.25]]) == pytest.approx(0.45 / 2)
    assert calibration_error([[1, 0]], [[1, 0]]) == 0


@pytest.mark.parametrize("metric", [brier_score, calibration_error])
@pytest.mark.parametrize("score", [-0.2, 1.5, np.nan])
def test_scores_are_not_taken_for_probabilities(metric, score):
    with pytest.raises(DataError, match="from 0 to 1"):
        metric([[1, 0]], [[score, 0.5]])
