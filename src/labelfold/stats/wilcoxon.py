"""Wilcoxon's signed-rank test and Holm's correction."""

import numpy as np
from scipy import stats

from labelfold.stats.ranks import DECIMALS
from labelfold.typing import Floats


def signed_rank(differences: Floats) -> tuple[float, float]:
    """The signed sum of ranks and its exact two-sided p-value. Zero differences are dropped.

    With tied ranks SciPy approximates, or tries every sign pattern. Building the distribution
    one rank at a time is exact at any size, and quick enough for thousands of pairs.
    """
    differences = np.round(differences, DECIMALS)
    differences = differences[differences != 0]
    doubled_ranks = np.rint(2 * stats.rankdata(np.abs(differences))).astype(int)
    chance_of_sum = np.zeros(doubled_ranks.sum() + 1)
    chance_of_sum[0] = 1
    for rank in doubled_ranks:
        chance_of_sum = (chance_of_sum + np.roll(chance_of_sum, rank)) / 2
    positive, negative = doubled_ranks[differences > 0].sum(), doubled_ranks[differences < 0].sum()
    p_value = 2 * chance_of_sum[: min(positive, negative) + 1].sum()
    return float(positive - negative) / 2, min(1.0, float(p_value))


def holm(p_values: Floats) -> Floats:
    """P-values adjusted by Holm's step-down procedure, in their given order."""
    order = np.argsort(p_values)
    scaled = p_values[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted
