"""How inner loops are compiled."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from filelock import FileLock
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaError

Function = TypeVar("Function", bound=Callable[..., Any])

_LONGEST_WAIT_SECONDS = 300


def kernel(function: Function) -> Function:
    """Compile ``function`` on first use, for one thread, and keep the result on disk.

    Sums may be reordered so that they vectorise. NaN and infinity keep their meaning.
    """
    jit = partial(numba.njit, nogil=True, fastmath={"reassoc", "contract", "nsz"})
    try:
        dispatcher: Any = jit(cache=True)(function)
    except RuntimeError:
        # Neither the package's folder nor the user's cache can be written.
        return cast(Function, jit()(function))
    if hasattr(dispatcher, "compile"):
        dispatcher.compile = partial(_compile_safely, dispatcher, dispatcher.compile)
    return cast(Function, dispatcher)


def _compile_safely(dispatcher: Any, compile_: Callable[[Any], Any], signature: Any) -> Any:
    """Load or compile one signature, while no other process is at this kernel's cache.

    numba numbers the files of a cache without a lock, and lists a file before it writes it. Two
    compilations at once, or one cut short, would leave an index that points to the wrong code.
    """
    folder = Path(dispatcher.stats.cache_path)
    stem = f"{Path(dispatcher.py_func.__code__.co_filename).stem}.{dispatcher.__name__}"
    unfinished = folder / f"{stem}.unfinished"

    def discard_cache() -> None:
        with suppress(OSError):
            for path in folder.glob(f"{stem}-*"):
                path.unlink()

    # numba's own lock comes first, or two threads could each wait for the other.
    with global_compiler_lock, ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(FileLock(folder / f"{stem}.lock", _LONGEST_WAIT_SECONDS))
            if unfinished.exists():
                discard_cache()
            unfinished.touch()
            stack.callback(unfinished.unlink, missing_ok=True)
        # A cache may be unreadable, and then unwritable. The code is kept in memory even so.
        for _ in range(2):
            try:
                return compile_(signature)
            except BaseException as error:
                discard_cache()
                if isinstance(error, NumbaError) or not isinstance(error, Exception):
                    raise
        return compile_(signature)
