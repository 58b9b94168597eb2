"""A sparse row against several weight vectors at once, each in a lane of a vector register.

These are written as vector instructions, as the compiler would unroll so short a loop instead.
They are for compiled code. ``row`` is a tuple (indices, values, start, stop), ``weights`` has
``N_LANES`` columns, and all numbers are contiguous float32.
"""

from collections.abc import Callable
from typing import Any, no_type_check

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from labelfold.numerics.large.sparse_product import aligned_rows
from labelfold.typing import Floats

N_LANES = 8

_VECTOR = ir.VectorType(ir.FloatType(), N_LANES)


def new_weights(n_columns: int) -> Floats:
    """An empty array of ``weights``, none of whose rows straddles two cache lines."""
    return aligned_rows(n_columns, N_LANES, np.dtype(np.float32))


@no_type_check
@intrinsic
def dot_row(typing, row, weights, out):
    """out = Σ values[i] weights[indices[i]], for i from start to stop."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        total = cgutils.alloca_once_value(builder, _VECTOR(None))

        def add(value: Any, weight: Any) -> None:
            term = builder.fmul(value, builder.load(weight, align=4))
            builder.store(builder.fadd(builder.load(total), term), total)

        _for_entries(context, builder, signature, arguments, add)
        out = _vectors(context, builder, signature.args[2], arguments[2])
        builder.store(builder.load(total), out, align=4)

    return numba.void(row, weights, out), generate


@no_type_check
@intrinsic
def add_row(typing, row, weights, steps):
    """weights[indices[i]] += values[i] steps, for i from start to stop."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        steps = builder.load(_vectors(context, builder, signature.args[2], arguments[2]), align=4)

        def add(value: Any, weight: Any) -> None:
            term = builder.fmul(value, steps)
            builder.store(builder.fadd(builder.load(weight, align=4), term), weight, align=4)

        _for_entries(context, builder, signature, arguments, add)

    return numba.void(row, weights, steps), generate


def _vectors(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(data, _VECTOR.as_pointer())


def _for_entries(
    context: Any, builder: Any, signature: Any, arguments: Any, visit: Callable[[Any, Any], None]
) -> None:
    """Visit each entry of the row: its value in every lane, and a pointer to its weights."""
    kinds, parts = signature.args[0], cgutils.unpack_tuple(builder, arguments[0])
    indices, values = (context.make_array(kinds[i])(context, builder, parts[i]) for i in (0, 1))
    start, stop = (context.cast(builder, parts[i], kinds[i], numba.intp) for i in (2, 3))
    weights = _vectors(context, builder, signature.args[1], arguments[1])
    everywhere = ir.VectorType(cgutils.int32_t, N_LANES)(None)
    with cgutils.for_range(builder, stop, start=start) as loop:
        index, value = (builder.load(builder.gep(a.data, [loop.index])) for a in (indices, values))
        value = builder.insert_element(_VECTOR(None), value, cgutils.int32_t(0))
        visit(builder.shuffle_vector(value, value, everywhere), builder.gep(weights, [index]))
