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


def chance_f1(shares: np.ndarray, other_shares: np.ndarray) -> Floats:
    """The F1 of independent sets that hold these shares of the rows."""
    return 2 * shares * other_shares / np.maximum(shares + other_shares, 1e-9)


def beyond_chance(f1: Floats, shares: np.ndarray, other_shares: np.ndarray) -> Floats:
    """Cohen's kappa, clipped at 0, from the F1 of sets that hold these shares of the rows.

    Two sets of half the rows have an F1 of 0.5 by chance. For small sets the two agree.
    """
    chance = chance_f1(shares, other_shares)
    return np.maximum(f1 - chance, 0) / np.maximum(1 - chance, 1e-6)
