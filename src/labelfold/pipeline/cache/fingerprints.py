"""Fingerprints of code that ignore comments, docstrings, layout and modification times.

A fingerprint covers the module that defines a name and the modules that it imports, as far as
they are labelfold's or the user's own. An installed package counts by its version. No module is
imported to compute one.
"""

import ast
import hashlib
import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any, NamedTuple

from labelfold.files import sha256_of, write_text
from labelfold.pipeline.cache.packages import version_of
from labelfold.pipeline.job import digest
from labelfold.pipeline.locations import PACKAGE_ROOT, is_installed


class Fingerprint(NamedTuple):
    """A digest of some code, and the checksum of each file that went into it."""

    digest: str
    files: dict[str, str]


class _Module(NamedTuple):
    syntax: str
    # The dotted paths that it imports.
    imports: list[str]
    # The TOML files that it names. The catalog's entries count among their jobs' settings instead.
    tables: list[str]


class Fingerprinter:
    """Takes fingerprints at one moment, and so looks at each file once.

    Parsing takes seconds, so its results are kept in ``cache_file``.
    """

    def __init__(self, cache_file: Path | None = None) -> None:
        self._cache_file = cache_file
        self._sources = cache(lambda dotted_path: tuple(_sources(dotted_path)))
        self._module = cache(self._read)
        self._cached: dict[str, Any] = {}
        self._parsed: dict[str, _Module] = {}
        self._parser = sha256_of(Path(__file__)), sys.version
        with suppress(OSError, ValueError):
            self._cached = json.loads(cache_file.read_bytes()) if cache_file else {}

    def __call__(self, dotted_path: str) -> Fingerprint:
        """The fingerprint of a module, or of a class or function in one."""
        package = dotted_path.partition(".")[0]
        if _source_root(package) is None:
            return Fingerprint(digest(version_of(package)), {})
        syntax, files, pending = {}, {}, [dotted_path]
        while pending:
            for name, path in self._sources(pending.pop()):
                if name not in syntax:
                    files[str(path)], module = self._module(name, path)
                    syntax[name] = module.syntax
                    pending.extend(module.imports)
                    for table in filter(Path.is_file, map(path.with_name, module.tables)):
                        files[str(table)] = syntax[f"{name}:{table.name}"] = sha256_of(table)
        return Fingerprint(digest(syntax), files)

    def save_cache(self) -> None:
        """Write what has been parsed to the cache file."""
        if self._cache_file and self._parsed.keys() != self._cached.keys():
            write_text(self._cache_file, json.dumps(self._parsed))

    def _read(self, name: str, path: Path) -> tuple[str, _Module]:
        source = path.read_bytes()
        checksum = hashlib.sha256(source).hexdigest()
        key = digest([self._parser, name, path.name, checksum])
        known = self._cached.get(key)
        self._parsed[key] = _Module(*known) if known else _parse(name, path, source)
        return checksum, self._parsed[key]


def fingerprint(dotted_path: str) -> Fingerprint:
    """One fingerprint, of the files as they are now."""
    return Fingerprinter()(dotted_path)


def imported_packages(path: Path) -> set[str]:
    """The top-level modules that a source file imports, if it can be read."""
    try:
        return {name.partition(".")[0] for name in _imports(ast.parse(path.read_bytes()), "")}
    except (OSError, SyntaxError, ValueError):
        return set()


def _sources(dotted_path: str) -> Iterator[tuple[str, Path]]:
    """The source files that importing a name runs, with their module names."""
    package, *rest = dotted_path.split(".")
    location = _source_root(package)
    name = package
    while location is not None:
        if location.is_file():
            yield name, location
            return
        # labelfold's packages only list exports, and a new export must rerun nothing.
        if package != "labelfold" and (location / "__init__.py").is_file():
            yield name, location / "__init__.py"
        if not rest:
            return
        part = rest.pop(0)
        if target := _lazy_exports(name, location / "__init__.pyi").get(part):
            yield from _sources(target)
            return
        if package == "labelfold" and _has_code(location / part / "__init__.py"):
            yield f"{name}.{part}", location / part / "__init__.py"
        name, location = f"{name}.{part}", _child(location, part)


def _has_code(path: Path) -> bool:
    """Whether a package of ours does more than hold a docstring or list lazy exports."""
    if not path.is_file() or path.with_suffix(".pyi").is_file():
        return False
    return _count_statements(path.read_bytes()) > 1


@cache
def _count_statements(source: bytes) -> int:
    return len(ast.parse(source).body)


def _child(folder: Path, name: str) -> Path | None:
    if (folder / name / "__init__.py").is_file():
        return folder / name
    if (folder / f"{name}.py").is_file():
        return folder / f"{name}.py"
    return folder / name if (folder / name).is_dir() else None


@cache
def _source_root(package: str) -> Path | None:
    """The file or folder of a top-level module that can be edited in place."""
    if package == "labelfold":
        return PACKAGE_ROOT
    if package in sys.stdlib_module_names or package == "__main__":
        return None
    spec = find_spec(package)
    if spec is None:
        return None
    path = Path(next(iter(spec.submodule_search_locations or [spec.origin or ""])))
    return None if is_installed(path) or not (path.is_dir() or path.suffix == ".py") else path


@cache
def _lazy_exports(package: str, stub: Path) -> dict[str, str]:
    if not stub.is_file():
        return {}
    targets = [target.rpartition(".") for target in _imports(ast.parse(stub.read_bytes()), package)]
    return {name: f"{module}.{name}" for module, _, name in targets if module != package}


@cache
def _parse(name: str, path: Path, source: bytes) -> _Module:
    tree = ast.parse(source, path)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            node.body = [statement for statement in node.body if not _is_docstring(statement)]
    package = name if path.name == "__init__.py" else name.rpartition(".")[0]
    syntax = ast.unparse(tree)
    tables = [] if package.endswith("data.catalog") else re.findall(r"'(\w+\.toml)'", syntax)
    return _Module(digest(syntax), sorted(set(_imports(tree, package))), tables)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _imports(tree: ast.Module, package: str) -> Iterator[str]:
    """Every dotted path that is imported, or reached by attribute from an imported name."""
    bound = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                bound[alias.asname or top] = alias.name if alias.asname else top
                yield alias.name
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                bound[alias.asname or alias.name] = f"{module}.{alias.name}"
                yield f"{module}.{alias.name}"
    # ``from labelfold import methods`` says nothing until ``methods.DLCL`` is used.
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            first, _, rest = ast.unparse(node).partition(".")
            if first in bound and all(part.isidentifier() for part in rest.split(".")):
                yield f"{bound[first]}.{rest}"
