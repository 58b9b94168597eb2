"""Where the true labels of each row stand in its ranking.

Only the true labels, usually a few per row, need a rank. Sorting the scores and bisecting for
those is several times faster than ranking every label, as NumPy vectorises ``sort``.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from labelfold.typing import Booleans, Floats, Integers


@dataclass(frozen=True)
class TrueLabelRanks:
    """One entry per true label, ordered by row and then from the top of the ranking.

    Attributes
    ----------
    rows : ndarray
        The row of each entry.
    true_ahead, false_ahead : ndarray
        How many true labels, and how many false ones, of that row are ahead of it.
    n_true, n_false : ndarray of shape (n_rows,)
    """

    rows: Integers
    true_ahead: Integers
    false_ahead: Integers
    n_true: Integers
    n_false: Integers

    def row_means(self, values: np.ndarray) -> Floats:
        """Average one value per entry within each row. A row with no true label gets 0."""
        sums = np.bincount(self.rows, weights=values, minlength=len(self.n_true))
        return sums / np.maximum(self.n_true, 1)

    def misordered_share(self) -> Floats:
        """Per row, the share of (true, false) pairs with the false label ahead; 0 without pairs."""
        return self.row_means(self.false_ahead) / np.maximum(self.n_false, 1)


def rank_true_labels(
    truth: Booleans, scores: Floats, *, ties: Literal["ahead", "behind"]
) -> TrueLabelRanks:
    """Rank each true label in its row, with equal scores (its own too) ahead of it or behind."""
    n_rows, n_labels = truth.shape
    rows, columns = np.divmod(np.flatnonzero(truth), n_labels)
    behind = _bisect_rows(np.sort(scores, axis=1), rows, scores[rows, columns], ties)
    n_true = np.bincount(rows, minlength=n_rows)

    # True labels of a row tie exactly when their ranks do, so one sort of integers orders them.
    row_keys = rows * (n_labels + 1)
    keys = np.sort(row_keys + n_labels - behind)
    row_starts = np.cumsum(n_true) - n_true
    positions = np.searchsorted(keys, keys, side="right" if ties == "ahead" else "left")
    true_ahead = positions - row_starts[rows]
    return TrueLabelRanks(rows, true_ahead, keys - row_keys - true_ahead, n_true, n_labels - n_true)


def _bisect_rows(ascending: Floats, rows: Integers, values: Floats, ties: str) -> Integers:
    """How many scores of its row are behind each value, by one binary search for all at once."""
    is_behind = np.less if ties == "ahead" else np.less_equal
    flat, width = ascending.ravel(), ascending.shape[1]
    starts = rows * width
    low = starts.copy()
    while width > 1:
        half = width // 2
        low += half * is_behind(flat.take(low + half), values)
        width -= half
    return low - starts + is_behind(flat.take(low), values)
