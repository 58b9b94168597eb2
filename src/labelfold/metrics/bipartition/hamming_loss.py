"""Hamming loss."""

import numpy as np

from labelfold.metrics.inputs import labels_and_predictions
from labelfold.typing import MatrixLike


def hamming_loss(Y: MatrixLike, predictions: MatrixLike) -> float:
    """The share of (row, label) cells that are predicted wrongly. Lower is better.

    Parameters
    ----------
    Y, predictions : array-like of shape (n_rows, n_labels)
    """
    truth, predicted = labels_and_predictions(Y, predictions)
    return float(np.count_nonzero(truth != predicted) / truth.size)
