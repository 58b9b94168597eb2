"""A cut for scores that come without labels."""

import numpy as np

from labelfold.typing import Floats


def two_means_cuts(scores: Floats) -> Floats:
    """For each column, the cut into two groups with the least variance within them.

    A constant column is cut at its value, so that no row exceeds the cut.
    """
    return np.array([_two_means_cut(column) for column in scores.T])


def _two_means_cut(column: Floats) -> float:
    ordered = np.sort(column).astype(np.float64)
    if ordered[0] == ordered[-1]:
        return float(ordered[0])
    n_below = np.arange(1, len(ordered))
    between = np.cumsum(ordered - ordered.mean())[:-1] ** 2 / (n_below * n_below[::-1])
    best = np.argmax(between)
    return float(ordered[best : best + 2].mean())
