"""Average precision of each label's ranking of the rows, averaged over labels."""

import numpy as np

from labelfold.metrics.averaging import Convention, mean_by_convention
from labelfold.metrics.inputs import labels_and_scores
from labelfold.metrics.ranking.ranks import rank_true_labels
from labelfold.typing import MatrixLike


def mean_average_precision(
    Y: MatrixLike, scores: MatrixLike, *, absent_labels: Convention = "skip"
) -> float:
    """The share of positive rows among those scored at least as high as a positive row.

    It is averaged over the positives of a label, then over labels, and is not interpolated.
    Higher is better.

    Parameters
    ----------
    Y, scores : array-like of shape (n_rows, n_labels)
    absent_labels : {"skip", "count"}
        Whether a label with no positive is left out, or counts as 0.
    """
    truth, scores = labels_and_scores(Y, scores)
    ranks = rank_true_labels(truth.T, np.ascontiguousarray(scores.T), ties="ahead")
    values = ranks.row_means(ranks.true_ahead / (ranks.true_ahead + ranks.false_ahead))
    defined = np.where(ranks.n_true > 0, values, np.nan)
    return mean_by_convention(defined, absent_labels, "absent_labels")
