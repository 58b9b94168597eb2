"""What ML-kNN and KRAM share: the training rows, and label counts among their neighbours."""

from labelfold.numerics.neighbors import NeighborIndex, count_labels
from labelfold.numerics.scaling import Normalize, Scaling
from labelfold.typing import Integers, Labels, Matrix


class Neighborhood:
    """A training set, searched once for up to ``n_neighbors`` neighbours per row.

    Attributes
    ----------
    scale : Scaling
        Maps raw rows to the space in which distances are taken.
    size : int
        ``n_neighbors``, or the number of other rows if that is smaller.
    """

    def __init__(self, X: Matrix, Y: Labels, n_neighbors: int, normalize: Normalize) -> None:
        self.scale, self._Y = Scaling.fit(X, normalize), Y
        # A copy, as the caller is free to change X after the fit.
        self._index = NeighborIndex(self.scale(X).copy())
        self._own = self._index.search_own(n_neighbors)
        self.size = self._own.shape[1]

    def search(self, X: Matrix) -> Integers:
        """The neighbours of new, raw rows."""
        return self._index.search(self.scale(X), self.size)

    def counts(self, neighbors: Integers, k: int) -> Integers:
        """How many of each row's first ``k`` neighbours have each label."""
        return count_labels(self._Y, neighbors[:, :k])

    def own_counts(self, k: int) -> Integers:
        """The same for the training rows, none of which is its own neighbour."""
        return self.counts(self._own, k)
