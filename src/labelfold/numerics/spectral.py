"""Spectral norms, for the step sizes of gradient methods."""

import math
from collections.abc import Callable

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal

from labelfold.typing import Floats


def largest_eigenvalue(apply: Callable[[Floats], Floats], size: int, n_steps: int = 20) -> float:
    """The largest absolute eigenvalue of a symmetric map, by Lanczos steps from a fixed start.

    The estimate comes from below, and is exact if ``size`` is at most ``n_steps``.
    """
    if not size:
        return 0.0
    basis = np.empty((min(n_steps, size), size))
    diagonal, off_diagonal = [], []
    vector = np.random.default_rng(0).random(size)
    length = math.sqrt(vector @ vector)
    for step in range(len(basis)):
        basis[step] = vector / length
        spanned, image = basis[: step + 1], apply(basis[step])
        overlaps = spanned @ image
        vector = image - overlaps @ spanned
        # Twice, or rounding errors grow at every step and the estimate is far too large.
        vector -= spanned @ vector @ spanned
        length = math.sqrt(vector @ vector)
        if not math.isfinite(length):
            return math.inf
        diagonal.append(overlaps[-1])
        off_diagonal.append(length)
        if length <= 1e-6 * math.hypot(*overlaps.tolist()):
            break
    return float(np.abs(eigvalsh_tridiagonal(diagonal, off_diagonal[:-1])).max())


def spectral_norm(A: Floats) -> float:
    """‖A‖₂ of a symmetric matrix."""
    return largest_eigenvalue(lambda vector: A @ vector.astype(A.dtype), len(A))
