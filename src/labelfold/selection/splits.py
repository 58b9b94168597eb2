"""The one way in which rows are divided: for outer splits, tuning and out-of-fold scores."""

from typing import Literal, TypeAlias

import numpy as np

from labelfold.errors import DataError
from labelfold.typing import Integers, Labels

Kind: TypeAlias = Literal["random", "kfold", "stratified"]


def split_rows(
    Y: Labels,
    n_folds: int,
    seed: int | np.random.RandomState,
    kind: Kind = "kfold",
    test_share: float = 0.2,
) -> list[tuple[Integers, Integers]]:
    """The training and the test rows of each fold. "random" gives one pair, by ``test_share``."""
    rng = np.random.default_rng(seed)
    if len(Y) < (n_parts := 2 if kind == "random" else n_folds):
        raise DataError(f"{len(Y)} rows cannot be divided into {n_parts} parts.")
    if kind == "random":
        n_test = min(max(round(len(Y) * test_share), 1), len(Y) - 1)
        folds, n_folds = rng.permutation(len(Y)) >= n_test, 1
    else:
        folds = rng.permutation(len(Y)) % n_folds if kind == "kfold" else _stratify(Y, n_folds, rng)
    return [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(n_folds)]


def _stratify(Y: Labels, n_folds: int, rng: np.random.Generator) -> Integers:
    """Each row's fold, with every label spread evenly.

    This is iterative stratification (Sechidis, Tsoumakas and Vlahavas, 2011): the label with the
    fewest unplaced rows goes first, and each of its rows joins the fold that has least of it.
    """
    folds = np.full(len(Y), -1)
    sizes = np.zeros(n_folds, dtype=int)
    placed = np.zeros((Y.shape[1], n_folds), dtype=int)
    unplaced = Y.sum(axis=0)

    def deal(rows: Integers, counts: list[int]) -> None:
        order = rng.permutation(n_folds).tolist()
        for row in rng.permutation(rows):
            fold = min(order, key=lambda candidate: (counts[candidate], sizes[candidate]))
            folds[row] = fold
            counts[fold] += 1
            sizes[fold] += 1

    while unplaced.any():
        label = np.where(unplaced > 0, unplaced, len(Y) + 1).argmin()
        rows = np.flatnonzero((Y[:, label] == 1) & (folds < 0))
        deal(rows, placed[label].tolist())
        for fold in range(n_folds):
            placed[:, fold] += Y[rows[folds[rows] == fold]].sum(axis=0)
        unplaced -= Y[rows].sum(axis=0)
    deal(np.flatnonzero(folds < 0), sizes.tolist())
    return folds
