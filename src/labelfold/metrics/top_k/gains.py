"""What the top k labels of each row gain, and the most that any k labels could."""

from typing import NamedTuple

import numpy as np

from labelfold.metrics.inputs import check_count
from labelfold.metrics.ranking.ranks import rank_true_labels
from labelfold.typing import Booleans, Floats


class Gains(NamedTuple):
    """One value per row."""

    reached: Floats
    ideal: Floats


def top_gains(
    truth: Booleans, scores: Floats, k: int, *, discount: bool, weights: Floats | None = None
) -> Gains:
    """Sum the weights of the true labels in the top ``k``, if asked each over log2(1 + its rank).

    Tied labels stand in their worst order: the false ones, then the true ones by rising weight.
    """
    check_count(k, "k")
    ranks = rank_true_labels(truth, scores, ties="ahead")
    rows, columns = np.nonzero(truth)
    worth = np.ones(len(rows)) if weights is None else weights[columns]
    # From 0: the place of each true label among the true labels of its row.
    places = np.arange(len(rows)) - (np.cumsum(ranks.n_true) - ranks.n_true)[rows]

    def total(ordered: Floats, positions: np.ndarray) -> Floats:
        gains = ordered * (positions < k) / (np.log2(positions + 2) if discount else 1)
        return np.bincount(rows, weights=gains, minlength=len(truth)).astype(float)

    by_score = np.lexsort((worth, -scores[rows, columns], rows))
    by_worth = np.lexsort((-worth, rows))
    return Gains(total(worth[by_score], places + ranks.false_ahead), total(worth[by_worth], places))
