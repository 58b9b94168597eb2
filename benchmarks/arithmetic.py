"""How much of the machine's matrix-multiply rate DLCL uses."""

import numpy as np

from benchmarks.datasets import split
from benchmarks.measure import measure
from benchmarks.work import DLCL_ITERATIONS

SIDE = 2000


def multiply_rate():
    """Operations per second in a product of two dense float32 matrices."""
    return 2 * SIDE**3 / measure(_square_product).seconds


def _square_product():
    A, B = np.random.default_rng(0).random((2, SIDE, SIDE), dtype=np.float32)
    return lambda: (A @ B)[0, 0]


def dlcl_operations(dataset):
    """Operations in the matrix products of DLCL's iterations. Zeros of X and Y do not count."""
    X, Y, _, _, k = split(dataset, 0.7)
    (n, d), q = X.shape, Y.shape[1]
    size = q + k
    # U, [X Y]ᵀU, and XW on the known labels.
    with_sparse = 4 * (X.nnz + np.count_nonzero(Y)) * size + 2 * X.nnz * q
    # UᵀU and VVᵀ, which are symmetric, and XᵀXW.
    with_gram = (n + d) * size**2 + 2 * d * d * size
    # Applying the two inverses, WL for the step and for the objective, and the update of ŶᵀŶ.
    small = 8 * d * size**2 + 2 * d * k * (size + k)
    return DLCL_ITERATIONS * (with_sparse + with_gram + small)
