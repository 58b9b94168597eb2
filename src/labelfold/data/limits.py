"""Opening data files within limits, so that a wrong or hostile file cannot exhaust memory."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from labelfold.errors import DataError

MAX_BYTES = 2**30
MAX_ROWS = 50_000_000
MAX_COLUMNS = 10_000_000
# For what is held dense: the label matrix, and features that are stored cell by cell.
MAX_DENSE_CELLS = 1_000_000_000

COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz")
CHUNK_BYTES = 2**22

# Content decides, not the name: R compresses without a suffix, and browsers unpack unasked.
_OPENERS: dict[tuple[bytes, ...], Callable[[io.BytesIO], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    (b"\xfd7zXZ\x00",): lzma.open,
    tuple(b"BZh%d%s" % (n, block) for n in range(1, 10) for block in (b"1AY", b"\x17rE")): bz2.open,
}


def without_compression(path: Path) -> Path:
    """``a.csv`` for ``a.csv.gz``."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSION_SUFFIXES else path


def format_suffix(path: Path) -> str:
    """The suffix that names the format: ``.csv`` for ``a.CSV.gz``."""
    return without_compression(path).suffix.lower()


def read_bytes(path: Path, max_layers: int = 1) -> bytes:
    """A file's content, unpacked if it is gzip, bzip2 or xz, and at most ``MAX_BYTES`` long."""
    try:
        check_size(path, path.stat().st_size)
        raw = path.read_bytes()
    except FileNotFoundError:
        raise DataError(f"{path}: there is no such file.") from None
    except OSError as error:
        raise DataError(f"{path}: cannot be read: {error.strerror}.") from error
    for _ in range(max_layers):
        if opener := _opener(raw):
            raw = _decompress(path, raw, opener)
    if _opener(raw):
        raise DataError(f"{path}: the file is compressed several times over. Unpack it first.")
    return raw


def check_size(path: Path, n_bytes: int) -> None:
    """Refuse content that takes more than ``MAX_BYTES`` once it is unpacked."""
    if n_bytes > MAX_BYTES:
        raise DataError(f"{path}: the content is larger than the limit of {MAX_BYTES:,} bytes.")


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


def _opener(raw: bytes) -> Callable[[io.BytesIO], Any] | None:
    return next((opener for marks, opener in _OPENERS.items() if raw.startswith(marks)), None)


def _decompress(path: Path, raw: bytes, opener: Callable[[io.BytesIO], Any]) -> bytes:
    content = io.BytesIO()
    try:
        with opener(io.BytesIO(raw)) as stream:
            while chunk := stream.read(CHUNK_BYTES):
                check_size(path, content.tell() + len(chunk))
                content.write(chunk)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise DataError(f"{path}: the compressed file is damaged or cut short: {error}.") from error
    return content.getvalue()
