"""Apply a function to a stream of pieces in several processes, none of which outlives this one."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from multiprocessing import get_context, parent_process
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from labelfold.errors import LabelfoldError

# Starting further processes takes seconds, which fewer pieces do not repay.
_PIECES_IN_ONE_PROCESS = 4

_Kept = TypeVar("_Kept")
_Given = TypeVar("_Given")
_Result = TypeVar("_Result")
_worker: dict[str, Callable[[Any], Any]] = {}


def map_in_order(
    function: Callable[[_Given], _Result], pieces: Iterable[tuple[_Kept, _Given]], jobs: int
) -> Generator[tuple[tuple[_Kept, _Given], _Result], None, None]:
    """Each pair, with the result for its second part. Only a few are in flight at a time.

    Closing the generator ends the workers.
    """
    pieces = iter(pieces)
    for piece in islice(pieces, _PIECES_IN_ONE_PROCESS if jobs > 1 else None):
        yield piece, function(piece[1])
    if (following := next(pieces, None)) is None:
        return
    waiting: deque[tuple[tuple[_Kept, _Given], Future[_Result]]] = deque()
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), _start_worker, (function,))
    # Signals interrupt only the main thread, and a worker that is half started is nobody's.
    starter = ThreadPoolExecutor(1)
    try:
        for piece in chain([following], pieces):
            waiting.append((piece, starter.submit(pool.submit, _work, piece[1]).result()))
            if len(waiting) > jobs:
                first, future = waiting.popleft()
                yield first, future.result()
        yield from ((piece, future.result()) for piece, future in waiting)
    except BrokenProcessPool:
        raise LabelfoldError("A worker was killed, maybe for memory. Try --jobs 1.") from None
    finally:
        starter.shutdown()
        pool.shutdown(cancel_futures=True)


def _start_worker(function: Callable[[Any], Any]) -> None:
    threadpool_limits(1)
    _worker["function"] = function
    # Ctrl-C reaches all processes, and the first one ends the others.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A process that is killed outright cannot end its workers."""
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _work(given: Any) -> Any:
    return _worker["function"](given)
