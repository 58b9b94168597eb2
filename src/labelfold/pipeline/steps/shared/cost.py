"""What a stretch of work costs in time and memory, without numba's first-use compilation."""

import os
import resource
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

import numpy as np
import psutil
from numba.core import event

# numba holds this lock while it compiles, or loads what it compiled earlier.
_COMPILING = "numba:compiler_lock"
_SECONDS_BETWEEN_LOOKS = 0.25


class Cost(event.Listener):
    """A context that measures the work within it, and that of the processes which it starts.

    Attributes
    ----------
    seconds, cpu_seconds : float
    memory_mb : float
        How far resident memory rose above its level at the start. Other processes are sampled, so
        a brief peak of theirs can be missed.
    """

    def __enter__(self) -> Self:
        self._compiler = threading.local()
        self._excluded = np.zeros(2)
        self._peak = self._peak_of_children = 0
        self._done = threading.Event()
        self._watcher = threading.Thread(target=self._watch_children, daemon=True)
        self._watcher.start()
        event.register(_COMPILING, self)
        self._children_at_start = _cpu_of_children()
        self._level = _restart_peak()
        self._start = np.array([time.perf_counter(), time.process_time()])
        return self

    def __exit__(self, *_: object) -> None:
        spent = np.array([time.perf_counter(), time.process_time()]) - self._start
        self._done.set()
        self._watcher.join()
        event.unregister(_COMPILING, self)
        self.seconds, own_cpu = np.maximum(spent - self._excluded, 0).tolist()
        self.cpu_seconds = own_cpu + max(_cpu_of_children() - self._children_at_start, 0)
        self.memory_mb = (max(self._peak, _peak() - self._level) + self._peak_of_children) / 1e6

    def on_start(self, _: event.Event) -> None:
        """Pause. The lock is taken again for each function that the first one calls."""
        pause = self._compiler
        pause.depth = getattr(pause, "depth", 0) + 1
        if pause.depth == 1:
            self._peak = max(self._peak, _peak() - self._level)
            pause.level = _restart_peak()
            pause.start = np.array([time.perf_counter(), time.thread_time()])

    def on_end(self, _: event.Event) -> None:
        """Resume. What the compiler keeps in memory counts as there from the start."""
        pause = self._compiler
        pause.depth -= 1
        if not pause.depth:
            self._excluded += np.array([time.perf_counter(), time.thread_time()]) - pause.start
            self._level += _restart_peak() - pause.level

    def _watch_children(self) -> None:
        while not self._done.wait(_SECONDS_BETWEEN_LOOKS):
            started, total = time.thread_time(), 0
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    # Unique memory, since a forked child shares most of its pages with us.
                    total += child.memory_full_info().uss
            self._peak_of_children = max(self._peak_of_children, total)
            self._excluded[1] += time.thread_time() - started


def _cpu_of_children() -> float:
    """Of those that have ended, and of those that wait for more work, as joblib's do."""
    total = sum(os.times()[2:4])
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(child.cpu_times()[:4])
    return total


def _peak() -> int:
    """This process's most resident bytes so far."""
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def _restart_peak() -> int:
    """Lower the recorded peak to the present level, where the system allows it, and return it."""
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")
    return _peak()
