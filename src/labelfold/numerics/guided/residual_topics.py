"""Structure in the features that the known labels leave unexplained."""

import numpy as np
from scipy import linalg, sparse

from labelfold.numerics.scaling import as_dense, squared_lengths, unit_rows
from labelfold.typing import Floats, Integers, Labels, Matrix

N_SWEEPS = 12
N_POWER_STEPS = 5
# How far an eigenvalue must exceed the largest one of shuffled features to count.
NOISE_MARGIN = 1.03


def feature_scatter(X: Matrix) -> Floats:
    """Each feature's sum of squared deviations from its mean."""
    return np.maximum(squared_lengths(X.T) - X.shape[0] * X.mean(axis=0) ** 2, 0)


def feature_spread(X: Matrix) -> Floats:
    """The root of the scatter, with one row's worth added so that rare features stay small."""
    return np.sqrt(feature_scatter(X) + 1)


class Residual:
    """X − [Y 1]B for the least-squares B, never formed. The features are multiplied by scale."""

    def __init__(self, X: Matrix, Y: Labels, scale: Floats | float = 1) -> None:
        self.X = sparse.csr_array(X * scale) if sparse.issparse(X) else X * scale
        self.known = sparse.csr_array(np.column_stack([Y, np.ones(len(Y), Y.dtype)]), dtype=float)
        # The small penalty settles labels that repeat each other.
        gram = as_dense(self.known.T @ self.known) + 0.1 * np.eye(Y.shape[1] + 1)
        self.inverse = linalg.inv(gram)
        self.B = self.inverse @ as_dense(self.known.T @ self.X)

    def topics(self, seeds: Integers) -> Floats:
        """U in X ≈ [Y 1]B + UV with U, V ≥ 0, by exact updates of one topic at a time.

        Each row of V starts as one feature of ``seeds``.
        """
        U, V = np.zeros((len(seeds), self.X.shape[0])), np.zeros((len(seeds), self.X.shape[1]))
        V[np.arange(len(seeds)), seeds] = 1
        B = self.B
        for _ in range(N_SWEEPS):
            V = unit_rows(V)
            _sweep(U, (self.X @ V.T - self.known @ (B @ V.T)).T, V @ V.T)
            overlap = self.known.T @ U.T
            B = self.B - self.inverse @ overlap @ V
            _sweep(V, (self.X.T @ U.T).T - overlap.T @ B, U @ U.T)
        return U.T

    def spectrum(self, size: int, random: np.random.RandomState) -> Floats:
        """About the ``size`` largest eigenvalues of the scatter, by subspace iteration.

        The known labels' own directions are left out: a label is stronger in some rows than in
        others, which is no sign of a new one.
        """
        # Only the features that a label raises: those it lowers belong to the other labels.
        taken = linalg.orth(np.maximum(self.B[:-1], 0).T)
        image = random.standard_normal((self.X.shape[1], size))
        for _ in range(N_POWER_STEPS):
            basis = linalg.qr(image, mode="economic")[0]
            basis -= taken @ (taken.T @ basis)
            scores = self.X @ basis - self.known @ (self.B @ basis)
            image = self.X.T @ scores
            image -= taken @ (taken.T @ image)
        return linalg.eigvalsh(scores.T @ scores)


def count_topics(X: Matrix, Y: Labels, limit: int, random: np.random.RandomState) -> int:
    """How many directions of the residual, up to ``limit``, stand out from shuffled features."""
    scale = 1 / feature_spread(X)
    real = Residual(X, Y, scale).spectrum(limit + 10, random)
    noise = Residual(_shuffle_columns(X, random), Y, scale).spectrum(limit + 10, random)
    return min(int((real > NOISE_MARGIN * noise.max() + 1e-9).sum()), limit)


def _shuffle_columns(X: Matrix, random: np.random.RandomState) -> Matrix:
    """``X`` with each column rotated by an offset of its own, within a random order of rows."""
    n, d = X.shape
    entries = sparse.coo_array(X)
    order, offsets = random.permutation(n), np.asarray(random.randint(n, size=d))
    rows = (order[entries.row] + offsets[entries.col]) % n
    shuffled = sparse.csr_array((entries.data, (rows, entries.col)), shape=X.shape)
    return shuffled if sparse.issparse(X) else shuffled.toarray()


def _sweep(factor: Floats, moments: Floats, gram: Floats) -> None:
    moments = np.ascontiguousarray(moments)
    for j, row in enumerate(factor):
        row += (moments[j] - gram[j] @ factor) / max(gram[j, j], 1e-12)
        np.maximum(row, 0, out=row)
