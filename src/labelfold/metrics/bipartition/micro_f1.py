"""F1 over all cells."""

import numpy as np

from labelfold.metrics.inputs import labels_and_predictions
from labelfold.typing import MatrixLike


def micro_f1(Y: MatrixLike, predictions: MatrixLike) -> float:
    """F1 with the counts of all labels pooled. Higher is better.

    It is NaN if there is no true and no predicted positive at all.

    Parameters
    ----------
    Y, predictions : array-like of shape (n_rows, n_labels)
    """
    truth, predicted = labels_and_predictions(Y, predictions)
    positives = np.count_nonzero(truth) + np.count_nonzero(predicted)
    return float(2 * np.count_nonzero(truth & predicted) / positives) if positives else np.nan
