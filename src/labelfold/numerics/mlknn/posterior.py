"""ML-kNN's posterior probability of a label, given how many neighbours have it."""

import numpy as np

from labelfold.numerics.compiled import kernel
from labelfold.typing import Floats, Integers, Labels


def posterior_table(counts: Integers, Y: Labels, k: int, smoothing: float) -> Floats:
    """P(label j | c of k neighbours have it) at [j, c], from the training rows' counts."""
    frequencies = _tally(counts, Y, k)
    class_sizes = frequencies.sum(axis=2, keepdims=True)
    prior = (smoothing + class_sizes) / (2 * smoothing + len(Y))
    likelihood = (smoothing + frequencies) / (smoothing * (k + 1) + class_sizes)
    absent, present = prior * likelihood
    return present / (present + absent)


@kernel
def look_up(table: Floats, counts: Integers) -> Floats:
    """The posterior for each entry of ``counts``."""
    scores = np.empty(counts.shape)
    for row in range(len(counts)):
        for label in range(len(table)):
            scores[row, label] = table[label, counts[row, label]]
    return scores


@kernel
def _tally(counts: Integers, Y: Labels, k: int) -> Integers:
    """The number of rows for each class, label and count."""
    frequencies = np.zeros((2, Y.shape[1], k + 1), dtype=np.int64)
    for row in range(len(Y)):
        for label in range(Y.shape[1]):
            frequencies[Y[row, label], label, counts[row, label]] += 1
    return frequencies
