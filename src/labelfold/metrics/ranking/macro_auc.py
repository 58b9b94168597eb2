"""The area under the ROC curve, averaged over labels."""

import numpy as np

from labelfold.metrics.averaging import mean_where_defined
from labelfold.metrics.inputs import labels_and_scores
from labelfold.metrics.ranking.auc import row_auc
from labelfold.typing import MatrixLike


def macro_auc(Y: MatrixLike, scores: MatrixLike) -> float:
    """The share of a label's (positive, negative) row pairs that are in order, a tie as half.

    A label with one class in ``Y`` is left out. Higher is better.

    Parameters
    ----------
    Y, scores : array-like of shape (n_rows, n_labels)
    """
    truth, scores = labels_and_scores(Y, scores)
    return mean_where_defined(row_auc(truth.T, np.ascontiguousarray(scores.T)))
