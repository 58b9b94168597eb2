"""Confidence intervals for precision, recall and F1, from a fixed sample or a growing one."""

from math import log
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import betaincinv, betaln, xlog1py, xlogy

from labelfold.typing import Booleans, Floats, Integers, MatrixLike

# Any prior keeps the sequence valid. This one narrows it soonest where precisions are high.
_PRIOR = 2, 1
_TINY = 1e-12


class Interval(NamedTuple):
    """An estimate with its bounds. Without a single trial it is NaN, between 0 and 1."""

    value: float
    low: float
    high: float


class Scores(NamedTuple):
    """How well a label, or all labels together, were predicted. ``support`` rows have it."""

    support: int
    predicted: int
    precision: Interval
    recall: Interval
    f1: Interval


def label_scores(
    Y: MatrixLike, predicted: MatrixLike, groups: Integers | None = None, level: float = 0.95
) -> tuple[list[Scores], Scores]:
    """Each label's scores, and the micro average. Rows of one group are not independent."""
    Y, predicted = sparse.csr_array(Y, dtype=float), sparse.csr_array(predicted, dtype=float)
    hits, true, given = (sum_by_group(each, groups) for each in (Y * predicted, Y, predicted))
    (overall,) = _scores(pooled(hits), pooled(true), pooled(given), level)
    return _scores(hits, true, given, level), overall


def pooled(counts: sparse.csr_array) -> sparse.csr_array:
    """The sum of the columns, as one column."""
    return sparse.csr_array(counts.sum(axis=1)[:, None])


def sum_by_group(counts: sparse.csr_array, groups: Integers | None) -> sparse.csr_array:
    """The sums of the rows of each group."""
    if groups is None:
        return counts
    names, codes = np.unique(groups, return_inverse=True)
    entries = np.ones(len(codes)), (codes, np.arange(len(codes)))
    return sparse.csr_array(entries, shape=(len(names), len(codes))) @ counts


def proportions(hits: sparse.csr_array, trials: sparse.csr_array, level: float = 0.95) -> Floats:
    """Each column's share of hits with its bounds, of shape (n_columns, 3), from counts by group.

    It is the Clopper-Pearson interval for as many independent trials as would vary as much as the
    groups do (Korn and Graubard, 1998).
    """
    parts = trials, hits, trials * trials, hits * hits, hits * trials
    sums = GroupSums._make(each.sum(axis=0) for each in parts)
    share = np.where(sums.trials > 0, sums.hits / np.maximum(sums.trials, 1), np.nan)
    return np.column_stack([share, sums.low(level), sums.high(level)])


class GroupSums(NamedTuple):
    """Sums over groups of their trials t and hits h, and of t², h² and ht."""

    trials: Floats
    hits: Floats
    squared_trials: Floats
    squared_hits: Floats
    products: Floats

    @classmethod
    def above_steps(
        cls,
        hit: Booleans,
        heights: Integers,
        groups: Integers,
        columns: Integers,
        shape: tuple[int, int],
    ) -> Self:
        """For each column and step, the sums over its trials whose height is above the step."""
        order = np.lexsort((-heights, groups, columns))
        hit, heights, groups, columns = hit[order], heights[order], groups[order], columns[order]
        is_first = (np.diff(groups, prepend=-1) != 0) | (np.diff(columns, prepend=-1) != 0)
        places, earlier = np.arange(len(hit)), np.append(0, np.cumsum(hit))[:-1]
        first = np.maximum.accumulate(places * is_first)
        # What each trial adds, after the t trials and h hits of its group that are higher.
        t, h = places - first, earlier - earlier[first]
        added = np.ones(len(t)), hit, 2 * t + 1, hit * (2 * h + 1), h + hit * (t + 1)
        return cls._make(sums_above_steps(each, heights, columns, shape) for each in added)

    def low(self, level: float) -> Floats:
        """The lower bound that ``proportions`` describes."""
        a, b = self._effective()
        return np.where(a > 0, betaincinv(a, b + 1, (1 - level) / 2), 0)

    def high(self, level: float) -> Floats:
        """The upper one."""
        a, b = self._effective()
        return np.where(b > 0, betaincinv(a + 1, b, (1 + level) / 2), 1)

    def _effective(self) -> Floats:
        """The hits and misses among as many independent trials as would vary as much."""
        n, squares = self.trials, self.squared_trials
        share = self.hits / np.maximum(n, 1)
        observed = self.squared_hits - 2 * share * self.products + share**2 * squares
        # One more group that fails whole, since a sample without a miss shows no variance.
        design_effect = (observed + squares / np.maximum(n, 1)) / (n * share * (1 - share) + 1)
        return np.array([self.hits, n - self.hits]) / np.maximum(design_effect, 1)


def sums_above_steps(
    values: np.ndarray, heights: Integers, columns: Integers, shape: tuple[int, int]
) -> Floats:
    """Columns by steps: the sum of the values in a column whose height is above the step."""
    n_columns, n_heights = shape[0], shape[1] + 1
    cells = columns.astype(np.int64) * n_heights + heights
    by_height = np.bincount(cells, values, n_columns * n_heights).reshape(n_columns, n_heights)
    return by_height[:, :0:-1].cumsum(axis=1, dtype=float)[:, ::-1]


def anytime_interval(hits: int, trials: int, level: float = 0.95) -> Interval:
    """An interval that holds the true share after every trial at once, so one may stop at will.

    It holds each share p under which the outcomes are at least 1 - ``level`` times as likely as
    under a beta mixture of all shares. That ratio is a martingale (Robbins, 1970).
    """
    if not trials:
        return Interval(np.nan, 0.0, 1.0)
    share, misses = hits / trials, trials - hits
    least = betaln(hits + _PRIOR[0], misses + _PRIOR[1]) - betaln(*_PRIOR) + log(1 - level)

    def excess(p: float) -> float:
        return xlogy(hits, p) + xlog1py(misses, -p) - least

    low = brentq(excess, _TINY, share) if excess(_TINY) < 0 else 0.0
    high = brentq(excess, share, 1 - _TINY) if excess(1 - _TINY) < 0 else 1.0
    return Interval(share, low, high)


def anytime_recall(
    inside: tuple[int, int, int], outside: tuple[int, int, int], level: float = 0.95
) -> Interval:
    """Recall from growing samples of the predicted rows and of the others.

    Each is given as its positives, its size, and the number of rows that it was drawn from.
    """
    found, missed = (
        n_rows * np.array(anytime_interval(hits, trials, (1 + level) / 2))
        if n_rows
        else np.zeros(3)
        for hits, trials, n_rows in (inside, outside)
    )
    total = found + missed[[0, 2, 1]]
    return Interval(
        *np.divide(found, total, out=np.array([np.nan, 0, 1]), where=total > 0).tolist()
    )


def _scores(
    hits: sparse.csr_array, true: sparse.csr_array, predicted: sparse.csr_array, level: float
) -> list[Scores]:
    # F1 is a rising function of the Jaccard index, which is a share of hits.
    jaccard = proportions(hits, true + predicted - hits, level)
    shares = proportions(hits, predicted, level), proportions(hits, true, level)
    intervals = (map(Interval._make, a.tolist()) for a in (*shares, 2 * jaccard / (1 + jaccard)))
    counts = (each.sum(axis=0).astype(int).tolist() for each in (true, predicted))
    return list(map(Scores._make, zip(*counts, *intervals, strict=True)))
