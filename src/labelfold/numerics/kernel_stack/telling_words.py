"""How precise a row's most telling word is for each label.

Ridge regression spreads a label over many words, and so underrates a word that settles it alone.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from labelfold.numerics.compiled import kernel
from labelfold.typing import Floats, Integers

# The precision of a word is (rows with it and the label) / (rows with it + _SMOOTHING).
_SMOOTHING = 3.0
# Lower precisions count as this, so that a model need keep only a few labels for each word.
FLOOR = 0.02


@dataclass(frozen=True, eq=False)
class TellingWords:
    """The precision of each word for each label, where it is above ``FLOOR``."""

    precision: sparse.csr_array

    def scores(self, X: sparse.csr_array) -> Floats:
        """For each row and label, the highest precision among the row's words."""
        table = self.precision
        best = np.full((X.shape[0], table.shape[1]), FLOOR, dtype=X.dtype)
        _best(X.indptr, X.indices, table.indptr, table.indices, table.data, best)
        return best


class WordCounts:
    """How often each word occurs in the training rows, alone and with each label."""

    def __init__(self, X: sparse.csr_array, Y: sparse.csr_array) -> None:
        self._present = sparse.csr_array((np.ones_like(X.data), X.indices, X.indptr), X.shape)
        self._Y = Y
        self._alone = self._present.sum(axis=0, dtype=np.float64)
        together = sparse.csr_array(self._present.T @ Y.astype(np.float64))
        precision = sparse.csr_array(together / (self._alone + _SMOOTHING)[:, None])
        precision.data[precision.data <= FLOOR] = 0
        precision.eliminate_zeros()
        self.view = TellingWords(precision.astype(X.dtype))
        # Each word's commonest labels first, so that a search can stop at the floor.
        words = np.repeat(np.arange(X.shape[1]), np.diff(together.indptr))
        order = np.lexsort((-together.data, words))
        self._together = together.indptr, together.indices[order], together.data[order]

    def left_out(self, bounds: Integers) -> Floats:
        """The scores of some consecutive groups, each from counts without it."""
        rows = slice(bounds[0], bounds[-1])
        X, Y = self._present[rows], self._Y[rows]
        best = np.full(Y.shape, FLOOR, dtype=X.dtype)
        # Each group's own counts, in a row for every word of the group.
        groups = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        keys = np.repeat(groups, np.diff(X.indptr)) * X.shape[1] + X.indices
        _, places, own_alone = np.unique(keys, return_inverse=True, return_counts=True)
        by_place = sparse.csr_array((X.data, places, X.indptr), (X.shape[0], len(own_alone)))
        own = sparse.csr_array(by_place.T @ Y)
        rest = self._alone[X.indices] - own_alone[places] + _SMOOTHING
        _best_without(
            (X.indptr, X.indices, places, rest),
            self._together,
            (own.indptr, own.indices, own.data),
            best,
        )
        return best


@kernel
def _best(
    starts: Integers,
    words: Integers,
    table_starts: Integers,
    labels: Integers,
    precision: Floats,
    best: Floats,
) -> None:
    for row in range(len(best)):
        for word in words[starts[row] : starts[row + 1]]:
            for at in range(table_starts[word], table_starts[word + 1]):
                best[row, labels[at]] = max(best[row, labels[at]], precision[at])


@kernel
def _best_without(
    rows: tuple[Integers, Integers, Integers, Floats],
    table: tuple[Integers, Integers, Floats],
    own: tuple[Integers, Integers, Floats],
    best: Floats,
) -> None:
    starts, words, places, rest = rows
    table_starts, labels, together = table
    own_starts, own_labels, own_together = own
    removed = np.zeros(best.shape[1])
    for row in range(len(best)):
        for entry in range(starts[row], starts[row + 1]):
            word, place, scale = words[entry], places[entry], 1 / rest[entry]
            for at in range(own_starts[place], own_starts[place + 1]):
                removed[own_labels[at]] = own_together[at]
            for at in range(table_starts[word], table_starts[word + 1]):
                if together[at] * scale <= FLOOR:
                    break
                label = np.uintp(labels[at])
                best[row, label] = max(best[row, label], (together[at] - removed[label]) * scale)
            for at in range(own_starts[place], own_starts[place + 1]):
                removed[own_labels[at]] = 0
