"""Training conditions: damage done to the training rows on purpose."""

from typing import Literal, TypeAlias

import numpy as np

from labelfold.errors import DataError
from labelfold.typing import Integers, Labels

Condition: TypeAlias = Literal["none", "missing_labels", "wrong_labels", "rows"]


def damage(Y: Labels, condition: Condition, level: float, seed: int) -> tuple[Integers, Labels]:
    """The rows of ``Y`` that remain, and their labels.

    ``level`` is the share of the positives to remove, the number of wrong ones to add as a share of
    the positives, or the share of the rows to keep. Worse damage includes the lesser.
    """
    rng = np.random.default_rng(seed)
    if condition == "rows":
        rows = np.sort(rng.permutation(len(Y))[: max(round(level * len(Y)), 1)])
        return rows, Y[rows]
    damaged = Y.copy()
    if condition != "none":
        cells = np.flatnonzero((condition == "missing_labels") == Y)
        n_flips = round(level * np.count_nonzero(Y))
        if n_flips > len(cells):
            raise DataError(
                f"wrong_labels at {level:g} asks for {n_flips} wrong labels, but the training rows "
                f"lack only {len(cells)}."
            )
        damaged.flat[rng.permutation(cells)[:n_flips]] ^= True
    return np.arange(len(Y)), damaged
