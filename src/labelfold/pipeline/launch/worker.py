"""Calling a step in a process of its own, which may crash, hang or exit without taking us along."""

import errno
import os
import pickle
import signal
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from typing import IO, Any, NoReturn

from labelfold.errors import ArtifactError, DownloadError, LabelfoldError


class StepError(LabelfoldError):
    """A step failed by a fault of its own, so that running it again would not help."""


class OutOfMemoryError(StepError):
    """A step ran out of memory, or was killed as if it had. With more it might succeed."""


def is_permanent(error: BaseException) -> bool:
    """Whether an error says something about the method, and not about this run or machine."""
    out_of_space = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    passing = ArtifactError | DownloadError | ConnectionError | KeyboardInterrupt
    return not (out_of_space or isinstance(error, passing))


def cause_of(error: BaseException) -> str:
    """One line about an error."""
    if isinstance(error, LabelfoldError):
        return str(error)
    if isinstance(error, SystemExit):
        frame = traceback.extract_tb(error.__traceback__)[-1]
        code = "" if error.code is None else repr(error.code)
        return f"sys.exit({code}) was called in {frame.filename}, line {frame.lineno}."
    return f"{type(error).__name__}: {error}"


def call_in_worker(function: Callable[[], Any], timeout_minutes: float | None) -> Any:
    """The result of ``function`` in a forked process. Raises ``StepError`` if that fails."""
    sys.stdout.flush()
    sys.stderr.flush()
    # A file, as a pipe would stay open for as long as any process that the step starts.
    with tempfile.TemporaryFile() as outcome:
        if not (worker := os.fork()):
            _work(function, outcome)
        timed_out = threading.Event()

        def time_out() -> None:
            timed_out.set()
            os.kill(worker, signal.SIGKILL)

        timer = threading.Timer(60 * (timeout_minutes or 0), time_out)
        if timeout_minutes:
            timer.start()
        status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
        timer.cancel()
        if timed_out.is_set():
            raise StepError(f"Timed out after {timeout_minutes:g} minutes (timeout_minutes).")
        if status == -signal.SIGTERM:
            raise ArtifactError("the job's process was told to stop.")
        outcome.seek(0)
        try:
            result = pickle.load(outcome)
        except (EOFError, pickle.UnpicklingError):
            how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            kind = OutOfMemoryError if status == -signal.SIGKILL else StepError
            raise kind(
                f"the job's process died ({how}). It may have crashed or run out of memory."
            ) from None
    if isinstance(result, Exception):
        raise result
    return result


def _work(function: Callable[[], Any], outcome: IO[bytes]) -> NoReturn:
    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        sys.breakpointhook = _refuse_breakpoint
        try:
            result = pickle.dumps(function())
        except BaseException as error:
            if not isinstance(error, LabelfoldError):
                traceback.print_exc()
            own = OutOfMemoryError if isinstance(error, MemoryError) else StepError
            kind = own if is_permanent(error) else ArtifactError
            result = pickle.dumps(kind(cause_of(error)))
        outcome.write(result)
        for stream in (outcome, sys.stdout, sys.stderr):
            stream.flush()
    finally:
        # An orderly exit would wait for every thread and pool that the step has left open.
        os._exit(0)


def _refuse_breakpoint(*args: object, **kwargs: object) -> NoReturn:
    frame = traceback.extract_stack()[-2]
    raise RuntimeError(
        f"breakpoint() in {frame.filename}, line {frame.lineno}: a job has no terminal to debug in."
    )
