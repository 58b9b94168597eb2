"""Label-ranking average precision."""

from labelfold.metrics.averaging import Convention
from labelfold.metrics.inputs import labels_and_scores
from labelfold.metrics.ranking.ranks import rank_true_labels
from labelfold.metrics.ranking.rows import mean_over_rows
from labelfold.typing import MatrixLike


def average_precision(
    Y: MatrixLike, scores: MatrixLike, *, empty_rows: Convention = "skip"
) -> float:
    """The share of true labels among those scored at least as high as a true label.

    It is averaged over the true labels of a row, then over rows. Higher is better.

    Parameters
    ----------
    Y, scores : array-like of shape (n_rows, n_labels)
    empty_rows : {"skip", "count"}
        Whether a row with no true label is left out, or counts as 0.
    """
    truth, scores = labels_and_scores(Y, scores)
    ranks = rank_true_labels(truth, scores, ties="ahead")
    precision = ranks.true_ahead / (ranks.true_ahead + ranks.false_ahead)
    return mean_over_rows(ranks.row_means(precision), truth, empty_rows, counted_as=0)
