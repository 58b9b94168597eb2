"""Taking candidates in turn, so that each adds most to those already taken."""

import numpy as np
from scipy import sparse

from labelfold.numerics.overlap import f1_of_counts
from labelfold.numerics.phrase_discovery.candidates import Pool
from labelfold.typing import Booleans, Floats

# A candidate is the same subject as a label if it has this F1 with it, or this share inside it.
SAME_F1, SAME_INSIDE = 0.5, 0.8
# What remains of the chances of a phrase's other readings once one is taken.
OTHER_READINGS = 0.3
OWN_CHANCE_POWER = 0.75


class Selection:
    """Greedy cover of the ranker's belief about what the missing labels look like.

    A candidate gains from its own chance of being a label, and from the chances of those that it
    could stand in for, as far as no earlier choice does.
    """

    def __init__(self, pool: Pool, merits: Floats) -> None:
        self._pool = pool
        self._sizes = pool.scorers.members.sum(axis=1)
        self._stands_in = sparse.csr_array(pool.agreement * (pool.agreement > 0.1)).power(3)
        self._chances = np.exp(merits)
        self._own = self._chances**OWN_CHANCE_POWER
        self._open = np.ones(len(merits), bool)

    def best(self) -> int | None:
        """The open candidate that gains most, if there is one."""
        gains = self._stands_in @ self._chances * self._own
        return int(np.where(self._open, gains, -1).argmax()) if self._open.any() else None

    def take(self, index: int) -> None:
        """Choose a candidate."""
        self.cover(self._pool.scorers.members[[index]].toarray()[0] > 0)
        siblings = self._pool.phrase == self._pool.phrase[index]
        self._chances[siblings] *= OTHER_READINGS
        self.close(siblings)

    def cover(self, rows: Booleans) -> None:
        """Account for a label on these rows."""
        shared = self._pool.scorers.members @ rows.astype(np.float32)
        f1 = f1_of_counts(shared, self._sizes + rows.sum())
        self._chances *= np.square(1 - f1)
        self.close((f1 >= SAME_F1) | (shared >= SAME_INSIDE * self._sizes))

    def close(self, candidates: Booleans | int) -> None:
        """Rule some candidates out."""
        self._open[candidates] = False
