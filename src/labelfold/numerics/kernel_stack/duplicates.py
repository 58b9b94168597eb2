"""Identical rows, and the order of the groups.

The views see each distinct row once, and a new row that repeats one takes up its labels.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from labelfold.typing import Floats, Integers, Labels

_STRENGTHS = 2.0 ** np.arange(-2, 9)
_MAX_PAIRS = 500_000
_MAX_FAMILIAR_ROWS = 4000


class Distinct(NamedTuple):
    """The distinct rows, in an order in which each group is a run.

    Attributes
    ----------
    first : (n_distinct,)
        A training row for each.
    of_row : (n_rows,)
        The distinct row of each training row.
    bounds : (n_groups + 1,)
        Where the groups start and end.
    shared : (n_distinct,)
        Whether a row occurs in several of the given groups. It then forms a group of its own,
        since one common row could otherwise chain all groups into one.
    parts : (n_parts + 1,)
        Where groups were joined, the first rows are those of some joined groups, and these are the
        bounds of their former groups. Such a row is called familiar when only its part is left out.
    """

    first: Integers
    of_row: Integers
    bounds: Integers
    shared: np.ndarray
    parts: Integers

    @classmethod
    def find(cls, keys: Integers, groups: Integers | None) -> Self:
        """Merge the rows with equal ``keys``. Without ``groups``, each row is its own."""
        groups = np.arange(len(keys)) if groups is None else groups
        _, first, index = np.unique(keys, return_index=True, return_inverse=True)
        shared = np.bincount(index, weights=groups != groups[first][index]) > 0
        owners = np.where(shared, len(keys) + first, groups[first])
        order = np.lexsort((first, owners))
        bounds = _bounds(owners[order])
        return cls(first[order], np.argsort(order)[index], bounds, shared[order], bounds[:1])

    def groups(self) -> Integers:
        """The group of each distinct row."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    def joined(self, groups: Integers, rng: np.random.Generator) -> Self:
        """With these larger ``groups``, numbered from 0, each of which unites present ones."""
        (united,) = np.nonzero(np.bincount(groups[self.bounds[:-1]]) > 1)
        if not len(united):
            return self
        sizes, united = np.bincount(groups), rng.permutation(united)
        united = united[: 1 + np.searchsorted(np.cumsum(sizes[united]), _MAX_FAMILIAR_ROWS)]
        places = np.arange(len(sizes))
        places[united] = np.arange(-len(united), 0)
        order = np.argsort(places[groups], kind="stable")
        return type(self)(
            self.first[order],
            np.argsort(order)[self.of_row],
            _bounds(groups[order]),
            self.shared[order],
            _bounds(self.groups()[order[: sizes[united].sum()]]),
        )

    def counts(self) -> Integers:
        """How often each distinct row occurs."""
        return np.bincount(self.of_row)

    def label_sums(self, Y: Labels) -> sparse.csr_array:
        """How many copies of each distinct row have each label."""
        rows, labels = np.nonzero(Y)
        shape = len(self.first), Y.shape[1]
        return sparse.csr_array((np.ones(len(rows)), (self.of_row[rows], labels)), shape)


def _bounds(runs: Integers) -> Integers:
    return np.append(np.flatnonzero(np.diff(runs, prepend=-1)), len(runs))


@dataclass(frozen=True, eq=False)
class Repeats:
    """The labels of the training rows, by sorted key.

    A row with c copies in training, s of them with a label, has the probability
    (s + strength p) / (c + strength), where p is the model's.
    """

    keys: Integers
    counts: Integers
    sums: sparse.csr_array
    strength: float

    @classmethod
    def fit(
        cls, keys: Integers, distinct: Distinct, Y: Labels, left_out: Floats
    ) -> tuple[Self, Integers, Floats]:
        """Choose the strength under which each copy is best predicted from the others.

        Also returns some of the copies, and their probabilities given the others.
        """
        counts, sums = distinct.counts(), distinct.label_sums(Y)
        rows = np.flatnonzero(distinct.shared[distinct.of_row])
        rows = rows[:: 1 + len(rows) * Y.shape[1] // _MAX_PAIRS]
        index, own = distinct.of_row[rows], Y[rows]
        others, n_others = sums[index].toarray() - own, counts[index, None] - 1
        prior = np.clip(left_out[index], 1e-6, 1 - 1e-6)

        def given_others(strength: float) -> Floats:
            return (others + strength * prior) / (n_others + strength)

        def likelihood(strength: float) -> float:
            probabilities = given_others(strength)
            return (xlogy(own, probabilities) + xlogy(1 - own, 1 - probabilities)).sum()

        strength = float(max(_STRENGTHS, key=likelihood))
        order = np.argsort(keys[distinct.first])
        repeats = cls(keys[distinct.first][order], counts[order], sums[order], strength)
        return repeats, rows, given_others(strength)

    def update(self, keys: Integers, probabilities: Floats) -> None:
        """Change the probabilities of the rows whose keys occurred in training."""
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        rows = np.flatnonzero(self.keys[places] == keys)
        if not len(rows):
            return
        places = places[rows]
        total = self.sums[places].toarray() + self.strength * probabilities[rows]
        probabilities[rows] = total / (self.counts[places, None] + self.strength)
