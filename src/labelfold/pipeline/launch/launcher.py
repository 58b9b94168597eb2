"""The script that starts every job: ``launcher.py SOCKET SNAPSHOT STEP WILDCARD...``.

It hands the job to the fork server at SOCKET if there is one, and otherwise does it itself.
"""

import json
import os
import socket
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path


def run_here(arguments: list[str]) -> None:
    """Do the job with the labelfold that this file is part of.

    A job then runs the very code that was fingerprinted, even in a conda environment that holds
    only the dependencies.
    """
    spec = spec_from_file_location("labelfold", Path(__file__).parents[2] / "__init__.py")
    assert spec is not None
    assert spec.loader is not None
    sys.modules["labelfold"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["labelfold"])

    from labelfold.pipeline.launch.runner import main

    main(*arguments)


def run_on_server(address: str, arguments: list[str]) -> int | None:
    """The job's exit status, or None if no server took it."""
    # The server's numerical libraries were loaded for one thread.
    if not address or os.environ.get("OMP_NUM_THREADS") != "1":
        return None
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(address)
            socket.send_fds(connection, [b"?"], [sys.stdout.fileno(), sys.stderr.fileno()])
            connection.sendall(json.dumps([arguments, dict(os.environ)]).encode() + b"\n")
            if not connection.recv(1):
                return None
        except OSError:
            return None
        if status := connection.recv(1):
            return status[0]
    sys.exit("Error: the job's process died. It may have crashed or run out of memory.")


if __name__ == "__main__":
    status = run_on_server(sys.argv[1], sys.argv[2:])
    if status is None:
        run_here(sys.argv[2:])
    sys.exit(status)
