"""Ways to divide rows into training and test parts."""

import numpy as np

from labelfold.errors import DataError
from labelfold.typing import Booleans, Integers, Labels


def random_test_rows(n_rows: int, test_share: float, seed: int) -> Booleans:
    """Mark a random share of the rows, leaving at least one on either side."""
    _check_enough_rows(n_rows, 2)
    n_test = min(max(round(n_rows * test_share), 1), n_rows - 1)
    return np.random.default_rng(seed).permutation(n_rows) < n_test


def random_folds(n_rows: int, n_folds: int, seed: int) -> Integers:
    """Each row's fold. Sizes differ by at most one."""
    _check_enough_rows(n_rows, n_folds)
    return np.random.default_rng(seed).permutation(n_rows) % n_folds


def stratified_folds(Y: Labels, n_folds: int, seed: int) -> Integers:
    """Each row's fold, with every label spread evenly.

    This is iterative stratification (Sechidis, Tsoumakas and Vlahavas, 2011): the label with the
    fewest unplaced rows goes first, and each of its rows joins the fold that has least of it.
    """
    _check_enough_rows(len(Y), n_folds)
    rng = np.random.default_rng(seed)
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


def _check_enough_rows(n_rows: int, n_parts: int) -> None:
    if n_rows < n_parts:
        raise DataError(f"{n_rows} rows cannot be divided into {n_parts} parts.")
