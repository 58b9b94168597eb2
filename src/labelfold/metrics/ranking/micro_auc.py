"""The area under the ROC curve of all cells."""

from labelfold.metrics.inputs import labels_and_scores
from labelfold.metrics.ranking.auc import row_auc
from labelfold.typing import MatrixLike


def micro_auc(Y: MatrixLike, scores: MatrixLike) -> float:
    """The share of all (true, false) pairs of cells that are in order, a tie counting as half.

    It is NaN if all cells are true, or none. Higher is better.

    Parameters
    ----------
    Y, scores : array-like of shape (n_rows, n_labels)
    """
    truth, scores = labels_and_scores(Y, scores)
    return float(row_auc(truth.reshape(1, -1), scores.reshape(1, -1))[0])
