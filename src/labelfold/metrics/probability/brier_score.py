"""The Brier score."""

import numpy as np

from labelfold.metrics.inputs import labels_and_probabilities
from labelfold.typing import MatrixLike


def brier_score(Y: MatrixLike, probabilities: MatrixLike) -> float:
    """The mean squared difference between probability and truth, over all cells. Lower is better.

    Parameters
    ----------
    Y, probabilities : array-like of shape (n_rows, n_labels)
    """
    truth, chances = labels_and_probabilities(Y, probabilities)
    return float(np.mean((chances - truth) ** 2))
