"""Coverage, as a share of the labels."""

import numpy as np

from labelfold.metrics.averaging import Convention
from labelfold.metrics.inputs import labels_and_scores
from labelfold.metrics.ranking.rows import mean_over_rows
from labelfold.typing import MatrixLike


def coverage(Y: MatrixLike, scores: MatrixLike, *, empty_rows: Convention = "skip") -> float:
    """How far down the ranking the last true label is: (its rank - 1) / n_labels.

    Tied labels all take the worst of their ranks. Lower is better.

    Parameters
    ----------
    Y, scores : array-like of shape (n_rows, n_labels)
    empty_rows : {"skip", "count"}
        Whether a row with no true label is left out, or counts as -1 / n_labels.
    """
    truth, scores = labels_and_scores(Y, scores)
    n_labels = truth.shape[1]
    lowest_true = scores.min(axis=1, where=truth, initial=np.inf, keepdims=True)
    worst_rank = np.count_nonzero(scores >= lowest_true, axis=1)
    return mean_over_rows((worst_rank - 1) / n_labels, truth, empty_rows, counted_as=-1 / n_labels)
