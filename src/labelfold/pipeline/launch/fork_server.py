"""A process that imports the heavy libraries once, and forks for each local job.

Importing scikit-learn takes longer than most jobs do. Only other people's libraries are loaded in
advance: each job imports labelfold's steps and the user's code afresh.
"""

import atexit
import gc
import json
import os
import shutil
import socket
import socketserver
import subprocess
import sys
import threading
import traceback
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from labelfold.pipeline.launch.launcher import run_here

_PRELOADED = ("sklearn.ensemble", "sklearn.linear_model", "pandas", "pyarrow.parquet")
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def start(address: Path) -> None:
    """Serve at ``address``, in a new private folder, for as long as this process lives.

    If that fails, jobs find no server and start by themselves.
    """
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            address.parent.mkdir(mode=0o700)
            atexit.register(shutil.rmtree, address.parent, ignore_errors=True)
            listener.bind(str(address))
        except OSError:
            return
        listener.listen(socket.SOMAXCONN)
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            env=os.environ | dict.fromkeys(_THREAD_VARIABLES, "1"),
        )
    atexit.register(server.communicate)


class _JobHandler(socketserver.BaseRequestHandler):
    """Runs in the forked process."""

    def handle(self) -> None:
        _, (stdout, stderr), _, _ = socket.recv_fds(self.request, 1, 2)
        os.dup2(stdout, sys.stdout.fileno())
        os.dup2(stderr, sys.stderr.fileno())
        stream = self.request.makefile("rb")
        arguments, environment = json.loads(stream.readline())
        os.environ.update(environment)
        _exit_at_end_of(stream)
        self.request.sendall(b"!")
        status = _run(arguments)
        sys.stdout.flush()
        sys.stderr.flush()
        self.request.sendall(bytes([status]))


class _Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    # Snakemake decides how many jobs run at once.
    max_children = sys.maxsize


def _run(arguments: list[str]) -> int:
    try:
        run_here(arguments)
    except SystemExit as stop:
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


def _exit_at_end_of(stream: BinaryIO) -> None:
    """End this process as soon as the one at the other end is gone, however that came about."""

    def watch() -> None:
        stream.read()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _serve(descriptor: int) -> None:
    _exit_at_end_of(os.fdopen(os.dup(sys.stdin.fileno()), "rb", buffering=0))
    for name in _PRELOADED:
        import_module(name)
    # These load most of themselves on first use.
    import_module("numba").njit(lambda: 0)()
    import_module("pydantic").create_model("Empty")
    # The collector would touch, and so copy, every page that the children share.
    gc.freeze()
    server = _Server("", _JobHandler, bind_and_activate=False)
    server.socket = socket.socket(fileno=descriptor)
    server.serve_forever()


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
