"""The area under the ROC curve, averaged over rows."""

from labelfold.metrics.averaging import Convention
from labelfold.metrics.inputs import labels_and_scores
from labelfold.metrics.ranking.auc import row_auc
from labelfold.metrics.ranking.rows import mean_over_rows
from labelfold.typing import MatrixLike


def instance_auc(Y: MatrixLike, scores: MatrixLike, *, empty_rows: Convention = "skip") -> float:
    """The share of a row's (true, false) label pairs that are in order, a tie counting as half.

    A row with every label has no such pair and is left out. Higher is better.

    Parameters
    ----------
    Y, scores : array-like of shape (n_rows, n_labels)
    empty_rows : {"skip", "count"}
        Whether a row with no true label is left out, or counts as 0.
    """
    truth, scores = labels_and_scores(Y, scores)
    return mean_over_rows(row_auc(truth, scores), truth, empty_rows, counted_as=0)
