"""Label propagation over a graph with Gaussian weights."""

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import euclidean_distances

from labelfold.typing import Floats, Matrix

TOLERANCE = 1e-6


def propagation_matrix(X: Matrix, bandwidth: float, n_neighbors: int | None) -> Matrix:
    """P = D^-½ W D^-½ in float32, where w_ij = exp(−‖x_i − x_j‖² / 2σ²) and w_ii = 0.

    With ``n_neighbors``, P is sparse: two rows are joined if either is among the other's nearest.
    A row whose weights all underflow is isolated, and its row of P is zero.
    """
    if n_neighbors is None:
        weights = euclidean_distances(X, squared=True)
        weights *= -0.5 / bandwidth**2
        np.exp(weights, out=weights)
        np.fill_diagonal(weights, 0)
    else:
        weights = _squared_distances_to_neighbors(X, n_neighbors)
        weights.data = np.exp(-0.5 / bandwidth**2 * weights.data)
        weights = weights.maximum(weights.T)
    degrees = weights.sum(axis=1)
    factors = 1 / np.sqrt(np.where(degrees > 0, degrees, np.inf))
    if sparse.issparse(weights):
        return sparse.csr_array(weights * factors * factors[:, np.newaxis], dtype=np.float32)
    weights *= factors
    weights *= factors[:, np.newaxis]
    # Such entries change nothing, and their products would be slow subnormal numbers.
    weights[weights < 1e-12] = 0
    return weights.astype(np.float32)


def _squared_distances_to_neighbors(X: Matrix, n_neighbors: int) -> sparse.csr_array:
    # Imported here, since it loads the compiler and only large data needs it.
    from labelfold.numerics.neighbors import NeighborIndex

    neighbors = NeighborIndex(X).search_own(n_neighbors)
    distances = np.empty(neighbors.shape)
    for rank, rows in enumerate(neighbors.T):
        distances[:, rank] = ((X - X[rows]) ** 2).sum(axis=1)
    n_rows, n_found = neighbors.shape
    parts = distances.ravel(), neighbors.ravel(), n_found * np.arange(n_rows + 1)
    return sparse.csr_array(parts, shape=(n_rows, n_rows))


def propagate(P: Matrix, seeds: np.ndarray, alpha: float) -> Floats:
    """The fixed point (1 − α)(I − αP)⁻¹ Φ of F = αPF + (1 − α)Φ, for ``seeds`` Φ ≥ 0.

    The spectrum of αP lies in [−α, α], so over-relaxing each step by a fixed weight shrinks the
    error by α / (1 + √(1 − α²)) per step instead of α.
    """
    root = np.sqrt(1 - alpha**2)
    rate, weight = alpha / (1 + root), float(2 / (1 + root))
    n_steps = int(np.ceil(1.2 * np.log(TOLERANCE) / np.log(rate))) if alpha else 0
    previous = current = seeds.astype(np.float32)
    source = (1 - float(alpha)) * current
    for _ in range(n_steps):
        stepped = float(alpha) * (P @ current) + source
        previous, current = current, previous + weight * (stepped - previous)
    return np.maximum(current, 0, dtype=np.float64)
