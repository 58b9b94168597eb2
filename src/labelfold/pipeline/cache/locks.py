"""One lock for each key, as the bytes of one file. A process that dies gives its locks up."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from labelfold.files import remove
from labelfold.pipeline.job import Job
from labelfold.pipeline.store.layout import RESULTS, STATE

_LOCKS = STATE / "locks"


@contextmanager
def key_lock(job: Job) -> Iterator[None]:
    """Wait until no job of the same key is running, and keep others waiting."""
    STATE.mkdir(parents=True, exist_ok=True)
    with _LOCKS.open("a") as file:
        # On a file system without locks, the work is merely done twice.
        with suppress(OSError):
            fcntl.lockf(file, fcntl.LOCK_EX, 1, int(job.key[:7], 16))
        yield


def sweep_partial_files() -> None:
    """Delete what killed jobs have left half written, unless a job of another run is at work."""
    with _LOCKS.open("a") as file, suppress(OSError):
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        for folder, subfolders, names in os.walk(RESULTS):
            for name in (*subfolders, *names):
                if name.startswith(".partial-"):
                    remove(Path(folder, name))
