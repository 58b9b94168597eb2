"""How a model's tags compare with the true ones of rows that it has not seen."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from labelfold.numerics.overlap import f1_of_counts
from labelfold.stats.intervals import Interval, Scores, label_scores, sum_by_group
from labelfold.tagging.audit.queues import Queue, spread
from labelfold.typing import Booleans, Integers

CURVE_THRESHOLDS = np.linspace(0.05, 0.99, 48)
# Fewer tags than this give too rough a precision to draw.
_MIN_ON_CURVE = 10
_N_RESAMPLES = 1000


class Point(NamedTuple):
    """``coverage`` is the share of the rows that get a tag."""

    coverage: float
    precision: float
    threshold: float | None = None


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Three matrices of rows by tags, and each row's group of near-duplicates.

    ``probabilities`` may leave out those below all ``CURVE_THRESHOLDS``, unless the tag is true
    or predicted.
    """

    truth: sparse.csr_array
    predicted: sparse.csr_array
    probabilities: sparse.csr_array
    is_set_aside: Booleans
    groups: Integers

    @cached_property
    def scores(self) -> tuple[list[Scores], Scores]:
        """Of each tag, and of all together."""
        return label_scores(self.truth, self.predicted, self.groups)

    def among(self, rows: Integers) -> Scores:
        """The scores of all tags together on some of the rows."""
        return label_scores(self.truth[rows], self.predicted[rows], self.groups[rows])[1]

    @property
    def point(self) -> Point:
        """Where the tags that were given stand beside the ``curve``."""
        return self._point(self.predicted)

    @cached_property
    def curve(self) -> list[Point]:
        """With one threshold for all tags, from low to high. Rows set aside stay without tags."""
        chances = sparse.csr_array(self.probabilities * ~self.is_set_aside[:, None])
        given = ((chances > threshold, threshold) for threshold in CURVE_THRESHOLDS.tolist())
        return [self._point(*each) for each in given if each[0].nnz >= _MIN_ON_CURVE]

    @cached_property
    def wrong(self) -> Queue:
        """Tags that were given and are not true, the surest first."""
        return self._mistakes(self.predicted > self.truth, offset=0)

    @cached_property
    def missed(self) -> Queue:
        """True tags that were not given, the least expected first."""
        return self._mistakes(self.truth > self.predicted, offset=1)

    def gain_over(self, other: "Evaluation") -> Interval:
        """The difference in micro F1 on the same rows, with a paired bootstrap's 95% interval."""
        parts = [
            matrix.sum(axis=1)
            for each in (self, other)
            for matrix in (each.truth * each.predicted, each.truth + each.predicted)
        ]
        counts = sum_by_group(sparse.csr_array(np.column_stack(parts)), self.groups).toarray()
        # Groups with the same counts are drawn as one kind, so the time hardly grows with the rows.
        kinds, sizes = np.unique(counts, axis=0, return_counts=True)
        drawn = np.random.default_rng(0).multinomial(len(counts), sizes / len(counts), _N_RESAMPLES)
        sums = (np.vstack([sizes, drawn]) @ kinds).T
        gains = f1_of_counts(*sums[:2]) - f1_of_counts(*sums[2:])
        return Interval(float(gains[0]), *np.quantile(gains[1:], [0.025, 0.975]).tolist())

    def _point(self, given: sparse.csr_array, threshold: float | None = None) -> Point:
        precision = (given * self.truth).sum() / max(given.sum(), 1)
        return Point(float(np.mean(given.sum(axis=1) > 0)), float(precision), threshold)

    def _mistakes(self, cells: sparse.csr_array, offset: int) -> Queue:
        """A tag without a model, and a row set aside, have no probability that could be wrong."""
        found = sparse.coo_array(self.probabilities * cells)
        kept = (found.data > 0) & ~self.is_set_aside[found.row]
        return spread(Queue(found.row[kept], found.col[kept], np.abs(offset - found.data[kept])))
