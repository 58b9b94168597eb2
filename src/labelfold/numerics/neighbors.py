"""Exact nearest neighbours with ties broken by row index, and the labels among them.

Because of that rule, the first k of K neighbours are the result of a search for k.
"""

import numpy as np
from scipy import sparse

from labelfold.numerics.compiled import kernel
from labelfold.numerics.products import multiply_into
from labelfold.numerics.scaling import as_dense, squared_lengths, stored_by_density
from labelfold.typing import Floats, Integers, Labels, Matrix

# Inner products are held for this many pairs of rows at a time.
BLOCK_PAIRS = 2**19
MIN_BLOCK_ROWS = 64
# Squared distances that differ by less than this share of the squared lengths are tied. It is
# well above rounding error, so neither the storage of X nor BLAS decides who is a neighbour.
TIE = 1e-12


class NeighborIndex:
    """Euclidean search among the rows of a float64 matrix, without an n x n array."""

    def __init__(self, X: Matrix) -> None:
        X = stored_by_density(X, dense_from=0.2)
        # Far from the origin, inner products lose the digits that tell neighbours apart.
        self._center = np.median(X, axis=0) if isinstance(X, np.ndarray) else None
        self._rows = self._stored(X)
        self._columns = self._rows.T if isinstance(X, np.ndarray) else sparse.csr_array(X.T)
        self._lengths = squared_lengths(self._rows)

    def search(self, X: Matrix, n_neighbors: int) -> Integers:
        """The nearest indexed rows to each row of ``X``, nearest first.

        At most all but one are returned, so that the count is that of ``search_own``.
        """
        return self._search(self._stored(X), n_neighbors, leave_out=False)

    def search_own(self, n_neighbors: int) -> Integers:
        """The nearest other rows to each indexed row."""
        return self._search(self._rows, n_neighbors, leave_out=True)

    def _stored(self, X: Matrix) -> Matrix:
        return sparse.csr_array(X) if self._center is None else as_dense(X) - self._center

    def _search(self, queries: Matrix, n_neighbors: int, leave_out: bool) -> Integers:
        n, lengths = len(self._lengths), squared_lengths(queries)
        if not np.isfinite(4 * lengths).all():
            raise ValueError("The features are too large to square. Set normalize='auto'.")
        found = np.empty((len(lengths), min(n_neighbors, n - 1)), dtype=np.int32)
        size = max(MIN_BLOCK_ROWS, BLOCK_PAIRS // n)
        buffer = np.empty((min(size, len(found)), n))
        for start in range(0, len(found), size):
            block = slice(start, start + size)
            products = buffer[: len(found[block])]
            multiply_into(queries[block], self._columns, products)
            first_own = start if leave_out else n
            _select_nearest(products, lengths[block], self._lengths, first_own, found[block])
        return found


@kernel
def _select_nearest(
    products: Floats, query_lengths: Floats, lengths: Floats, first_own: int, out: Integers
) -> None:
    """Insertion into a short sorted list. A later row must be clearly nearer to move ahead."""
    last = out.shape[1] - 1
    for query in range(len(out)):
        nearest, best = out[query], np.full(last + 1, np.inf)
        for row in range(len(lengths)):
            # The squared distance, less the query's own squared length.
            distance = lengths[row] - 2 * products[query, row]
            if distance >= best[last] or row == first_own + query:
                continue
            clearly = distance + TIE * (lengths[row] + query_lengths[query])
            place = last + 1
            while place > 0 and clearly < best[place - 1]:
                place -= 1
                if place < last:
                    best[place + 1], nearest[place + 1] = best[place], nearest[place]
            if place <= last:
                best[place], nearest[place] = distance, row


def count_labels(Y: Labels, neighbors: Integers) -> Integers:
    """For each row of ``neighbors`` and each label, how many of the neighbours have it."""
    counts = np.zeros((len(neighbors), Y.shape[1]), dtype=np.int32)
    _add_labels(Y, np.ascontiguousarray(neighbors), counts)
    return counts


@kernel
def _add_labels(Y: Labels, neighbors: Integers, counts: Integers) -> None:
    for row in range(len(counts)):
        for neighbor in neighbors[row]:
            for label in range(Y.shape[1]):
                counts[row, label] += Y[neighbor, label]
