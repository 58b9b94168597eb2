"""One-error."""

from labelfold.metrics.averaging import Convention
from labelfold.metrics.inputs import labels_and_scores
from labelfold.metrics.ranking.rows import mean_over_rows
from labelfold.typing import MatrixLike


def one_error(Y: MatrixLike, scores: MatrixLike, *, empty_rows: Convention = "skip") -> float:
    """The share of rows whose top label is false.

    A tie at the top is an error if any of the tied labels is false. Lower is better.

    Parameters
    ----------
    Y, scores : array-like of shape (n_rows, n_labels)
    empty_rows : {"skip", "count"}
        Whether a row with no true label is left out, or counts as 1.
    """
    truth, scores = labels_and_scores(Y, scores)
    on_top = scores == scores.max(axis=1, keepdims=True)
    wrong = (on_top & ~truth).any(axis=1)
    return mean_over_rows(wrong.astype(float), truth, empty_rows, counted_as=1)
