"""Opening data files within limits, so that a wrong or hostile file cannot exhaust memory."""

import bz2
import gzip
import io
import lzma
import os
import sys
import traceback
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from labelfold.errors import DataError

MAX_BYTES = 2**30
MAX_ROWS = 50_000_000
MAX_COLUMNS = 10_000_000
# For what is held dense: the label matrix, and features that are stored cell by cell.
MAX_DENSE_CELLS = 1_000_000_000

COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz")
CHUNK_BYTES = 2**22

# Content decides, not the name: R compresses without a suffix, and browsers unpack unasked.
_OPENERS: dict[tuple[bytes, ...], Callable[[BinaryIO], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    (b"\xfd7zXZ\x00",): lzma.open,
    tuple(b"BZh%d1AY" % level for level in range(1, 10)): bz2.open,
}


def without_compression(path: Path) -> Path:
    """``a.csv`` for ``a.csv.gz``."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSION_SUFFIXES else path


def format_suffix(path: Path) -> str:
    """The suffix that names the format: ``.csv`` for ``a.CSV.gz``."""
    return without_compression(path).suffix.lower()


def read_bytes(path: Path, max_layers: int = 1) -> bytes:
    """A file's content, unpacked if it is gzip, bzip2 or xz, and at most ``MAX_BYTES`` long."""
    content = io.BytesIO()
    with open_unpacked(path, max_layers) as stream:
        check_size(path, path.stat().st_size)
        while chunk := stream.read(CHUNK_BYTES):
            check_size(path, content.tell() + len(chunk))
            content.write(chunk)
    return content.getvalue()


@contextmanager
def open_unpacked(path: Path, max_layers: int = 1) -> Iterator[BinaryIO]:
    """A file's content as a stream, of any length."""
    with ExitStack() as stack:
        try:
            stream: Any = stack.enter_context(path.open("rb"))
        except FileNotFoundError:
            raise DataError(f"{path}: there is no such file.") from None
        except OSError as error:
            raise DataError(f"{path}: cannot be read: {error.strerror}.") from error
        layers = 0
        try:
            while found := [o for mark, o in _OPENERS.items() if stream.peek(10).startswith(mark)]:
                if (layers := layers + 1) > max_layers:
                    raise DataError(f"{path} is compressed several times over. Unpack it first.")
                stream = stack.enter_context(found[0](stream))
            yield stream
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            if not layers:
                raise
            raise DataError(f"{path}: the archive is damaged or cut short: {error}.") from error


@contextmanager
def within_memory(path: Path) -> Iterator[None]:
    """Turn running out of memory, or of stack, into an error that names the file."""
    try:
        yield
    except MemoryError as error:
        # The traceback's frames hold all that was read.
        traceback.clear_frames(error.__traceback__)
        raise DataError(
            f"{path}: there is not enough memory to read it. Use a part of it, or more memory."
        ) from None
    except RecursionError:
        raise DataError(f"{path}: the values are nested too deeply.") from None


@contextmanager
def damage_explained(message: str) -> Iterator[None]:
    """For libraries that meet a damaged file with errors of many types."""
    try:
        yield
    except (DataError, MemoryError):
        raise
    except Exception as error:
        raise DataError(f"{message}: {str(error) or 'it is damaged'}") from error


def check_size(path: Path, n_bytes: int) -> None:
    """Refuse content that takes more than ``MAX_BYTES`` once it is unpacked."""
    if n_bytes > MAX_BYTES:
        raise DataError(f"{path}: the content is larger than the limit of {MAX_BYTES:,} bytes.")


def check_memory(path: Path, n_bytes: float) -> None:
    """Refuse at once what would only run out of memory after minutes."""
    if sys.platform == "win32":
        return
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if n_bytes > (usable := installed if limit < 0 else min(limit, installed)):
        raise DataError(
            f"{path}: reading it takes at least {n_bytes / 1e9:.1f} GB of memory, and there are "
            f"{usable / 1e9:.1f} GB. Use a part of it, or more memory."
        )


def check_dimensions(path: Path, rows: int, columns: int) -> None:
    """Refuse a shape before anything of that size is allocated."""
    for count, limit, what in ((rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns")):
        if count > limit:
            raise DataError(f"{path}: {count:,} {what} are more than the limit of {limit:,}.")


def check_dense_cells(path: Path, rows: int, columns: int, what: str = "labels") -> None:
    """Refuse a shape that is too large for a dense array."""
    if rows * columns > MAX_DENSE_CELLS:
        raise DataError(
            f"{path}: {rows:,} rows by {columns:,} {what} are more than "
            f"the limit of {MAX_DENSE_CELLS:,} cells."
        )
