"""The versions of installed packages, read without importing them."""

import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

from labelfold.pipeline.job import digest
from labelfold.pipeline.locations import WORKFLOW_ROOT

# What labelfold computes with, by module. An upgrade is announced, but reruns nothing.
_ALWAYS_USED = {"numpy": "numpy", "scipy": "scipy", "sklearn": "scikit-learn"}
LIBRARIES = _ALWAYS_USED | {
    "torch": "torch",
    "onnxruntime": "onnxruntime",
    "sentence_transformers": "sentence-transformers",
}


def used_libraries() -> list[str]:
    """Those of ``LIBRARIES`` that every job uses, and those of the extras that this process has."""
    return [module for module in LIBRARIES if module in _ALWAYS_USED or module in sys.modules]


@cache
def library_version(module: str) -> str:
    """The version of one of ``LIBRARIES``, or "" if it is not installed."""
    try:
        return metadata.version(LIBRARIES.get(module, module))
    except metadata.PackageNotFoundError:
        return ""


def counts_as_package(module: str) -> bool:
    """Whether an upgrade of a module that the user's code imports makes its results stale."""
    return module != "labelfold" and module not in _ALWAYS_USED


@cache
def version_of(module: str) -> str:
    """The version of the distributions that provide a top-level module, or "" if none does.

    One that was installed from a folder or a repository can change under the same number, so a
    checksum of its files is added.
    """
    versions = set()
    for distribution, checksums in providers_of(module):
        is_local = checksums and distribution.read_text("direct_url.json")
        versions.add(distribution.version + (f"+{digest(checksums)[:8]}" if is_local else ""))
    return ", ".join(sorted(versions))


def providers_of(module: str) -> Iterator[tuple[metadata.Distribution, list[str]]]:
    """Each distribution that provides a top-level module, with its record of the module's files."""
    for distribution, record, declared in _installed():
        files = re.findall(rf"\n{re.escape(module)}[/.].*", record)
        if files or module in declared:
            yield distribution, sorted(line for line in files if ",sha256=" in line)


@cache
def _installed() -> list[tuple[metadata.Distribution, str, list[str]]]:
    # Not every process has the project on its path, where a build may have left metadata.
    path = [each for each in sys.path if Path(each).resolve() not in (Path.cwd(), WORKFLOW_ROOT)]
    # metadata.packages_distributions takes longer than most jobs do.
    return [
        (
            each,
            f"\n{each.read_text('RECORD') or ''}",
            (each.read_text("top_level.txt") or "").split(),
        )
        for each in metadata.distributions(path=path)
    ]
