"""Work in further processes, none of which outlives this one."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from multiprocessing import Pipe, get_context
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from labelfold.errors import LabelfoldError

# Starting further processes takes seconds, which fewer pieces do not repay.
_PIECES_IN_ONE_PROCESS = 4

_Kept = TypeVar("_Kept")
_Given = TypeVar("_Given")
_Result = TypeVar("_Result")
_worker: dict[str, Callable[..., Any]] = {}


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
    with _workers(function, jobs, "--jobs 1") as (submit, _):
        for piece in chain([following], pieces):
            waiting.append((piece, submit(piece[1]).result()))
            if len(waiting) > jobs:
                first, future = waiting.popleft()
                yield first, future.result()
        yield from ((piece, future.result()) for piece, future in waiting)


@contextmanager
def started(task: Callable[[], _Result], beside: bool) -> Iterator[Callable[[], _Result]]:
    """Yield what gives the result of a task, which runs ``beside`` the block, or else before it."""
    if not beside:
        result = task()
        yield lambda: result
        return
    # A failure in the block does not wait for the task.
    with (
        _workers(partial(_giving_way, task), 1, "OMP_NUM_THREADS=1") as (submit, lifeline),
        lifeline,
    ):
        submitted = submit()
        yield lambda: submitted.result().result()


def _giving_way(task: Callable[[], _Result]) -> _Result:
    """The first process uses all cores for part of its work, and leaves them idle for the rest."""
    if hasattr(os, "nice"):
        os.nice(5)
    return task()


@contextmanager
def _workers(
    function: Callable[..., _Result], jobs: int, way_out: str
) -> Iterator[tuple[Callable[..., Future[Future[_Result]]], Connection]]:
    """What submits the function's arguments, and a connection whose closing ends the workers."""
    theirs, lifeline = Pipe(duplex=False)
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), _start_worker, (function, theirs))
    # Signals interrupt only the main thread, and a worker that is half started is nobody's.
    starter = ThreadPoolExecutor(1)
    with theirs, lifeline:
        try:
            yield partial(starter.submit, pool.submit, _work), lifeline
        except BrokenProcessPool:
            raise LabelfoldError(f"A worker was killed, maybe for memory. Try {way_out}.") from None
        finally:
            starter.shutdown()
            pool.shutdown(cancel_futures=True)


def _start_worker(function: Callable[..., Any], lifeline: Connection) -> None:
    threadpool_limits(1)
    _worker["function"] = function
    # Ctrl-C reaches all processes, and the first one ends the others.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=[lifeline], daemon=True).start()


def _end_with(lifeline: Connection) -> None:
    """A process that is killed outright cannot end its workers, but its connections close."""
    lifeline.poll(None)
    os._exit(1)


def _work(*arguments: Any) -> Any:
    return _worker["function"](*arguments)
