"""Precision, recall and F1 of each label, and their means."""

from labelfold.metrics.averaging import Convention, mean_by_convention
from labelfold.metrics.bipartition.counts import Counts
from labelfold.typing import Floats, MatrixLike


def label_f1(Y: MatrixLike, predictions: MatrixLike) -> Floats:
    """One F1 per label; NaN for a label with no true and no predicted positive.

    Parameters
    ----------
    Y, predictions : array-like of shape (n_rows, n_labels)
    """
    return Counts.of(Y, predictions, axis=0).f1()


def macro_f1(
    Y: MatrixLike, predictions: MatrixLike, *, absent_labels: Convention = "skip"
) -> float:
    """The mean F1 of the labels. Higher is better.

    Parameters
    ----------
    Y, predictions : array-like of shape (n_rows, n_labels)
    absent_labels : {"skip", "count"}
        Whether a label with no true and no predicted positive is left out, or counts as 0.
    """
    values = Counts.of(Y, predictions, axis=0).f1()
    return mean_by_convention(values, absent_labels, "absent_labels")


def macro_precision(
    Y: MatrixLike, predictions: MatrixLike, *, absent_labels: Convention = "skip"
) -> float:
    """The mean precision of the labels. Higher is better.

    Parameters
    ----------
    Y, predictions : array-like of shape (n_rows, n_labels)
    absent_labels : {"skip", "count"}
        Whether a label with no true and no predicted positive is left out, or counts as 0.
    """
    values = Counts.of(Y, predictions, axis=0).precision()
    return mean_by_convention(values, absent_labels, "absent_labels")


def macro_recall(
    Y: MatrixLike, predictions: MatrixLike, *, absent_labels: Convention = "skip"
) -> float:
    """The mean recall of the labels. Higher is better.

    Parameters
    ----------
    Y, predictions : array-like of shape (n_rows, n_labels)
    absent_labels : {"skip", "count"}
        Whether a label with no true positive is left out, or counts as 0.
    """
    values = Counts.of(Y, predictions, axis=0).recall()
    return mean_by_convention(values, absent_labels, "absent_labels")
