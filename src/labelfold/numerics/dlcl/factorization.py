"""DLCL's factorisation X ≈ UV, in which the first columns of U follow the known labels Y.

Equation numbers are those of Huang et al. (IJCAI 2020). The updates do not involve the
classifier, and depend on λ1 and λ2 only through their ratio.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from labelfold.numerics.compiled import kernel
from labelfold.numerics.products import Design
from labelfold.numerics.proximal import inner
from labelfold.numerics.scaling import squared_lengths
from labelfold.typing import Floats, Labels

# About the rounding error of a Gram matrix in single precision.
JITTER = 1e-6


class Factors(NamedTuple):
    """U after one update, its inner products, and ‖X − UV‖²."""

    U: Floats
    XtU: Floats
    YtU: Floats
    UtU: Floats
    reconstruction_error: float


class LabelFactorization:
    """Alternates equations (10) and (13) on one training set."""

    def __init__(self, design: Design, Y: Labels) -> None:
        X, known = design.X, Y.astype(design.dtype)
        if sparse.issparse(X):
            self._joined = Design(sparse.hstack([X, sparse.csr_array(known)], format="csr"))
        else:
            self._joined = Design(np.hstack([X, known]))
        self._squared_X = float(squared_lengths(X).sum(dtype=np.float64))
        self._n_known = Y.shape[1]

    def path(self, V: Floats, ratio: float) -> Iterator[Factors]:
        """The endless sequence of updates from ``V``, for λ1 / λ2 = ``ratio``."""
        d, q = V.shape[1], self._n_known
        PPt = np.diag(np.arange(len(V)) < q)
        V, ratio = V.astype(self._joined.dtype), float(ratio)
        VVt = V @ V.T
        while True:
            # Equation (10), as one product: U = [X Y] [ratio Vᵀ; Pᵀ] (ratio VVᵀ + PPᵀ)⁻¹.
            inverse = guarded_inverse(ratio * VVt + PPt)
            U = self._joined.dot(np.vstack([V.T @ (ratio * inverse), inverse[:q]]))
            clip_and_rescale(U)
            XtU, YtU = np.split(self._joined.transposed_dot(U), [d])
            UtU = U.T @ U
            V = (XtU @ guarded_inverse(UtU)).T  # (13)
            VVt = V @ V.T
            reconstruction = self._squared_X - 2 * inner(V.T, XtU) + inner(VVt, UtU)
            yield Factors(U, XtU, YtU, UtU, reconstruction)


def guarded_inverse(A: Floats) -> Floats:
    """The inverse of a Gram matrix whose diagonal is raised by the share ``JITTER``.

    The share grows until the matrix is positive definite. A row of zeros gets a 1 on the diagonal.
    Overflow gives NaN.
    """
    if not A.size:
        return A
    diagonal, jitter = A.diagonal().astype(np.float64), JITTER
    while jitter < 1 and np.isfinite(diagonal).all():
        raised = A.T.astype(np.float64, order="F")
        np.fill_diagonal(raised, np.where(diagonal > 0, diagonal * (1 + jitter), 1))
        factor, failed = lapack.dpotrf(raised, lower=True, overwrite_a=True)
        if not failed:
            root, _ = lapack.dtrtri(factor, lower=True, overwrite_c=True)
            root = root.astype(A.dtype)
            return root.T @ root
        jitter *= 100
    return np.full_like(A, np.nan)


@kernel
def clip_and_rescale(U: Floats) -> None:
    """In place: set negative entries to 0, then map each column to [0, 1], a constant one to 0."""
    low, high = U[0].copy(), U[0].copy()
    for i in range(len(U)):
        for j in range(len(low)):
            # Unlike min and max, these comparisons vectorise.
            value, least, most = U[i, j], low[j], high[j]
            low[j] = value if value < least else least
            high[j] = value if value > most else most
    factor, zero = np.zeros_like(low), U.dtype.type(0)
    for j in range(len(low)):
        low[j] = max(low[j], 0)
        if high[j] - low[j] > 1e-30:
            factor[j] = 1 / (high[j] - low[j])
    for i in range(len(U)):
        for j in range(len(low)):
            excess = U[i, j] - low[j]
            U[i, j] = (zero if excess < 0 else excess) * factor[j]


@kernel
def consistency_error(U: Floats, Y: Labels) -> float:
    """‖UP − Y‖². It can be near 0, so from inner products it would be lost in rounding."""
    total = 0.0
    for i in range(len(Y)):
        in_row = U.dtype.type(0)
        for j in range(Y.shape[1]):
            error = U[i, j] - U.dtype.type(Y[i, j])
            in_row += error * error
        total += float(in_row)
    return total
