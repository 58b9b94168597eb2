"""A job's dynamic dependencies: what the user's code used, which its syntax could not foretell."""

import glob
import json
import os
import sys
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from labelfold.pipeline.cache.fingerprints import imported_packages
from labelfold.pipeline.cache.tracing.sitecustomize import (
    FOLDER,
    MISSING,
    VARIABLE,
    Tracer,
    matches_of,
    state_of,
)
from labelfold.pipeline.job import digest
from labelfold.pipeline.locations import PACKAGE_ROOT, PYTHON_FOLDERS
from labelfold.pipeline.store.layout import RESULTS

# In place of a state, for what the job saw in two. Nothing equals it, so the job runs again.
_UNSTEADY = "changed during the job"


class Trace(NamedTuple):
    """What a job used.

    Attributes
    ----------
    paths : dict
        The state of each path that it opened or tested: a checksum, "folder" or "missing".
    listings : dict
        For each glob pattern that it searched or listed, a checksum of the matches.
    packages : set
        The top-level modules that the user's code imported.
    """

    paths: dict[str, str]
    listings: dict[str, str]
    packages: set[str]


def start_tracing(log: Path) -> None:
    """Trace this process, and every Python that it starts, for the rest of its life."""
    log.touch()
    folders = [*PYTHON_FOLDERS, PACKAGE_ROOT, RESULTS, os.environ.get("LABELFOLD_CACHE")]
    settings: dict[str, Any] = {
        "log": str(log.absolute()),
        "project": str(Path.cwd()),
        "results": RESULTS.name,
        "ignored": [f"{Path(folder).resolve()}{os.sep}" for folder in filter(None, folders)],
    }
    os.environ[VARIABLE] = json.dumps(settings)
    paths = [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    Tracer(**settings).install()


def read_trace(log: Path) -> Trace:
    """What a job that has ended used. Its own files are none of its inputs."""
    found: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for line in log.read_text().splitlines(keepends=True) if log.exists() else []:
        # A process that the job left running may be in the middle of a line.
        if line.endswith("\n"):
            kind, name, value = json.loads(line)
            found[kind][name].append(value)
    paths = {name: _agreed(states) for name, states in found["read"].items()}
    changed = {name for name in found["updated"] if state_of(name) != paths.get(name)}
    own = {*found["written"], *found["created"], *changed}
    own |= {name for name in paths if paths[name] != MISSING and _lies_in(name, found["created"])}
    paths = {name: paths[name] for name in sorted(paths.keys() - own)}
    outputs = _output_folders(own, paths)
    listings = {
        pattern: _listing(pattern, sights, own)
        for pattern, sights in sorted(found["listed"].items())
        if not _lies_in(pattern, outputs)
    }
    # Libraries that were loaded before the job began show only in the syntax.
    imported = [imported_packages(Path(name)) for name in paths if name.endswith(".py")]
    return Trace(paths, listings, set(found["package"]).union(*imported) - sys.stdlib_module_names)


def listing_of(pattern: str) -> str:
    """The present counterpart of an entry of ``Trace.listings``."""
    return digest(_matches(pattern))


def is_file_state(state: str) -> bool:
    """Whether an entry of ``Trace.paths`` is that of a file."""
    return state not in (MISSING, FOLDER)


def _matches(pattern: str) -> list[str]:
    return matches_of(pattern, str(Path.cwd()), RESULTS.name)


def _listing(pattern: str, sights: list[list[str]], own: set[str]) -> str:
    """What the pattern has to match: others' files as the job saw them, its own as it left them."""
    left = own.intersection(_matches(pattern)) if own else set()
    return _agreed([digest(sorted(set(matches) - own | left)) for matches in sights])


def _output_folders(own: set[str], paths: dict[str, str]) -> set[str]:
    """Where the job wrote and read nothing. A logger lists such a folder to find a free name."""
    read = {str(folder) for n in paths if is_file_state(paths[n]) for folder in Path(n).parents}
    gone = {name for name in own if not Path(name).exists()}
    return set(map(glob.escape, {str(Path(name).parent) for name in own} - read - {"."} | gone))


def _lies_in(name: str, folders: Collection[str]) -> bool:
    return any(str(parent) in folders for parent in Path(name).parents)


def _agreed(states: list[str]) -> str:
    return states[0] if len(set(states)) == 1 else _UNSTEADY
