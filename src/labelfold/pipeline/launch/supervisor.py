"""The process that answers for a job: however the job ends, all of its processes end with it."""

import ctypes
import os
import select
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

import psutil

from labelfold.errors import LabelfoldError

_PR_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 3


def supervise(launcher: socket.socket, job: Callable[[], None], *watched: int) -> NoReturn:
    """Do the job and send the launcher its status.

    The job is given up as soon as the other end of ``launcher`` or of a ``watched`` pipe closes.
    """
    # In a session of its own, the supervisor outlives a kill of the whole run, and can clear up.
    os.setsid()
    if sys.platform == "linux":
        # Orphans come to this process, even those that have left its session.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    # Nobody is there to answer a prompt.
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    os.register_at_fork(after_in_child=launcher.close)
    signal.signal(signal.SIGTERM, lambda *_: _end(launcher, 1))
    launcher.sendall(os.getpid().to_bytes(4))

    def watch() -> None:
        select.select([launcher.fileno(), *watched], [], [])
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
    try:
        job()
    except LabelfoldError as error:
        print(f"Error: {error}", file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    else:
        _end(launcher, 0)
    _end(launcher, 1)


def _end(launcher: socket.socket, status: int) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    try:
        _end_descendants()
        sys.stdout.flush()
        sys.stderr.flush()
        launcher.sendall(bytes([status]))
    finally:
        os.killpg(0, signal.SIGKILL)
        os._exit(status)


def _end_descendants() -> None:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return
    # Asked first, so that joblib's and multiprocessing's trackers get to free shared memory.
    for number in (signal.SIGTERM, signal.SIGKILL):
        descendants = psutil.Process().children(recursive=True)
        for process in descendants:
            with suppress(psutil.Error):
                process.send_signal(number)
        psutil.wait_procs(descendants, _GRACE_SECONDS)
