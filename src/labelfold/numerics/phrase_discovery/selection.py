"""Taking candidates in turn, so that each adds most to those already taken."""

import numpy as np
from scipy import sparse
from scipy.special import softmax

from labelfold.numerics.phrase_discovery.candidates import Pool
from labelfold.typing import Booleans, Floats

# Two labels with this F1 are one subject.
SAME_SUBJECT_F1 = 0.5
# What remains of the other readings of a phrase that was taken.
OTHER_READINGS = 0.3


def coverage(pool: Pool) -> sparse.csr_array:
    """How well each candidate would stand in for each other: their F1, cubed."""
    near = sparse.csr_array(pool.agreement * (pool.agreement > 0.1))
    return near.power(3)


class Selection:
    """Greedy cover of the ranker's belief about what the missing labels look like.

    A candidate gains from its own chance of being a label, and from that of the candidates that
    it would stand in for and that no earlier choice does.
    """

    def __init__(self, pool: Pool, covers: sparse.csr_array, merits: Floats) -> None:
        self._pool, self._covers = pool, covers
        # Scaled so that the average candidate has 1.
        self._unexplained = softmax(merits) * len(merits)
        self._own = np.sqrt(self._unexplained)
        self._open = np.ones(len(merits), bool)

    def best(self) -> tuple[int, float] | None:
        """The best open candidate and the log of its gain, or None if there is none."""
        if not self._open.any():
            return None
        gains = self._covers @ self._unexplained * self._own
        index = int(np.where(self._open, gains, -1).argmax())
        return index, float(np.log(gains[index] + 1e-12))

    def take(self, index: int) -> None:
        """Choose a candidate."""
        self.cover(self._pool.agreement[index])
        siblings = self._pool.phrase == self._pool.phrase[index]
        self._unexplained[siblings] *= OTHER_READINGS
        self.close(siblings)

    def cover(self, f1: Floats) -> None:
        """Account for a label, given its F1 with every candidate."""
        self._unexplained *= 1 - np.minimum(f1, 1)
        self.close(f1 >= SAME_SUBJECT_F1)

    def close(self, candidates: Booleans | int) -> None:
        """Rule some candidates out."""
        self._open[candidates] = False
