"""Spectral norms, for the step sizes of gradient methods."""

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
    for step in range(len(basis)):
        basis[step] = vector / np.linalg.norm(vector)
        image = apply(basis[step])
        overlaps = basis[: step + 1] @ image
        vector = image - overlaps @ basis[: step + 1]
        # Twice, or rounding errors grow at every step and the estimate is far too large.
        vector -= basis[: step + 1] @ vector @ basis[: step + 1]
        diagonal.append(overlaps[-1])
        off_diagonal.append(np.linalg.norm(vector))
        if not np.isfinite(off_diagonal[-1]):
            return np.inf
        if off_diagonal[-1] <= 1e-6 * np.linalg.norm(image):
            break
    return float(np.abs(eigvalsh_tridiagonal(diagonal, off_diagonal[:-1])).max())


def spectral_norm(A: Floats) -> float:
    """‖A‖₂ of a symmetric matrix."""
    return largest_eigenvalue(lambda vector: A @ vector.astype(A.dtype), len(A))
