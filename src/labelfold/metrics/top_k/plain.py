"""Precision, recall and nDCG at k."""

import numpy as np

from labelfold.metrics.averaging import Convention
from labelfold.metrics.inputs import labels_and_scores
from labelfold.metrics.ranking.rows import mean_over_rows
from labelfold.metrics.top_k.gains import top_gains
from labelfold.typing import MatrixLike


def precision_at_k(
    Y: MatrixLike, scores: MatrixLike, k: int, *, empty_rows: Convention = "skip"
) -> float:
    """The number of true labels in a row's top ``k``, divided by ``k``.

    Among tied labels the false ones come first. Higher is better.

    Parameters
    ----------
    Y, scores : array-like of shape (n_rows, n_labels)
    k : int
    empty_rows : {"skip", "count"}
        Whether a row with no true label is left out, or counts as 0.
    """
    truth, scores = labels_and_scores(Y, scores)
    hits = top_gains(truth, scores, k, discount=False).reached
    return mean_over_rows(hits / k, truth, empty_rows, counted_as=0)


def recall_at_k(
    Y: MatrixLike, scores: MatrixLike, k: int, *, empty_rows: Convention = "skip"
) -> float:
    """The share of a row's true labels that are in its top ``k``.

    Among tied labels the false ones come first. Higher is better.

    Parameters
    ----------
    Y, scores : array-like of shape (n_rows, n_labels)
    k : int
    empty_rows : {"skip", "count"}
        Whether a row with no true label is left out, or counts as 0.
    """
    truth, scores = labels_and_scores(Y, scores)
    hits = top_gains(truth, scores, k, discount=False).reached
    return mean_over_rows(hits / np.maximum(truth.sum(axis=1), 1), truth, empty_rows, counted_as=0)


def ndcg_at_k(
    Y: MatrixLike, scores: MatrixLike, k: int, *, empty_rows: Convention = "skip"
) -> float:
    """The sum of 1 / log2(1 + rank) over the true labels in the top ``k``, over the best such sum.

    Among tied labels the false ones come first. Higher is better.

    Parameters
    ----------
    Y, scores : array-like of shape (n_rows, n_labels)
    k : int
    empty_rows : {"skip", "count"}
        Whether a row with no true label is left out, or counts as 0.
    """
    truth, scores = labels_and_scores(Y, scores)
    reached, ideal = top_gains(truth, scores, k, discount=True)
    return mean_over_rows(reached / np.maximum(ideal, 1), truth, empty_rows, counted_as=0)
