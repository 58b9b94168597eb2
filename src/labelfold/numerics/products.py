"""Repeated products with one feature matrix, sparse or dense as its density suggests."""

from functools import cached_property

import numpy as np
from scipy import sparse

from labelfold.numerics.compiled import kernel
from labelfold.numerics.gram import MAX_GRAM_SIDE, largest_eigenvalue, solve_shifted
from labelfold.numerics.large.conjugate_gradients import NormalEquations
from labelfold.numerics.large.sparse_product import SparseFactor, as_factor
from labelfold.numerics.scaling import stored_by_density
from labelfold.typing import Floats, Integers, Matrix

# BLAS does about this many multiplications in the time that the sparse kernel does one.
DENSE_ADVANTAGE = 3
# From this density on, X is stored as an array.
DENSE_FROM = 1 / 6


class Design:
    """A matrix X of shape (n, d). Its products have the precision of X."""

    def __init__(self, X: Matrix) -> None:
        self.X = stored_by_density(X, dense_from=DENSE_FROM)
        self.dtype, d = X.dtype, X.shape[1]
        # The cost of one product with XᵀX, over that of two with X.
        cost = 2 * self.X.size * (DENSE_ADVANTAGE if sparse.issparse(self.X) else 1)
        self._gram_cost = d * d / max(cost, 1) if d <= MAX_GRAM_SIDE else np.inf

    def dot(self, W: Floats) -> Floats:
        """XW."""
        return self._rows @ np.ascontiguousarray(W, dtype=self.dtype)

    def transposed_dot(self, U: Floats) -> Floats:
        """XᵀU."""
        return self._columns @ np.ascontiguousarray(U, dtype=self.dtype)

    def gram_dot(self, W: Floats) -> Floats:
        """XᵀXW."""
        return self._gram @ W if self._gram_cost <= 1 else self.transposed_dot(self.dot(W))

    def gram_column(self, feature: int) -> Floats:
        """One column of XᵀX."""
        if self._gram_cost <= 2:
            return self._gram[feature]
        return self.gram_dot(np.eye(self.X.shape[1], 1, -feature))[:, 0]

    def ridge(self, moments: Floats, penalty: float = 1.0) -> Floats:
        """(XᵀX + penalty I)⁻¹XᵀY, given XᵀY."""
        if self._gram_cost <= 2:
            return solve_shifted(self._gram.astype(np.float64), penalty, moments)
        tol = float(np.finfo(self.dtype).eps) ** 0.6
        return NormalEquations(self.X, np.zeros(self.X.shape[1])).solve(penalty, moments, tol)

    @cached_property
    def gram_norm(self) -> float:
        """‖XᵀX‖₂."""
        X = self.X.astype(np.float64)
        return largest_eigenvalue(lambda v: X.T @ (X @ v), X.shape[1])

    @cached_property
    def _rows(self) -> Floats | SparseFactor:
        return as_factor(self.X)

    @cached_property
    def _columns(self) -> Floats | SparseFactor:
        return as_factor(self.X.T)

    @cached_property
    def _gram(self) -> Floats:
        X, d = self.X, self.X.shape[1]
        gram = np.empty((d, d), dtype=self.dtype)
        multiply_into(X.T if isinstance(X, np.ndarray) else X.T.tocsr(), X, gram)
        return gram


def multiply_into(A: Matrix, B: Matrix, out: Floats) -> None:
    """Write AB to the array ``out``. Both factors are arrays, or both are CSR arrays."""
    if isinstance(A, np.ndarray) or isinstance(B, np.ndarray):
        np.matmul(A, B, out=out)
    else:
        _sparse_by_sparse(A.indptr, A.indices, A.data, B.indptr, B.indices, B.data, out)


@kernel
def _sparse_by_sparse(
    indptr: Integers,
    indices: Integers,
    values: Floats,
    other_indptr: Integers,
    other_indices: Integers,
    other_values: Floats,
    out: Floats,
) -> None:
    for row in range(len(out)):
        total = out[row]
        total[:] = 0
        for at in range(indptr[row], indptr[row + 1]):
            start, stop = other_indptr[indices[at]], other_indptr[indices[at] + 1]
            value, columns, others = values[at], other_indices[start:stop], other_values[start:stop]
            for entry in range(len(columns)):
                # Unsigned, which spares the check for a negative index.
                total[np.uintp(columns[entry])] += value * others[entry]
