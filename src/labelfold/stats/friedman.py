"""Friedman's test and its post-hoc critical differences (Demšar, JMLR 7, 2006)."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import stats

from labelfold.typing import Floats


@dataclass(frozen=True)
class Friedman:
    """The outcome of Friedman's test in the F_F form of Iman and Davenport.

    ``statistic`` is None when every block ranks the methods alike. F_F is then infinite, and
    ``p_value`` is the exact chance of such agreement.
    """

    statistic: float | None
    critical_value: float
    p_value: float
    rejected: bool


def friedman(average_ranks: Floats, n_blocks: int, alpha: float) -> Friedman:
    """Test whether the methods rank alike. No correction is made for tied ranks."""
    k = len(average_ranks)
    chi_squared = 12 * n_blocks / (k * (k + 1)) * np.sum((average_ranks - (k + 1) / 2) ** 2)
    greatest = n_blocks * (k - 1)
    null = stats.f(k - 1, (k - 1) * (n_blocks - 1))
    if math.isclose(chi_squared, greatest):
        statistic, p_value = None, math.exp((1 - n_blocks) * math.lgamma(k + 1))
    else:
        statistic = float((n_blocks - 1) * chi_squared / (greatest - chi_squared))
        p_value = float(null.sf(statistic))
    return Friedman(statistic, float(null.isf(alpha)), p_value, p_value < alpha)


@cache
def nemenyi_difference(n_methods: int, n_blocks: int, alpha: float) -> float:
    """The least significant difference in average rank, when all pairs are compared."""
    quantile = stats.studentized_range.isf(alpha, n_methods, np.inf) / math.sqrt(2)
    return float(quantile * _standard_error(n_methods, n_blocks))


def bonferroni_dunn_difference(n_methods: int, n_blocks: int, alpha: float) -> float:
    """The least significant difference in average rank, when all are compared with a control."""
    quantile = stats.norm.isf(alpha / (2 * (n_methods - 1)))
    return float(quantile * _standard_error(n_methods, n_blocks))


def rank_difference_p_value(difference: float, n_methods: int, n_blocks: int) -> float:
    """The two-sided p-value of one difference in average rank, before any correction."""
    return float(2 * stats.norm.sf(abs(difference) / _standard_error(n_methods, n_blocks)))


def _standard_error(n_methods: int, n_blocks: int) -> float:
    return math.sqrt(n_methods * (n_methods + 1) / (6 * n_blocks))
