"""Non-negative topics in what the known labels leave unexplained."""

import numpy as np

from labelfold.numerics.scaling import unit_rows
from labelfold.typing import Floats, Integers, Labels, Matrix


def residual_topics(X: Matrix, Y: Labels, seeds: Integers, n_sweeps: int = 10) -> Floats:
    """U in X ≈ [Y 1]B + UV with U, V ≥ 0, each topic starting as one feature."""
    known = np.column_stack([Y, np.ones(len(Y))])
    inverse = np.linalg.inv(known.T @ known + 0.1 * np.eye(known.shape[1]))
    moments = (X.T @ known).T
    U, V = np.zeros((len(seeds), len(Y))), np.zeros((len(seeds), X.shape[1]))
    V[np.arange(len(seeds)), seeds] = 1
    B = inverse @ moments
    for _ in range(n_sweeps):
        V = unit_rows(V)
        _sweep(U, (X @ V.T - known @ (B @ V.T)).T, V @ V.T)
        overlap = U @ known
        B = inverse @ (moments - overlap.T @ V)
        _sweep(V, (X.T @ U.T).T - overlap @ B, U @ U.T)
    return U.T


def _sweep(factor: Floats, moments: Floats, gram: Floats) -> None:
    for j, row in enumerate(factor):
        row += (moments[j] - gram[j] @ factor) / max(gram[j, j], 1e-12)
        np.maximum(row, 0, out=row)
