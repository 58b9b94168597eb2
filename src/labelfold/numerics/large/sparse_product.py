"""A compiled product of a sparse matrix and a dense one, in float32 or float64.

Memory limits its speed, not arithmetic. So the dense factor is taken one panel at a time, which
stays in the cache, and a row's sum over a panel stays in registers.
"""

from itertools import pairwise

import numpy as np
from scipy import sparse

from labelfold.numerics.compiled import kernel
from labelfold.numerics.large.lanes import PANEL_BYTES, dot_row, new_weights
from labelfold.typing import Floats, Integers, Matrix

PANEL_ROWS = 1024
# A shorter panel does not pay if a sparse row then has fewer entries in it than this.
LEAST_ENTRIES = 16
# Below this many columns, SciPy's product is faster.
LEAST_COLUMNS = 6


class SparseFactor:
    """A sparse matrix A, stored for repeated products ``A @ B`` in the precision of A."""

    def __init__(self, A: sparse.sparray) -> None:
        self.shape, self.dtype, self._whole = A.shape, A.dtype, A
        n_blocks = min(A.shape[1] // PANEL_ROWS, A.nnz // max(A.shape[0], 1) // LEAST_ENTRIES)
        if n_blocks < 2:
            self._blocks = [sparse.csr_array(A)]
        else:
            by_column, edges = A.tocsc(), np.linspace(0, A.shape[1], n_blocks + 1).astype(int)
            self._blocks = [by_column[:, start:stop].tocsr() for start, stop in pairwise(edges)]

    def __matmul__(self, B: Floats) -> Floats:
        if B.ndim != 2 or len(B) != self.shape[1]:
            raise ValueError(f"Shapes {self.shape} and {B.shape} cannot be multiplied.")
        B = np.ascontiguousarray(B, dtype=self.dtype)
        if B.shape[1] < LEAST_COLUMNS:
            return self._whole @ B
        out, start = np.empty((self.shape[0], B.shape[1]), dtype=self.dtype), 0
        for block in self._blocks:
            rows = B[start : start + block.shape[1]]
            panel = new_weights(len(rows), PANEL_BYTES, self.dtype)
            _multiply(block.indptr, block.indices, block.data, rows, panel, out, start > 0)
            start += block.shape[1]
        return out


def as_factor(A: Matrix) -> Floats | SparseFactor:
    """``A`` in the form that multiplies a dense matrix fastest."""
    return A if isinstance(A, np.ndarray) else SparseFactor(A)


@kernel
def _multiply(
    indptr: Integers,
    indices: Integers,
    values: Floats,
    B: Floats,
    panel: Floats,
    out: Floats,
    add: bool,
) -> None:
    """Write the product to ``out``, or ``add`` it."""
    n_columns, full_width = B.shape[1], panel.shape[1]
    spare = np.zeros(full_width, dtype=panel.dtype)
    if n_columns < full_width:
        # Leftover bytes could be subnormal numbers, which are slow.
        panel[:] = 0
    for first in range(0, n_columns, full_width):
        width = min(full_width, n_columns - first)
        for row in range(len(B)):
            for j in range(width):
                # Unsigned, which spares the check for a negative index.
                panel[row, j] = B[row, np.uintp(first + j)]
        for row in range(len(out)):
            entries = indices, values, indptr[row], indptr[row + 1]
            if width == full_width:
                dot_row(entries, panel, PANEL_BYTES, out, row * n_columns + first, add)
                continue
            dot_row(entries, panel, PANEL_BYTES, spare, 0, False)
            for j in range(width):
                at = np.uintp(first + j)
                out[row, at] = out[row, at] + spare[j] if add else spare[j]
