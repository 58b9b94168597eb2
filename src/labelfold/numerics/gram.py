"""Gram matrices and other symmetric ones: forming them, solving with them, and their norms."""

import math
from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse

from labelfold.numerics.scaling import as_dense, density
from labelfold.typing import Floats, Matrix

# The side of the largest Gram matrix that is formed: 200 MB.
MAX_GRAM_SIDE = 5000
LANCZOS_STEPS = 20


def gram_matrix(X: Matrix) -> Floats:
    """XᵀX as an array."""
    if isinstance(X, np.ndarray) or density(X) < 0.06:
        # Transposed back, since SciPy's product is stored by columns.
        return as_dense((X.T @ X).T)
    # Here BLAS on dense blocks of rows beats the sparse product.
    X = sparse.csr_array(X)
    gram = np.zeros((X.shape[1], X.shape[1]), dtype=X.dtype)
    for start in range(0, X.shape[0], 2048):
        block = X[start : start + 2048].toarray()
        gram += block.T @ block
    return gram


def solve_shifted(gram: Floats, penalty: float, B: Floats) -> Floats:
    """(gram + penalty I)⁻¹ B."""
    if not np.isfinite(gram.trace()):
        raise ValueError("The features are too large to square. Set normalize='auto'.")
    # LAPACK works in place on column-major arrays, and the matrix is symmetric.
    shifted = np.array(gram.T if gram.flags.c_contiguous else gram, order="F")
    shifted[np.diag_indices_from(shifted)] += penalty
    try:
        factor = linalg.cho_factor(shifted, lower=True, overwrite_a=True, check_finite=False)
    except linalg.LinAlgError:
        # The penalty is lost in the rounding of a singular matrix.
        return linalg.pinvh(gram + penalty * np.eye(len(gram))) @ B
    return linalg.cho_solve(factor, B, check_finite=False)


def largest_eigenvalue(apply: Callable[[Floats], Floats], size: int) -> float:
    """The largest absolute eigenvalue of a symmetric map, by Lanczos steps from a fixed start.

    The estimate comes from below, and is exact if ``size`` is at most ``LANCZOS_STEPS``.
    """
    if not size:
        return 0.0
    basis = np.empty((min(LANCZOS_STEPS, size), size))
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
    return float(np.abs(linalg.eigvalsh_tridiagonal(diagonal, off_diagonal[:-1])).max())


def spectral_norm(A: Floats) -> float:
    """‖A‖₂ of a symmetric matrix."""
    return largest_eigenvalue(lambda vector: A @ vector.astype(A.dtype), len(A))
