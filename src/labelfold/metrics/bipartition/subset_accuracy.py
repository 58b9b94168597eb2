"""Subset accuracy."""

from labelfold.metrics.inputs import labels_and_predictions
from labelfold.typing import MatrixLike


def subset_accuracy(Y: MatrixLike, predictions: MatrixLike) -> float:
    """The share of rows whose whole label set is predicted exactly. Higher is better.

    Parameters
    ----------
    Y, predictions : array-like of shape (n_rows, n_labels)
    """
    truth, predicted = labels_and_predictions(Y, predictions)
    return float((truth == predicted).all(axis=1).mean())
