"""How far sets of rows agree."""

import numpy as np

from labelfold.typing import Floats, Matrix


def f1_of_counts(shared: np.ndarray, sizes: np.ndarray) -> Floats:
    """F1 of sets from the size of their overlap and the sum of their sizes; 0 if both are empty."""
    return 2 * shared / np.maximum(sizes, 1)


def pairwise_f1(first: Matrix, second: Matrix) -> Floats:
    """F1 of each 0/1 column of ``first``, which may be sparse, against each of ``second``."""
    first, second = first.astype(np.float64), second.astype(np.float64)
    return f1_of_counts(first.T @ second, first.sum(axis=0)[:, None] + second.sum(axis=0))
