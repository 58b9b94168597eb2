"""A process that imports the heavy libraries once, and forks for each local job.

Importing scikit-learn takes longer than most jobs do. No method and none of the user's code is
loaded in advance: each job imports those afresh.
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
from importlib import import_module
from pathlib import Path

from labelfold.pipeline.cache.packages import library_version, used_libraries, version_of
from labelfold.pipeline.launch.runner import main
from labelfold.pipeline.launch.supervisor import supervise
from labelfold.pipeline.locations import LAUNCHER
from labelfold.pipeline.plan import step_module

_PRELOADED = (
    "sklearn.ensemble",
    "sklearn.linear_model",
    "pandas",
    *map(step_module, ("split", "tune", "fit", "score")),
)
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
            [sys.executable, "-P", LAUNCHER, "--serve", str(listener.fileno())],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            env=os.environ | dict.fromkeys(_THREAD_VARIABLES, "1"),
        )
    atexit.register(server.communicate)


def serve(descriptor: int) -> None:
    """Take jobs from the listening socket until standard input closes, as Snakemake ends."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
    for name in _PRELOADED:
        import_module(name)
    # numba loads most of itself on first use, and versions are cached.
    import_module("numba").njit(lambda: 0)()
    for module in used_libraries():
        library_version(module)
    version_of("numba")
    # The collector would touch, and so copy, every page that the children share.
    gc.freeze()
    server = _Server("", _JobHandler, bind_and_activate=False)
    server.socket = socket.socket(fileno=descriptor)
    server.serve_forever()


class _JobHandler(socketserver.BaseRequestHandler):
    """Runs in the forked process."""

    def handle(self) -> None:
        self.server.socket.close()  # type: ignore[attr-defined]
        _, descriptors, _, _ = socket.recv_fds(self.request, 1, 2)
        for descriptor, stream in zip(descriptors, (sys.stdout, sys.stderr), strict=True):
            os.dup2(descriptor, stream.fileno())
            os.close(descriptor)
        with self.request.makefile("rb") as request:
            arguments, environment = json.loads(request.readline())
        os.environ.update(environment)
        supervise(self.request, lambda: main(*arguments), os.dup(sys.stdin.fileno()))


class _Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    # Snakemake decides how many jobs run at once.
    max_children = sys.maxsize
