"""How inner loops are compiled."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile ``function`` on first use, for one thread, and keep the result on disk.

    Sums may be reordered so that they vectorise. NaN and infinity keep their meaning.
    """
    jit = partial(numba.njit, nogil=True, fastmath={"reassoc", "contract", "nsz"})
    try:
        return cast(Function, jit(cache=True)(function))
    except RuntimeError:
        # Neither the package's folder nor the user's cache can be written.
        return cast(Function, jit()(function))
