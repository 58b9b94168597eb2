"""Taking candidates in turn, so that each adds most to those already taken."""

import numpy as np

from labelfold.numerics.overlap import chance_f1
from labelfold.numerics.phrase_discovery.candidates import Pool, set_kappa
from labelfold.typing import Booleans, Floats

# A candidate is the same subject as a label if it has this kappa with it.
SAME_KAPPA = 0.5
# Or with this share of its rows inside it, unless it is so small a part that its kappa is lower.
SAME_INSIDE, PART_KAPPA = 0.8, 0.3
# The same two limits on kappa, for a label that a person has already judged.
JUDGED_KAPPA, JUDGED_PART_KAPPA = 0.3, 0.1
# A label on this share of the rows leaves room for subjects of less than this part of its size.
BROAD_SHARE, DETAIL_RATIO = 0.2, 0.5
# What remains of the chances of a phrase's other readings once one is taken.
OTHER_READINGS = 0.3
OWN_CHANCE_POWER = 0.5
# The chances of all but this many candidates are negligible.
N_LIKELY = 1000


class Selection:
    """Greedy cover of the ranker's belief about what the missing labels look like.

    A candidate gains from its own chance of being a label, and from the chances of those that it
    could stand in for, as far as no earlier choice does.
    """

    def __init__(self, pool: Pool, merits: Floats) -> None:
        self._pool, self._shares = pool, pool.shares
        self._likely = np.argsort(-merits, kind="stable")[:N_LIKELY]
        f1 = self._f1(pool.agreement[:, self._likely], self._shares[self._likely])
        self._stands_in = np.square(f1 * (f1 > 0.1))
        self.chances = np.exp(merits).astype(np.float32)
        self._own = self.chances**OWN_CHANCE_POWER
        self._open = np.ones(len(merits), bool)

    def best(self) -> int | None:
        """The open candidate that gains most, if there is one."""
        gains = self._stands_in @ self.chances[self._likely] * self._own
        return int(np.where(self._open, gains, -1).argmax()) if self._open.any() else None

    def take(self, index: int) -> None:
        """Choose a candidate."""
        pool = self._pool
        self._cover(pool.agreement[:, [index]], self._shares[[index]], SAME_KAPPA, PART_KAPPA)
        siblings = pool.direction == pool.direction[index]
        self.chances[siblings] *= OTHER_READINGS
        self.close(siblings)

    def avoid(self, rows: Booleans) -> None:
        """Account for judged labels, given as rows by labels."""
        rows_as_numbers = rows.astype(np.float32)
        kappa = set_kappa(self._pool.scorers.members, rows_as_numbers)
        self._cover(kappa, rows_as_numbers.mean(axis=0), JUDGED_KAPPA, JUDGED_PART_KAPPA)

    def close(self, candidates: Booleans | int) -> None:
        """Rule some candidates out."""
        self._open[candidates] = False

    def _cover(self, kappa: Floats, shares: Floats, same: float, part: float) -> None:
        is_detail = (shares > BROAD_SHARE) & (self._shares[:, None] < DETAIL_RATIO * shares)
        f1 = self._f1(kappa, shares) * ~is_detail
        inside = f1 * (1 + shares / self._shares[:, None]) / 2
        self.chances *= np.square(1 - f1).prod(axis=1)
        is_covered = (kappa >= same) | ((inside >= SAME_INSIDE) & (kappa >= part))
        self._open &= ~is_covered.any(axis=1)

    def _f1(self, kappa: Floats, shares: Floats) -> Floats:
        """Candidates by sets that hold these shares of the rows: F1, but no less than by chance."""
        return kappa + (1 - kappa) * chance_f1(self._shares[:, None], shares)
