"""CPU time and peak memory of a piece of work, on one thread, in a process of its own."""

import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

# Loads the data and the libraries, which is not timed, and returns the work.
Setup = Callable[[], Callable[[], Any]]

# Work is repeated until it has had this many runs or seconds.
MAX_RUNS = 4
MAX_SECONDS = 8


class Measurement(NamedTuple):
    """The fastest run, and the first, which also loads the compiled kernels."""

    seconds: float
    first_seconds: float
    peak_megabytes: float
    result: Any


def measure(
    setup: Setup, max_runs: int = MAX_RUNS, max_seconds: float = MAX_SECONDS
) -> Measurement:
    """Run ``setup`` and its work in a new process. Peak memory includes data and libraries."""
    # A spawned process would report this process's peak if that is higher than its own.
    with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as pool:
        return pool.submit(_measure_here, setup, max_runs, max_seconds).result()


def _measure_here(setup: Setup, max_runs: int, max_seconds: float) -> Measurement:
    work, seconds = setup(), []
    with threadpool_limits(1):
        while len(seconds) < max_runs and sum(seconds) < max_seconds:
            start = time.process_time()
            result = work()
            seconds.append(time.process_time() - start)
    peak = peak_megabytes(resource.getrusage(resource.RUSAGE_SELF))
    return Measurement(min(seconds), seconds[0], peak, result)


def peak_megabytes(usage: resource.struct_rusage) -> float:
    """macOS counts bytes, and Linux kibibytes."""
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
