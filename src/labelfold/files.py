"""Files and folders. A crash or a full disk never leaves half of one that is written here."""

import hashlib
import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_dir


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary name, with the same suffix, that becomes ``path`` if the block succeeds.

    A symbolic link is followed, and a file that is replaced keeps its mode.
    """
    target = Path(os.path.realpath(path))
    partial = _partial_name(target.with_name(path.name))
    mode = stat.S_IMODE(target.stat().st_mode) if target.is_file() else None
    try:
        if mode is not None:
            partial.touch(mode | stat.S_IRUSR | stat.S_IWUSR)
        yield partial
        with partial.open("rb+") as written:
            # A full disk may only be reported when the data is flushed.
            os.fsync(written.fileno())
        if mode is not None:
            partial.chmod(mode)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def atomic_directory(path: Path) -> Iterator[Path]:
    """Yield an empty directory that replaces ``path`` if the block succeeds."""
    partial = _partial_name(path)
    partial.mkdir()
    try:
        yield partial
        shutil.rmtree(path, ignore_errors=True)
        partial.replace(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def remove_partial(path: Path) -> None:
    """Delete what a killed process had written towards ``path``."""
    for partial in path.parent.glob(f".partial-*-{path.name}"):
        remove(partial)


def remove(path: Path) -> None:
    """Delete a file or a directory, if it is there."""
    shutil.rmtree(path, ignore_errors=True)
    path.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic_path(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def cache_folder() -> Path:
    """Where downloads and embeddings are kept: ``LABELFOLD_CACHE``, or the user's cache folder."""
    return Path(os.environ.get("LABELFOLD_CACHE") or user_cache_dir("labelfold")).expanduser()


def sha256_of(path: Path) -> str:
    """The checksum of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _partial_name(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".partial-{uuid.uuid4().hex[:8]}-{path.name}")
