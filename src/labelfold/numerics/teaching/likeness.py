"""How alike two rows are, with little weight on what many rows of the corpus share.

For a block of features X with n rows, the likeness of x and y is xᵀ(XᵀX / n + λI)⁻¹y, scaled to 1
for an average row with itself. Only the leading directions of X are shrunk, so it is xᵀy less a
weighted product of a few projections, and no matrix of rows by rows is needed.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from labelfold.numerics.products import multiply_into
from labelfold.numerics.scaling import squared_lengths
from labelfold.typing import Floats, Integers, Matrix

# Terms have few directions that stand out, and embeddings many.
_SPARSE_RANK, _DENSE_RANK = 16, 64
_TINY = 1e-9

# One vector for each block of features.
Weights: TypeAlias = list[Floats]


@dataclass(frozen=True, eq=False)
class Features:
    """Some rows, in several blocks of columns."""

    blocks: list[Matrix]

    def take(self, rows: Integers) -> Self:
        return type(self)([block[rows] for block in self.blocks])

    def times(self, weights: Weights) -> Floats:
        """The score of each row."""
        pairs = zip(self.blocks, weights, strict=True)
        return sum((block @ each.astype(block.dtype) for block, each in pairs), np.zeros(1))

    def combined(self, amounts: Floats, variances: Weights) -> Weights:
        """The weights that score a row by its likeness to these rows, each times its amount."""
        pairs = zip(self.blocks, variances, strict=True)
        return [each * (amounts.astype(block.dtype) @ block) for block, each in pairs]

    def likeness(self, variances: Weights) -> Floats:
        """Rows by rows: the covariance of their scores, if the weights have these variances."""
        pairs = zip(self.blocks, variances, strict=True)
        return sum((_weighted_gram(block, each) for block, each in pairs), np.zeros(1))


def stack(parts: Sequence[Features]) -> Features:
    """The rows of all parts."""
    return Features([_stack(each) for each in zip(*(part.blocks for part in parts), strict=True)])


class Whitening:
    """Finds the leading directions of each block in a sample of rows.

    ``shares`` are what each block adds to an average row's likeness to itself.
    """

    def __init__(self, blocks: Sequence[Matrix], shares: Sequence[float]) -> None:
        self.shares = list(shares)
        self._directions, self._spreads = zip(*map(_leading_directions, blocks), strict=True)
        self._lengths = [float(squared_lengths(block).mean()) for block in blocks]

    def __call__(self, blocks: Iterable[Matrix]) -> Features:
        """The blocks, and after them their projections."""
        blocks = [block.astype(np.float32, copy=False) for block in blocks]
        pairs = zip(blocks, self._directions, strict=True)
        return Features([*blocks, np.hstack([block @ directions for block, directions in pairs])])

    def variances(self, penalty: float) -> Weights:
        """What gives the likeness for λ = ``penalty``."""
        of_blocks, of_projections = [], []
        for spreads, length, share in zip(self._spreads, self._lengths, self.shares, strict=True):
            # A block of few columns has no directions beyond its leading ones.
            beyond = spreads.min() if spreads.sum() < 0.999 * length else 0
            removed = 1 - (penalty + beyond) / (penalty + spreads)
            left = length - removed @ spreads
            scale = share / left if left > _TINY else 0.0
            of_blocks.append(np.array([scale]))
            of_projections.append(-scale * removed)
        return [*of_blocks, np.concatenate(of_projections)]


def _leading_directions(X: Matrix) -> tuple[Floats, Floats]:
    """Directions as columns, and the mean square of the rows along each."""
    rank = min(_SPARSE_RANK if sparse.issparse(X) else _DENSE_RANK, *X.shape)
    if not rank:
        return np.zeros((X.shape[1], 1), np.float32), np.zeros(1)
    # Not transposed, so that the random start does not depend on the order of the rows.
    _, values, directions = randomized_svd(
        X.astype(np.float32, copy=False), rank, n_iter=3, transpose=False, random_state=0
    )
    return np.ascontiguousarray(directions.T), np.square(values, dtype=float) / X.shape[0]


def _weighted_gram(X: Matrix, variances: Floats) -> Floats:
    if isinstance(X, np.ndarray):
        return (X * variances.astype(X.dtype)) @ X.T
    gram = np.empty((X.shape[0], X.shape[0]), X.dtype)
    multiply_into(X, X.T.tocsr(), gram)
    # A sparse block has one variance.
    return variances * gram


def _stack(blocks: Sequence[Matrix]) -> Matrix:
    return sparse.vstack(blocks, "csr") if sparse.issparse(blocks[0]) else np.vstack(blocks)
