"""Notes which of the user's files a process reads, and which packages those import.

A job puts this folder on PYTHONPATH, so every Python that it starts runs this file too. That may
be any Python, so only the standard library is used.
"""

import contextlib
import hashlib
import importlib.machinery
import importlib.util
import inspect
import json
import os
import sys
from pathlib import Path

VARIABLE = "LABELFOLD_TRACE"


class Tracer:
    """Appends a line of JSON to ``log`` for each finding: its kind, a name and a checksum.

    Modules count anywhere outside ``ignored`` and installed packages. Other files count within
    ``project``, if they are older than the job, which ``started`` then.
    """

    def __init__(self, log: str, project: str, ignored: list, started: float) -> None:
        self.log, self.project, self.started = log, project, started
        self.ignored = tuple(ignored)
        self.seen: set = set()
        self.modules: set = set()

    def install(self) -> None:
        """Trace this process and its forks from now on."""
        sys.addaudithook(self._audit)
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        """Note what the user's code imports by a computed name. Other finders then find it."""
        frame = inspect.currentframe()
        while frame and (frame.f_code.co_filename == __file__ or _is_machinery(frame.f_globals)):
            frame = frame.f_back
        if frame and os.path.realpath(frame.f_code.co_filename) in self.modules:
            self._note("package", name.partition(".")[0])

    def _audit(self, event: str, arguments: tuple) -> None:
        if event in _EVENTS and isinstance(arguments[_EVENTS[event]], (str, bytes, os.PathLike)):
            name = os.fsdecode(arguments[_EVENTS[event]])
            if "/site-packages/" in name or "/dist-packages/" in name or name == self.log:
                return
            # An error here would surface in the code that is being traced.
            with contextlib.suppress(OSError, ValueError):
                if event == "os.rename" or (event == "open" and arguments[2] & _WRITING):
                    self._found("written", name)
                elif name.endswith(".pyc"):
                    self._found_cached(Path(name))
                else:
                    self._found("read" if event == "open" else "module", name)

    def _found_cached(self, cached: Path) -> None:
        source = importlib.util.source_from_cache(str(cached))
        # Python trusts its cache by size and time, which an edited copy can share.
        if self._found("module", source) and Path(source).stat().st_ctime >= cached.stat().st_mtime:
            cached.unlink()

    def _found(self, kind: str, name: str) -> bool:
        if (kind, os.getcwd(), name) in self.seen:  # noqa: PTH109
            return False
        self.seen.add((kind, os.getcwd(), name))  # noqa: PTH109
        path = Path(name).absolute()
        real = os.path.realpath(path)
        # Links are kept as they are, since one may come to point elsewhere.
        relative = os.path.relpath(path, self.project)
        parts = Path(relative).parts
        if real.startswith(self.ignored):
            return False
        if kind == "written":
            self._note(kind, relative)
            return True
        if kind == "read" and not name.endswith(".py"):
            # Hidden folders hold caches, and a new file is the work of a program that the job ran.
            if any(part.startswith(".") for part in parts[:-1]):
                return False
            if path.stat().st_ctime >= self.started:
                return False
        elif kind == "read" and parts[0] == os.pardir:
            return False
        if not path.is_file() or ("noted", relative) in self.seen:
            return path.is_file()
        self.seen.add(("noted", relative))
        self.modules.add(real)
        checksum = hashlib.sha256()
        with path.open("rb") as file:
            for block in iter(lambda: file.read(1 << 20), b""):
                checksum.update(block)
        self._note("read", relative, checksum.hexdigest())
        return True

    def _note(self, kind: str, name: str, checksum: str = "") -> None:
        with Path(self.log).open("a") as log:
            log.write(json.dumps([kind, name, checksum]) + "\n")


# The audit events that touch a file, and which argument names it.
_EVENTS = {"open": 0, "os.rename": 1, "import": 1, "ctypes.dlopen": 0}
_WRITING = os.O_WRONLY | os.O_RDWR


def _is_machinery(namespace: dict) -> bool:
    return "importlib" in namespace.get("__name__", "") or namespace.get("__name__") == "pkgutil"


def _run_the_shadowed_sitecustomize() -> None:
    others = [folder for folder in sys.path if Path(folder) != Path(__file__).parent]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if __name__ == "sitecustomize":
    _run_the_shadowed_sitecustomize()
    if VARIABLE in os.environ:
        Tracer(**json.loads(os.environ[VARIABLE])).install()
