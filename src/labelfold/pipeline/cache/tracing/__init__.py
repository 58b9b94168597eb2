"""What the user's code turned out to use, which no reading of its syntax could foresee."""

import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

from labelfold.pipeline.cache.fingerprints import imported_packages
from labelfold.pipeline.cache.tracing.sitecustomize import VARIABLE, Tracer
from labelfold.pipeline.locations import PACKAGE_ROOT, PYTHON_FOLDERS
from labelfold.pipeline.store.layout import RESULTS


class Usage(NamedTuple):
    """Each file's checksum when it was first read, and the top-level modules imported."""

    files: dict[str, str]
    packages: set[str]


def start_tracing(log: Path) -> None:
    """Trace this process, and every Python that it starts, for the rest of its life."""
    log.touch()
    folders = [*PYTHON_FOLDERS, PACKAGE_ROOT, RESULTS, os.environ.get("LABELFOLD_CACHE")]
    settings = {
        "log": str(log.absolute()),
        "project": str(Path.cwd()),
        "ignored": [f"{Path(folder).resolve()}{os.sep}" for folder in filter(None, folders)],
        # By the clock of the file system, which need not be that of this machine.
        "started": log.stat().st_ctime,
    }
    os.environ[VARIABLE] = json.dumps(settings)
    paths = [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    Tracer(**settings).install()  # type: ignore[arg-type]


def read_usage(log: Path) -> Usage:
    """What was traced. A file that the job wrote is none of its inputs."""
    lines = log.read_text().splitlines(keepends=True) if log.exists() else []
    # A process that the job left running may be in the middle of a line.
    found = [json.loads(line) for line in lines if line.endswith("\n")]
    written = {name for kind, name, _ in found if kind == "written"}
    files = {
        name: checksum
        for kind, name, checksum in reversed(found)
        if kind == "read" and name not in written
    }
    packages = {name for kind, name, _ in found if kind == "package"}
    # Libraries that were loaded before the job began show only in the syntax.
    packages.update(*(imported_packages(Path(name)) for name in files if name.endswith(".py")))
    return Usage(files, packages - sys.stdlib_module_names)
