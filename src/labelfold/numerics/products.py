"""Repeated products with one feature matrix, sparse or dense as its density suggests."""

from functools import cached_property

import numpy as np
from scipy import sparse

from labelfold.numerics.compiled import kernel
from labelfold.numerics.ridge import MAX_GRAM_SIDE, conjugate_gradients, solve_shifted
from labelfold.numerics.scaling import stored_by_density
from labelfold.numerics.spectral import largest_eigenvalue
from labelfold.typing import Floats, Integers, Matrix

# BLAS does about this many multiplications in the time that the sparse kernel does one.
DENSE_ADVANTAGE = 6


class Design:
    """A matrix X of shape (n, d). Its products have the precision of X."""

    def __init__(self, X: Matrix) -> None:
        self.X = stored_by_density(X, dense_from=1 / DENSE_ADVANTAGE)
        self.dtype = X.dtype

    def dot(self, W: Floats) -> Floats:
        """XW."""
        return _product(self.X, W)

    def transposed_dot(self, U: Floats) -> Floats:
        """XᵀU."""
        return _product(self._transposed, U)

    def gram_dot(self, W: Floats) -> Floats:
        """XᵀXW."""
        return self.transposed_dot(self.dot(W)) if self._gram is None else self._gram @ W

    def ridge(self, moments: Floats) -> Floats:
        """(XᵀX + I)⁻¹XᵀY, given XᵀY."""
        if self._gram is not None:
            return solve_shifted(self._gram.astype(np.float64), 1, moments)
        tol = float(np.finfo(self.dtype).eps) ** 0.6
        return conjugate_gradients(lambda W: self.gram_dot(W) + W, moments, tol)

    @cached_property
    def gram_norm(self) -> float:
        """‖XᵀX‖₂."""
        X = self.X.astype(np.float64)
        return largest_eigenvalue(lambda v: X.T @ (X @ v), X.shape[1])

    @cached_property
    def _transposed(self) -> Matrix:
        return self.X.T if isinstance(self.X, np.ndarray) else sparse.csr_array(self.X.T)

    @cached_property
    def _gram(self) -> Floats | None:
        """XᵀX, if one product with it is cheaper than two with X."""
        X, d = self.X, self.X.shape[1]
        cost = X.size * (DENSE_ADVANTAGE if sparse.issparse(X) else 1)
        if d > MAX_GRAM_SIDE or d * d > 2 * cost:
            return None
        gram = np.empty((d, d), dtype=self.dtype)
        multiply_into(self._transposed, X, gram)
        return gram


def multiply_into(A: Matrix, B: Matrix, out: Floats) -> None:
    """Write AB to the array ``out``. Both factors are arrays, or both are CSR arrays."""
    if isinstance(A, np.ndarray) or isinstance(B, np.ndarray):
        np.matmul(A, B, out=out)
    else:
        _sparse_by_sparse(A.indptr, A.indices, A.data, B.indptr, B.indices, B.data, out)


def _product(A: Matrix, B: Floats) -> Floats:
    B = np.ascontiguousarray(B, dtype=A.dtype)
    if isinstance(A, np.ndarray):
        return A @ B
    out = np.empty((A.shape[0], B.shape[1]), dtype=A.dtype)
    _sparse_by_dense(A.indptr, A.indices, A.data, B, out)
    return out


@kernel
def _sparse_by_dense(
    indptr: Integers, indices: Integers, values: Floats, B: Floats, out: Floats
) -> None:
    for row in range(len(out)):
        total = out[row]
        total[:] = 0
        start, stop = indptr[row], indptr[row + 1]
        rest = stop - (stop - start) % 4
        # Four entries at a time, as storing the running total is what limits the speed.
        for at in range(start, rest, 4):
            a0, a1, a2, a3 = values[at], values[at + 1], values[at + 2], values[at + 3]
            b0, b1 = B[indices[at]], B[indices[at + 1]]
            b2, b3 = B[indices[at + 2]], B[indices[at + 3]]
            for j in range(len(total)):
                total[j] += a0 * b0[j] + a1 * b1[j] + a2 * b2[j] + a3 * b3[j]
        for at in range(rest, stop):
            a0, b0 = values[at], B[indices[at]]
            for j in range(len(total)):
                total[j] += a0 * b0[j]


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
