"""The script that starts every job: ``launcher.py SOCKET SNAPSHOT STEP WILDCARD...``.

It has the fork server at SOCKET start the job's supervisor if there is one, and otherwise starts
the supervisor itself. ``launcher.py --serve DESCRIPTOR`` is that server.
"""

import json
import os
import signal
import socket
import sys
from contextlib import suppress
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path


def load_labelfold() -> None:
    """Import the labelfold that this file is part of.

    A job then runs the very code that was fingerprinted, even in a conda environment that holds
    only the dependencies.
    """
    spec = spec_from_file_location("labelfold", Path(__file__).parents[2] / "__init__.py")
    assert spec is not None
    assert spec.loader is not None
    sys.modules["labelfold"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["labelfold"])


def run_on_server(address: str, arguments: list[str]) -> int | None:
    """The job's exit status, or None if no server took it."""
    # The server's numerical libraries were loaded for one thread.
    if not address or os.environ.get("OMP_NUM_THREADS") != "1":
        return None
    with socket.socket(socket.AF_UNIX) as connection, suppress(OSError):
        connection.connect(address)
        socket.send_fds(connection, [b"?"], [sys.stdout.fileno(), sys.stderr.fileno()])
        connection.sendall(json.dumps([arguments, dict(os.environ)]).encode() + b"\n")
        return _await_supervisor(connection)
    return None


def run_here(arguments: list[str]) -> int | None:
    """The job's exit status, or None if its supervisor could not start."""
    ours, theirs = socket.socketpair()
    if not os.fork():
        ours.close()
        load_labelfold()
        from labelfold.pipeline.launch.runner import main
        from labelfold.pipeline.launch.supervisor import supervise

        supervise(theirs, lambda: main(*arguments))
    theirs.close()
    status = _await_supervisor(ours)
    os.wait()
    return status


def _await_supervisor(connection: socket.socket) -> int | None:
    if not (supervisor := connection.recv(4, socket.MSG_WAITALL)):
        return None
    if status := connection.recv(1):
        return status[0]
    with suppress(OSError):
        os.killpg(int.from_bytes(supervisor), signal.SIGKILL)
    sys.exit("Error: the job's process died. It may have crashed or run out of memory.")


if __name__ == "__main__":
    if sys.argv[1] == "--serve":
        load_labelfold()
        from labelfold.pipeline.launch.fork_server import serve

        serve(int(sys.argv[2]))
    status = run_on_server(sys.argv[1], sys.argv[2:])
    if status is None:
        status = run_here(sys.argv[2:])
    sys.exit(1 if status is None else status)
