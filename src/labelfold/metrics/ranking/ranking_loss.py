"""Ranking loss."""

from labelfold.metrics.averaging import Convention
from labelfold.metrics.inputs import labels_and_scores
from labelfold.metrics.ranking.ranks import rank_true_labels
from labelfold.metrics.ranking.rows import mean_over_rows
from labelfold.typing import MatrixLike


def ranking_loss(Y: MatrixLike, scores: MatrixLike, *, empty_rows: Convention = "skip") -> float:
    """The share of a row's (true, false) label pairs that are tied or in the wrong order.

    A row with every label has no pair to get wrong, and counts as 0. Lower is better.

    Parameters
    ----------
    Y, scores : array-like of shape (n_rows, n_labels)
    empty_rows : {"skip", "count"}
        Whether a row with no true label is left out, or counts as 0.
    """
    truth, scores = labels_and_scores(Y, scores)
    ranks = rank_true_labels(truth, scores, ties="ahead")
    return mean_over_rows(ranks.misordered_share(), truth, empty_rows, counted_as=0)
