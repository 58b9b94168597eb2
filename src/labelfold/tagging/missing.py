"""Find known labels that rows probably lack."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import KFold

from labelfold.methods.ridge_relevance import RidgeRelevance
from labelfold.typing import Floats, Integers, Labels, Matrix

N_FOLDS = 5
# How far an estimate must rise from its label's overall share towards 1 to be listed.
_MIN_RISE = 0.25


class MissingLabels(NamedTuple):
    """Pairs of a row and a label, the most likely first."""

    rows: Integers
    labels: Integers
    scores: Floats


def find_missing_labels(
    X: Matrix, Y: Labels, seed: int, progress: Callable[[str], None]
) -> MissingLabels:
    """Rank the zeros of ``Y`` by out-of-fold estimate, over one plus the row's number of labels.

    A row that already has several labels is less likely to have lost one.
    """
    estimates = np.clip(out_of_fold_scores(X, Y, seed, progress), 0, 1)
    shares = Y.mean(axis=0)
    rows, labels = np.nonzero((Y == 0) & (estimates >= shares + _MIN_RISE * (1 - shares)))
    scores = estimates[rows, labels] / (1 + Y.sum(axis=1)[rows])
    order = np.argsort(-scores, kind="stable")
    return MissingLabels(rows[order], labels[order], scores[order])


def out_of_fold_scores(X: Matrix, Y: Labels, seed: int, progress: Callable[[str], None]) -> Floats:
    """Each row's scores from a ridge regression that was fitted without that row."""
    scores = np.zeros(Y.shape)
    if not Y.shape[1]:
        return scores
    folds = KFold(min(N_FOLDS, len(Y)), shuffle=True, random_state=seed)
    for number, (train, test) in enumerate(folds.split(Y), start=1):
        progress(f"Looking for missing tags, fold {number} of {folds.n_splits}")
        model = RidgeRelevance(threshold=0.5).fit(X[train], Y[train])
        scores[test] = model.predict_scores(X[test])
    return scores
