"""Precision, recall and F1 over all cells."""

from labelfold.metrics.bipartition.counts import Counts
from labelfold.typing import MatrixLike


def micro_f1(Y: MatrixLike, predictions: MatrixLike) -> float:
    """F1 with the counts of all labels pooled. Higher is better.

    It is NaN if there is no true and no predicted positive at all.

    Parameters
    ----------
    Y, predictions : array-like of shape (n_rows, n_labels)
    """
    return float(Counts.of(Y, predictions, axis=None).f1())


def micro_precision(Y: MatrixLike, predictions: MatrixLike) -> float:
    """Precision with the counts of all labels pooled. Higher is better.

    It is NaN if there is no true and no predicted positive at all.

    Parameters
    ----------
    Y, predictions : array-like of shape (n_rows, n_labels)
    """
    return float(Counts.of(Y, predictions, axis=None).precision())


def micro_recall(Y: MatrixLike, predictions: MatrixLike) -> float:
    """Recall with the counts of all labels pooled. Higher is better.

    It is NaN if there is no true positive at all.

    Parameters
    ----------
    Y, predictions : array-like of shape (n_rows, n_labels)
    """
    return float(Counts.of(Y, predictions, axis=None).recall())
