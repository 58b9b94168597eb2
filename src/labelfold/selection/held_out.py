"""The scores on which thresholds are tuned: each from a model that has not seen its row."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np

from labelfold.numerics.constant_labels import varying_labels
from labelfold.selection.splits import split_rows
from labelfold.typing import Floats, Integers, Labels

_N_FOLDS = 3
# These settle one threshold for all labels, so that further folds would only cost fits.
_ENOUGH_POSITIVES = 2000

Parts: TypeAlias = list[tuple[Integers, Integers]]


def threshold_folds(rule: str, Y: Labels, groups: Integers | None = None, seed: int = 0) -> Parts:
    """The rows to fit on and those to score, for each fold that the rule needs."""
    n_groups = 0 if groups is None else len(np.unique(groups))
    if n_groups < 2:
        groups, n_groups = None, len(Y)
    folds = split_rows(Y, min(_N_FOLDS, n_groups), seed, groups=groups) if n_groups > 1 else []
    if rule == "global_f1":
        positives = np.cumsum([Y[held].sum() for _, held in folds])
        return folds[: 1 + np.count_nonzero(positives < _ENOUGH_POSITIVES)]
    return folds


def of_learnt_labels(scores: Floats, Y_train: Labels) -> Floats:
    """NaN for the labels that a fold could not learn: they say nothing of the scores' scale."""
    return np.where(varying_labels(Y_train), scores, np.nan)


def gather_folds(Y: Labels, folds: Parts, outputs: Iterable[Floats]) -> Floats:
    """Each fold's scores of its held-out rows in one matrix, which is NaN elsewhere."""
    scores = np.full(Y.shape, np.nan)
    for (train, held), output in zip(folds, outputs, strict=True):
        scores[held] = of_learnt_labels(output, Y[train])
    return scores


def held_out_scores(
    rule: str, Y: Labels, groups: Integers | None, score: Callable[[Integers, Integers], Floats]
) -> Floats:
    """What ``score(train, held)`` says of the held-out rows of each fold that the rule needs."""
    folds = threshold_folds(rule, Y, groups)
    return gather_folds(Y, folds, (score(*fold) for fold in folds))
