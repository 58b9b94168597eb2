"""A sparse row against several weight vectors at once, each in a lane of the vector registers.

These are written as vector instructions, as the compiler would keep the sums in memory. They are
for compiled code. ``row`` is a tuple (indices, values, start, stop). A row of ``weights`` has
``n_bytes``, a constant multiple of ``VECTOR_BYTES``. Arrays are contiguous, in one precision.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, no_type_check

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from scipy import sparse

from labelfold.typing import Floats, Integers

VECTOR_BYTES = 32
# Four vector registers, or two cache lines.
PANEL_BYTES = 4 * VECTOR_BYTES


def new_weights(n_rows: int, n_bytes: int, dtype: np.dtype[Any]) -> Floats:
    """An empty matrix with rows of ``n_bytes``, which take as few cache lines as they can."""
    memory = np.empty((n_rows + 1) * n_bytes, dtype=np.uint8)
    aligned = memory[-memory.ctypes.data % n_bytes :][: n_rows * n_bytes]
    return aligned.view(dtype).reshape(n_rows, n_bytes // dtype.itemsize)


def commonest_first(X: sparse.csr_array) -> Integers:
    """An order of the columns in which the weights that are read most lie together in memory."""
    return np.argsort(-np.bincount(X.indices, minlength=X.shape[1]), kind="stable")


@no_type_check
@intrinsic(prefer_literal=True)
def dot_row(typing, row, weights, n_bytes, out, at, add):
    """Write or add Σ values[i] weights[indices[i]], for i from start to stop, at out.flat[at]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        lanes = _Lanes(context, builder, signature, arguments)
        targets = lanes.vectors(3, arguments[4])
        totals = [cgutils.alloca_once_value(builder, lanes.zeros) for _ in targets]
        with builder.if_then(arguments[5]):
            lanes.copy(targets, totals)
        with lanes.entries() as (value, sources):
            for source, total in zip(sources, totals, strict=True):
                lanes.add_product(value, builder.load(source, align=1), total)
        lanes.copy(totals, targets)

    return numba.void(row, weights, n_bytes, out, numba.intp, numba.boolean), generate


@no_type_check
@intrinsic(prefer_literal=True)
def add_row(typing, row, weights, n_bytes, steps):
    """weights[indices[i]] += values[i] steps, for i from start to stop."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        lanes = _Lanes(context, builder, signature, arguments)
        steps = [builder.load(each, align=1) for each in lanes.vectors(3, cgutils.intp_t(0))]
        with lanes.entries() as (value, targets):
            for step, target in zip(steps, targets, strict=True):
                lanes.add_product(value, step, target)

    return numba.void(row, weights, n_bytes, steps), generate


class _Lanes:
    """Writes the instructions of a function whose arguments begin with row, weights, n_bytes."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self._context, self._builder = context, builder
        self._kinds, self._arguments = signature.args, arguments
        number = signature.args[1].dtype
        self._n_lanes = 8 * VECTOR_BYTES // number.bitwidth
        self._n_vectors = signature.args[2].literal_value // VECTOR_BYTES
        self.zeros = ir.VectorType(context.get_value_type(number), self._n_lanes)(None)

    def vectors(self, argument: int, offset: Any) -> list[Any]:
        """Pointers to the vectors that start at a flat ``offset`` in an array."""
        builder, data = self._builder, self._data(self._kinds[argument], self._arguments[argument])
        first = builder.bitcast(builder.gep(data, [offset]), self.zeros.type.as_pointer())
        return [builder.gep(first, [offset.type(k)]) for k in range(self._n_vectors)]

    @contextmanager
    def entries(self) -> Iterator[tuple[Any, list[Any]]]:
        """A loop over the row's entries: the value in every lane, and pointers to its weights."""
        builder, index = self._builder, cgutils.intp_t
        parts = list(
            zip(self._kinds[0], cgutils.unpack_tuple(builder, self._arguments[0]), strict=True)
        )
        arrays = [self._data(*part) for part in parts[:2]]
        start, stop = (self._context.cast(builder, at, kind, numba.intp) for kind, at in parts[2:])
        everywhere = ir.VectorType(cgutils.int32_t, self._n_lanes)(None)
        with cgutils.for_range(builder, stop, start=start) as loop:
            column, value = (builder.load(builder.gep(array, [loop.index])) for array in arrays)
            value = builder.insert_element(self.zeros, value, cgutils.int32_t(0))
            offset = builder.mul(
                builder.zext(column, index), index(self._n_vectors * self._n_lanes)
            )
            yield builder.shuffle_vector(value, value, everywhere), self.vectors(1, offset)

    def add_product(self, a: Any, b: Any, total: Any) -> None:
        """Add ab to the vector at the pointer ``total``."""
        builder, fused = self._builder, ["contract"]
        term = builder.fmul(a, b, flags=fused)
        builder.store(builder.fadd(builder.load(total, align=1), term, flags=fused), total, align=1)

    def copy(self, sources: list[Any], targets: list[Any]) -> None:
        """Copy vectors between pointers."""
        for source, target in zip(sources, targets, strict=True):
            self._builder.store(self._builder.load(source, align=1), target, align=1)

    def _data(self, kind: Any, array: Any) -> Any:
        return self._context.make_array(kind)(self._context, self._builder, array).data
