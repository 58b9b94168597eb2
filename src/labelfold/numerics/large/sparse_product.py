"""A compiled product of a sparse matrix and a dense one, in float32 or float64.

Memory limits its speed, not arithmetic. So the dense factor is taken one panel at a time, which
stays in the cache, and a row's sum over a panel stays in registers.
"""

from itertools import pairwise
from typing import Any, no_type_check

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from scipy import sparse

from labelfold.numerics.compiled import kernel
from labelfold.typing import Floats, Integers, Matrix

# A row of a panel fills four vector registers, or two cache lines.
N_VECTORS, VECTOR_BYTES = 4, 32
PANEL_BYTES = N_VECTORS * VECTOR_BYTES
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
            panel = aligned_rows(len(rows), PANEL_BYTES // self.dtype.itemsize, self.dtype)
            _multiply(block.indptr, block.indices, block.data, rows, panel, out, start > 0)
            start += block.shape[1]
        return out


def as_factor(A: Matrix) -> Floats | SparseFactor:
    """``A`` in the form that multiplies a dense matrix fastest."""
    return A if isinstance(A, np.ndarray) else SparseFactor(A)


def aligned_rows(n_rows: int, width: int, dtype: np.dtype[Any]) -> Floats:
    """An empty matrix whose address is a multiple of the size of its rows."""
    row_bytes = width * dtype.itemsize
    memory = np.empty((n_rows + 1) * row_bytes, dtype=np.uint8)
    aligned = memory[-memory.ctypes.data % row_bytes :][: n_rows * row_bytes]
    return aligned.view(dtype).reshape(n_rows, width)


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
            start, stop = indptr[row], indptr[row + 1]
            if width == full_width:
                _sum_rows(indices, values, start, stop, panel, out, row * n_columns + first, add)
                continue
            _sum_rows(indices, values, start, stop, panel, spare, 0, False)
            for j in range(width):
                at = np.uintp(first + j)
                out[row, at] = out[row, at] + spare[j] if add else spare[j]


@no_type_check
@intrinsic
def _sum_rows(typing, indices, values, start, stop, panel, out, at, add):
    """Write or add Σ values[i] panel[indices[i]], for i from start to stop, at ``out.flat[at]``.

    This is written as vector instructions, as the compiler would keep the sum in memory.
    """
    index, lanes = numba.intp, 8 * VECTOR_BYTES // values.dtype.bitwidth

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        indices, values, panel, out = (
            context.make_array(signature.args[i])(context, builder, arguments[i]).data
            for i in (0, 1, 4, 5)
        )
        start, stop, at, add = (arguments[i] for i in (2, 3, 6, 7))
        vector = ir.VectorType(context.get_value_type(signature.args[1].dtype), lanes)
        zeros, everywhere = vector(None), ir.VectorType(cgutils.int32_t, lanes)(None)

        def vectors(array: Any, offset: Any) -> list[Any]:
            first = builder.bitcast(builder.gep(array, [offset]), vector.as_pointer())
            return [builder.gep(first, [offset.type(k)]) for k in range(N_VECTORS)]

        totals = [cgutils.alloca_once_value(builder, zeros) for _ in range(N_VECTORS)]
        with builder.if_then(add):
            for total, target in zip(totals, vectors(out, at), strict=True):
                builder.store(builder.load(target, align=1), total)
        with cgutils.for_range(builder, stop, start=start) as loop:
            row, value = (builder.load(builder.gep(a, [loop.index])) for a in (indices, values))
            value = builder.insert_element(zeros, value, cgutils.int32_t(0))
            value = builder.shuffle_vector(value, value, everywhere)
            offset = builder.mul(builder.zext(row, at.type), at.type(N_VECTORS * lanes))
            for total, source in zip(totals, vectors(panel, offset), strict=True):
                term = builder.fmul(value, builder.load(source, align=1), flags=["contract"])
                builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        for total, target in zip(totals, vectors(out, at), strict=True):
            builder.store(builder.load(total), target, align=1)

    return numba.void(indices, values, index, index, panel, out, index, numba.boolean), generate
