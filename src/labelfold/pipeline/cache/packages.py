"""The versions of installed packages, read without importing them."""

import re
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

from labelfold.pipeline.job import digest
from labelfold.pipeline.locations import WORKFLOW_ROOT

# What every result is computed with, by module. An upgrade is announced, but reruns nothing.
LIBRARIES = {"numpy": "numpy", "scipy": "scipy", "sklearn": "scikit-learn"}


@cache
def library_versions() -> dict[str, str]:
    """The versions of ``LIBRARIES``."""
    return {module: metadata.version(name) for module, name in LIBRARIES.items()}


@cache
def version_of(module: str) -> str:
    """The version of the distributions that provide a top-level module, or "" if none does.

    One that was installed from a folder or a repository can change under the same number, so a
    checksum of its files is added.
    """
    versions = set()
    for distribution, record, declared in _installed():
        files = re.findall(rf"\n{re.escape(module)}[/.].*", record)
        if files or module in declared:
            checksums = sorted(line for line in files if ",sha256=" in line)
            is_local = checksums and distribution.read_text("direct_url.json")
            versions.add(distribution.version + (f"+{digest(checksums)[:8]}" if is_local else ""))
    return ", ".join(sorted(versions))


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
