"""The one way in which rows are divided: for outer splits, tuning and out-of-fold scores."""

import heapq
from typing import Literal, TypeAlias

import numpy as np
from scipy import sparse

from labelfold.errors import DataError
from labelfold.typing import Booleans, Integers, Labels, MatrixLike, Seed

Kind: TypeAlias = Literal["random", "kfold", "stratified"]
# Stratified folds are evened if their sizes differ by more than this share of their mean.
_SIZE_TOLERANCE = 0.1


def split_rows(
    Y: Labels,
    n_folds: int,
    seed: Seed,
    kind: Kind = "kfold",
    test_share: float = 0.2,
    *,
    groups: MatrixLike = None,
) -> list[tuple[Integers, Integers]]:
    """The training and the test rows of each fold. "random" gives one pair, by ``test_share``.

    Rows with the same value in ``groups`` stay together. No part is empty.
    """
    rng = np.random.default_rng(seed)
    group = np.arange(len(Y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(group)
    if len(sizes) < (n_parts := 2 if kind == "random" else n_folds):
        unit = "rows" if groups is None else "groups"
        raise DataError(f"{len(sizes)} {unit} cannot be divided into {n_parts} parts.")
    if kind == "random":
        folds, n_folds = np.where(_hold_out(sizes, test_share, rng), 0, -1), 1
    elif kind == "kfold":
        folds = _deal(sizes, n_folds, rng)
    else:
        membership = sparse.csr_array((np.ones(len(Y), np.int32), (group, np.arange(len(Y)))))
        positives = membership @ Y
        folds = _even(_stratify(positives, sizes, n_folds, rng), positives, sizes, n_folds)
    folds = folds[group]
    return [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(n_folds)]


def _hold_out(sizes: Integers, share: float, rng: np.random.Generator) -> Booleans:
    """Take groups in random order, each if it brings the part nearer to its share of the rows."""
    lacking = min(max(round(sizes.sum() * share), 1), sizes.sum() - 1)
    held = np.zeros(len(sizes), bool)
    for group in np.argsort(rng.permutation(len(sizes))):
        if sizes[group] < 2 * lacking:
            held[group] = True
            lacking -= sizes[group]
    if held.all() or not held.any():
        held[sizes.argmin()] ^= True
    return held


def _deal(sizes: Integers, n_folds: int, rng: np.random.Generator) -> Integers:
    """Each group's fold: in random order, each joins the smallest."""
    if sizes.max() == 1:
        return rng.permutation(len(sizes)) % n_folds
    folds = np.empty(len(sizes), int)
    filled = [(0, fold) for fold in range(n_folds)]
    # Large groups tend to go first, so that small ones can fill the gaps.
    for group in np.argsort(-sizes * rng.random(len(sizes))):
        size, folds[group] = filled[0]
        heapq.heapreplace(filled, (size + sizes[group], filled[0][1]))
    return folds


def _stratify(
    positives: Integers, sizes: Integers, n_folds: int, rng: np.random.Generator
) -> Integers:
    """Each group's fold, with every label spread evenly.

    This is iterative stratification (Sechidis, Tsoumakas and Vlahavas, 2011): the label with the
    fewest unplaced positives goes first, and each of its groups joins the fold with least of it.
    """
    folds = np.full(len(sizes), -1)
    filled = np.zeros(n_folds, dtype=int)
    placed = np.zeros((positives.shape[1], n_folds), dtype=int)
    unplaced = positives.sum(axis=0)

    def deal(groups: Integers, weights: Integers, counts: list[int]) -> None:
        order = rng.permutation(n_folds).tolist()
        shuffled = rng.permutation(groups)
        for group in shuffled[np.argsort(-weights[shuffled], kind="stable")]:
            fold = min(order, key=lambda candidate: (counts[candidate], filled[candidate]))
            folds[group] = fold
            counts[fold] += weights[group]
            filled[fold] += sizes[group]

    while unplaced.any():
        label = np.where(unplaced > 0, unplaced, sizes.sum() + 1).argmin()
        groups = np.flatnonzero((positives[:, label] > 0) & (folds < 0))
        deal(groups, positives[:, label], placed[label].tolist())
        for fold in range(n_folds):
            placed[:, fold] += positives[groups[folds[groups] == fold]].sum(axis=0)
        unplaced -= positives[groups].sum(axis=0)
    deal(np.flatnonzero(folds < 0), sizes, filled.tolist())
    return folds


def _even(folds: Integers, positives: Integers, sizes: Integers, n_folds: int) -> Integers:
    """Move groups from large folds to the smallest, those first that suit the labels' spread."""
    filled = np.bincount(folds, sizes, n_folds)
    if np.ptp(filled) <= _SIZE_TOLERANCE * filled.mean():
        return folds
    rarity = 1 / np.maximum(positives.sum(axis=0), 1)
    placed = np.array([positives[folds == fold].sum(axis=0) for fold in range(n_folds)])
    while True:
        target = filled.argmin()
        # Each such move lowers the sum of the squared sizes, so this ends.
        movable = np.flatnonzero(sizes < filled[folds] - filled[target])
        if not len(movable):
            return folds
        source = folds[movable[filled[folds[movable]].argmax()]]
        movable = movable[folds[movable] == source]
        moved = positives[movable]
        group = movable[((moved * (moved + placed[target] - placed[source])) @ rarity).argmin()]
        folds[group] = target
        filled[[source, target]] += [-sizes[group], sizes[group]]
        placed[[source, target]] += [-positives[group], positives[group]]
