"""A cut for scores that come without labels."""

import numpy as np

from labelfold.numerics.compiled import kernel
from labelfold.typing import Floats

MAX_STEPS = 30


def two_means_cuts(scores: Floats) -> Floats:
    """For each column, a cut that lies halfway between the mean scores on its two sides.

    Lloyd's steps start high, since a label covers the smaller side. No score of a constant column
    exceeds its cut.
    """
    return _cut_rows(np.ascontiguousarray(scores.T, dtype=np.float64))


@kernel
def _cut_rows(rows: Floats) -> Floats:
    cuts = np.empty(len(rows))
    for index, row in enumerate(rows):
        total, n_before = row.sum(), 0
        cut = highest = row.max()
        trial = (highest + total / len(row)) / 2
        for _ in range(MAX_STEPS):
            n_above, above = 0, 0.0
            for at in range(len(row)):
                n_above += row[at] > trial
                above += row[at] * (row[at] > trial)
            if n_above in (0, n_before, len(row)):
                break
            cut = trial = (above / n_above + (total - above) / (len(row) - n_above)) / 2
            n_before = n_above
        cuts[index] = cut
    return cuts
