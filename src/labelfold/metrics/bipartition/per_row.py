"""Example-based measures: each row's label set is scored, and the rows averaged."""

from labelfold.metrics.averaging import Convention, mean_by_convention
from labelfold.metrics.bipartition.counts import Counts
from labelfold.typing import MatrixLike


def example_f1(Y: MatrixLike, predictions: MatrixLike, *, empty_rows: Convention = "skip") -> float:
    """The mean F1 of the rows' label sets. Higher is better.

    Parameters
    ----------
    Y, predictions : array-like of shape (n_rows, n_labels)
    empty_rows : {"skip", "count"}
        Whether a row with no true and no predicted label is left out, or counts as 0.
    """
    values = Counts.of(Y, predictions, axis=1).f1()
    return mean_by_convention(values, empty_rows, "empty_rows")


def example_precision(
    Y: MatrixLike, predictions: MatrixLike, *, empty_rows: Convention = "skip"
) -> float:
    """The mean precision of the rows' label sets. Higher is better.

    Parameters
    ----------
    Y, predictions : array-like of shape (n_rows, n_labels)
    empty_rows : {"skip", "count"}
        Whether a row with no true and no predicted label is left out, or counts as 0.
    """
    values = Counts.of(Y, predictions, axis=1).precision()
    return mean_by_convention(values, empty_rows, "empty_rows")


def example_recall(
    Y: MatrixLike, predictions: MatrixLike, *, empty_rows: Convention = "skip"
) -> float:
    """The mean recall of the rows' label sets. Higher is better.

    Parameters
    ----------
    Y, predictions : array-like of shape (n_rows, n_labels)
    empty_rows : {"skip", "count"}
        Whether a row with no true label is left out, or counts as 0.
    """
    values = Counts.of(Y, predictions, axis=1).recall()
    return mean_by_convention(values, empty_rows, "empty_rows")


def example_jaccard(
    Y: MatrixLike, predictions: MatrixLike, *, empty_rows: Convention = "skip"
) -> float:
    """The mean Jaccard index of the rows' label sets. Higher is better.

    Parameters
    ----------
    Y, predictions : array-like of shape (n_rows, n_labels)
    empty_rows : {"skip", "count"}
        Whether a row with no true and no predicted label is left out, or counts as 0.
    """
    values = Counts.of(Y, predictions, axis=1).jaccard()
    return mean_by_convention(values, empty_rows, "empty_rows")
