"""Expected calibration error."""

import numpy as np

from labelfold.metrics.inputs import check_count, labels_and_probabilities
from labelfold.typing import MatrixLike


def calibration_error(Y: MatrixLike, probabilities: MatrixLike, *, n_bins: int = 10) -> float:
    """How far probabilities are from the frequencies that they claim. Lower is better.

    All cells are pooled into bins by probability. The result is the gap between a bin's mean
    probability and its share of true cells, averaged with the bins' sizes as weights.

    Parameters
    ----------
    Y, probabilities : array-like of shape (n_rows, n_labels)
    n_bins : int
        The bins are equally wide. A probability on an edge goes to the lower bin.
    """
    check_count(n_bins, "n_bins")
    truth, chances = labels_and_probabilities(Y, probabilities)
    bins = np.searchsorted(np.arange(1, n_bins) / n_bins, chances.ravel())
    excess = np.bincount(bins, weights=(chances - truth).ravel())
    return float(np.abs(excess).sum() / truth.size)
