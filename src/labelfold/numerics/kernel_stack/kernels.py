"""Kernels between rows and the training rows that a model keeps."""

from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from scipy import sparse

from labelfold.numerics.products import multiply_into
from labelfold.numerics.scaling import squared_lengths
from labelfold.typing import Floats, Integers, Matrix

# The same rows described in one or more ways, such as by their words and by their embeddings.
Rows: TypeAlias = "tuple[Matrix, ...]"
_CELLS_IN_CACHE = 50_000


def take(rows: Rows, which: slice | Integers) -> Rows:
    """Some of the rows, in all their descriptions."""
    return tuple(part[which] for part in rows)


def slices(start: int, stop: int, size: int) -> list[slice]:
    """Consecutive slices of at most ``size`` that cover a range."""
    return [slice(at, min(at + size, stop)) for at in range(start, stop, size)]


@dataclass(frozen=True, eq=False)
class Anchors:
    """The training rows, in one description, with which other rows are compared.

    ``spread`` is the mean squared distance between two training rows.
    """

    transposed: Matrix
    lengths: Floats
    spread: float

    @classmethod
    def of(cls, X: Matrix) -> Self:
        """Keep the rows of ``X``."""
        lengths, mean = squared_lengths(X), X.mean(axis=0, dtype=np.float64)
        spread = 2 * float(lengths.mean(dtype=np.float64) - mean @ mean)
        transposed = sparse.csr_array(X.T) if sparse.issparse(X) else X.T.copy()
        # Rows that are all but equal would otherwise magnify rounding errors.
        return cls(transposed, lengths, max(spread, 0.01))

    def compare(self, X: Matrix) -> "Comparison":
        """The inner products of the rows of ``X`` with the anchors."""
        products = np.empty((X.shape[0], len(self.lengths)), dtype=self.lengths.dtype)
        multiply_into(X, self.transposed, products)
        return Comparison(products, squared_lengths(X), self)


class Comparison(NamedTuple):
    """Inner products and squared lengths, from which every kernel follows."""

    products: Floats
    lengths: Floats
    anchors: Anchors

    def gaussian(self, sharpness: float) -> Floats:
        """exp(-sharpness ‖x - a‖² / spread) for every row x and anchor a."""
        rate = sharpness / self.anchors.spread
        values, of_anchors = np.empty_like(self.products), rate * self.anchors.lengths
        for rows in slices(0, len(values), 1 + _CELLS_IN_CACHE // max(len(of_anchors), 1)):
            block = np.multiply(self.products[rows], 2 * rate, out=values[rows])
            block -= rate * self.lengths[rows, None]
            block -= of_anchors
            np.exp(np.minimum(block, 0, out=block), out=block)
        return values


@dataclass(frozen=True)
class Kernel:
    """A sum of kernels, one for each description of the rows, and its ridge penalty.

    An entry of ``sharpness`` is 0 for a linear kernel, positive for a Gaussian one, and None to
    leave that description out.
    """

    sharpness: tuple[float | None, ...]
    penalty: float

    @property
    def is_linear(self) -> bool:
        """Whether this is plain ridge regression on the first description."""
        return self.sharpness[0] == 0 and not self.reads_beyond_first

    @property
    def reads_beyond_first(self) -> bool:
        """Whether it uses any description but the first."""
        return any(each is not None for each in self.sharpness[1:])

    def __call__(self, comparisons: list[Comparison]) -> Floats:
        """The kernel between the compared rows and the anchors, in a new array."""
        terms = (
            each.gaussian(sharpness) if sharpness else each.products.copy()
            for each, sharpness in zip(comparisons, self.sharpness, strict=True)
            if sharpness is not None
        )
        total = next(terms)
        for term in terms:
            total += term
        return total


def compare(anchors: tuple[Anchors, ...], rows: Rows) -> list[Comparison]:
    """Compare each description of the rows with that of the anchors."""
    return [each.compare(part) for each, part in zip(anchors, rows, strict=True)]
