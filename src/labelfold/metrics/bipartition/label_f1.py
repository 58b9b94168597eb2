"""F1 of each label."""

import numpy as np

from labelfold.metrics.inputs import labels_and_predictions
from labelfold.typing import Floats, MatrixLike


def label_f1(Y: MatrixLike, predictions: MatrixLike) -> Floats:
    """One F1 per label; NaN for a label with no true and no predicted positive.

    Parameters
    ----------
    Y, predictions : array-like of shape (n_rows, n_labels)
    """
    truth, predicted = labels_and_predictions(Y, predictions)
    hits = (truth & predicted).sum(axis=0)
    positives = truth.sum(axis=0) + predicted.sum(axis=0)
    return np.where(positives > 0, 2 * hits / np.maximum(positives, 1), np.nan)
