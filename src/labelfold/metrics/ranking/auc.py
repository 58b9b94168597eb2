"""The area under the ROC curve of each row."""

import numpy as np

from labelfold.metrics.ranking.ranks import rank_true_labels
from labelfold.typing import Booleans, Floats


def row_auc(truth: Booleans, scores: Floats) -> Floats:
    """The share of (true, false) pairs in order, a tie as half. NaN for a row with one class."""
    worst = rank_true_labels(truth, scores, ties="ahead")
    best = rank_true_labels(truth, scores, ties="behind")
    auc = 1 - (worst.misordered_share() + best.misordered_share()) / 2
    return np.where((worst.n_true > 0) & (worst.n_false > 0), auc, np.nan)
