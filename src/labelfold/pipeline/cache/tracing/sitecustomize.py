"""Logs which of the user's files a process looks at or writes, and which packages those import.

A job puts this folder on PYTHONPATH, so every Python that it starts runs this file too. That may
be any Python, so only the standard library is used.
"""

from __future__ import annotations

import contextlib
import glob
import hashlib
import importlib.machinery
import importlib.util
import json
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from types import FrameType
from typing import Any

VARIABLE = "LABELFOLD_TRACE"
MISSING, FOLDER = "missing", "folder"


def state_of(name: str) -> str:
    """A file's checksum, or else ``FOLDER`` or ``MISSING``."""
    path = Path(name)
    if not path.is_file():
        return FOLDER if path.is_dir() else MISSING
    checksum = hashlib.sha256()
    with path.open("rb") as file:
        for block in iter(lambda: file.read(1 << 20), b""):
            checksum.update(block)
    return checksum.hexdigest()


def matches_of(pattern: str, project: str, results: str) -> list:
    """What a glob pattern finds in the project's folder, without what a run leaves there."""
    found = glob.glob(f"{glob.escape(project)}/{pattern}", recursive=True)  # noqa: PTH207
    paths = [Path(each).relative_to(project) for each in found]
    return sorted(
        str(path)
        for path in paths
        if path.parts[:1] != (results,) and "__pycache__" not in path.parts
    )


class Tracer:
    """Appends a line of JSON to ``log`` for each finding: its kind, a name and a value.

    Modules count anywhere outside ``ignored`` and installed packages. Other paths count within
    ``project``, outside hidden folders. The kinds are:

    ``read``     a path was opened or tested, with its state
    ``listed``   a folder was listed or searched, with the matches of the glob pattern
    ``written``  a file was written or deleted
    ``updated``  a file was opened to be read and written, and may stay as it is
    ``created``  a folder was made
    ``package``  the user's code imported a top-level module
    """

    def __init__(self, log: str, project: str, results: str, ignored: list) -> None:
        self.log, self.project, self.results = log, project, results
        self.ignored = tuple(ignored)
        self.seen: set = set()
        self.modules: set = set()
        # The command line of each program that this process started, and when it first did.
        self.programs: dict = {}
        self.hears_globs = False
        self.thread = threading.local()
        self.handlers: dict = {
            "open": self._on_open,
            "import": lambda module, file, *_: self._read(file, is_module=True),
            "ctypes.dlopen": lambda file: self._read(file, is_module=True),
            "os.listdir": self._on_listing,
            "os.scandir": self._on_listing,
            "glob.glob/2": lambda pattern, _, root, descriptor: self._on_glob(root, pattern),
            "pathlib.Path.glob": self._on_glob,
            "pathlib.Path.rglob": lambda root, pattern: self._on_glob(root, f"**/{pattern}"),
            "os.mkdir": self._on_mkdir,
            "os.remove": self._on_remove,
            "os.rename": self._on_rename,
            "subprocess.Popen": lambda program, arguments, *_: self._on_program(arguments),
            "os.system": self._on_program,
        }

    def install(self) -> None:
        """Trace this process and its forks from now on."""
        sys.addaudithook(self._audit)
        sys.meta_path.insert(0, self)
        sys.path_hooks.insert(0, self._path_hook)
        # Behind exists(), is_file() and getsize() are these, which raise no audit event.
        for name in ("stat", "lstat", "access"):
            setattr(os, name, _Spy(getattr(os, name), lambda path: self._run(self._read, path)))

    def find_spec(self, name: str, path: Any = None, target: object = None) -> None:
        """Note an import of the user's code, even one that fails. Other finders then find it."""
        self._run(self._on_import, name, sys.path if path is None else path)

    def _path_hook(self, folder: str) -> Any:
        """Note a folder that is searched for modules, and may be missing. Other hooks take it."""
        self._run(self._read, folder)
        raise ImportError(folder)

    def _audit(self, event: str, arguments: tuple) -> None:
        if event in self.handlers:
            self._run(self.handlers[event], *arguments)

    def _run(self, handler: Callable, *arguments: object) -> None:
        # The handlers open and test files too.
        if getattr(self.thread, "is_busy", False):
            return
        self.thread.is_busy = True
        try:
            # An error would surface in the traced code. A descriptor for a path gives TypeError.
            with contextlib.suppress(OSError, ValueError, TypeError):
                handler(*arguments)
        finally:
            self.thread.is_busy = False

    def _on_open(self, file: Any, mode: object, flags: int) -> None:
        name = os.fsdecode(file)
        if flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
            self._wrote("written", name)
        elif name.endswith(".pyc") and "-packages/" not in name:
            source = importlib.util.source_from_cache(name)
            # Python trusts its cache by size and time, which an edited copy can share.
            is_new = self._read(source, is_module=True)
            if is_new and Path(source).stat().st_ctime >= Path(name).stat().st_mtime:
                Path(name).unlink()
        else:
            self._read(name)
            if flags & os.O_RDWR:
                self._wrote("updated", name)

    def _on_import(self, name: str, folders: list) -> None:
        files = (f.f_code.co_filename for f in _callers() if not _is_import_system(f, "pkgutil"))
        if os.path.realpath(next(files, "<none>")) not in self.modules:
            return
        self._note("package", name.partition(".")[0])
        last = name.rpartition(".")[2]
        for folder in list(folders):
            for candidate in (Path(folder, f"{last}.py"), Path(folder, last, "__init__.py")):
                if not candidate.exists():
                    self._read(candidate)

    def _on_listing(self, folder: Any) -> None:
        folder = "." if folder is None else os.fsdecode(folder)
        innermost = islice(_callers(), 1)
        if self._name(Path(folder, "*")) is None or any(map(_is_import_system, innermost)):
            return
        # A search counts by its own pattern, so that an unrelated new file reruns nothing.
        if not (self.hears_globs and any(map(_is_globbing, _callers()))):
            self._read(folder)
            self._listed(folder, "*")

    def _on_glob(self, root: Any, pattern: Any) -> None:
        self.hears_globs = True
        self._listed(os.fsdecode(root or "."), os.fsdecode(pattern))

    def _on_mkdir(self, folder: Any, mode: int, descriptor: int) -> None:
        if descriptor < 0 and not Path(os.fsdecode(folder)).exists():
            self._wrote("created", folder)

    def _on_remove(self, file: Any, descriptor: int) -> None:
        if descriptor < 0:
            self._wrote("written", file)

    def _on_rename(self, source: Any, target: Any, *descriptors: int) -> None:
        self._on_remove(source, descriptors[0])
        self._on_remove(target, descriptors[1])

    def _on_program(self, command: Any) -> None:
        words = [command] if isinstance(command, (str, bytes, os.PathLike)) else command
        # By the clock of the file system, which need not be that of this machine.
        os.utime(self.log)
        self.programs.setdefault(" ".join(map(os.fsdecode, words)), Path(self.log).stat().st_ctime)

    def _read(self, file: Any, is_module: bool = False) -> bool:
        """Whether this is the first sight of the path in its present state."""
        name = self._name(file, is_module)
        if name is None:
            return False
        path, version = Path(self.project, name), None
        with contextlib.suppress(OSError):
            status = path.stat()
            if self._is_a_programs_output(path.name, status.st_ctime):
                return False
            version = FOLDER if path.is_dir() else (status.st_ctime_ns, status.st_size)
        if is_module and version is None:
            return False
        is_new = ("sight", name, version, is_module) not in self.seen
        if is_new:
            self.seen.add(("sight", name, version, is_module))
            if name.endswith(".py"):
                self.modules.add(os.path.realpath(path))
            self._note("read", name, state_of(str(path)))
        return is_new

    def _is_a_programs_output(self, name: str, changed: float) -> bool:
        """Other programs cannot be traced. One was given the file, which changed afterwards."""
        word = rf"(?<![\w.-]){re.escape(name)}(?![\w.-])"
        return any(changed >= at and re.search(word, line) for line, at in self.programs.items())

    def _listed(self, root: str, pattern: str) -> None:
        if not Path(pattern).is_absolute():
            folder = glob.escape(os.path.relpath(root, self.project))
            pattern = os.path.join(self.project, folder, pattern)  # noqa: PTH118
        name = self._name(pattern)
        if name is not None:
            self._note("listed", name, matches_of(name, self.project, self.results))

    def _wrote(self, kind: str, file: Any) -> None:
        name = self._name(file, is_module=True)
        if name is not None:
            self._note(kind, name)

    def _name(self, file: Any, is_module: bool = False) -> str | None:
        """The path from the project's folder, if it is one that counts."""
        path = os.fsdecode(file)
        if "/site-packages/" in path or "/dist-packages/" in path:
            return None
        # Links are kept as they are, since one may come to point elsewhere.
        name = os.path.relpath(path, self.project)
        parts = name.split(os.sep)  # noqa: PTH206
        # Hidden folders hold caches.
        is_hidden = not name.endswith(".py") and any(part[0] == "." for part in parts[:-1])
        if not is_module and (parts[0] == os.pardir or is_hidden or "__pycache__" in parts):
            return None
        return None if f"{os.path.realpath(path)}{os.sep}".startswith(self.ignored) else name

    def _note(self, kind: str, name: str, value: object = None) -> None:
        line = json.dumps([kind, name, value])
        if line not in self.seen:
            self.seen.add(line)
            with Path(self.log).open("a") as log:
                log.write(f"{line}\n")


class _Spy:
    """A function of ``os`` that first reports its path. Like the original, it never binds."""

    def __init__(self, function: Callable, report: Callable) -> None:
        self.function, self.report = function, report
        self.__name__, self.__module__ = function.__name__, "os"
        for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if function in supported:
                supported.add(self)

    def __call__(self, path: Any, *arguments: Any, **options: Any) -> Any:
        if options.get("dir_fd") is None:
            self.report(path)
        return self.function(path, *arguments, **options)

    def __reduce__(self) -> str:
        return self.__name__


def _callers() -> Iterator[FrameType]:
    """The frames of the traced code, innermost first."""
    frame: Any = sys._getframe()
    while frame:
        if frame.f_code.co_filename != __file__:
            yield frame
        frame = frame.f_back


def _is_import_system(frame: FrameType, *others: str) -> bool:
    module = frame.f_globals.get("__name__", "")
    return "importlib" in module or module in ("pkg_resources", *others)


def _is_globbing(frame: FrameType) -> bool:
    module = frame.f_globals.get("__name__", "")
    return module == "glob" or (module.startswith("pathlib") and "glob" in frame.f_code.co_name)


def _run_the_shadowed_sitecustomize() -> None:
    others = [folder for folder in sys.path if Path(folder) != Path(__file__).parent]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if __name__ == "sitecustomize":
    _run_the_shadowed_sitecustomize()
    if VARIABLE in os.environ:
        Tracer(**json.loads(os.environ[VARIABLE])).install()
