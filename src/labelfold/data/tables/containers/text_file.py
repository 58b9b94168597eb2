"""A text file whose lines can be read again and again, without holding them."""

import io
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import BinaryIO

from labelfold.data.decoding import find_encoding, note_nuls, undecodable
from labelfold.data.limits import (
    CHUNK_BYTES,
    check_dimensions,
    check_memory,
    format_suffix,
    open_unpacked,
    read_bytes,
)
from labelfold.data.sources import JSON_LINES
from labelfold.data.tables.containers.request import Request
from labelfold.errors import DataError

# What Python needs to hold a row and a value, beside their text.
_ROW_BYTES, _VALUE_BYTES = 200, 80
_FENCE = re.compile(r"\s*```\w*\s*")


class TextFile:
    """The lines of a file, with their ends, and notes on how they are decoded."""

    def __init__(self, request: Request) -> None:
        self.path = request.path
        self._content = None if request.piece_rows else read_bytes(self.path)
        self._n_lines = self._content.count(b"\n") if self._content else 0
        check_dimensions(self.path, self._n_lines, 1)
        self.encoding, self.notes = find_encoding(
            self._sample(), self.path, request.options.encoding
        )
        self._fence: tuple[int, ...] = ()
        filled = ((number, line) for number, line in enumerate(self) if line.strip())
        first = next(filled, None)
        # JSON Lines has no header, so without rows it has nothing.
        if not first and not (request.piece_rows and format_suffix(self.path) in JSON_LINES):
            raise DataError(f"{self.path} is empty.")
        if (
            first
            and _FENCE.fullmatch(first[1])
            and _FENCE.fullmatch((last := max(filled, default=(0, "")))[1])
        ):
            self._fence = first[0], last[0]
            self.notes.append("Left out the code fence around the table.")
        if self._holds(b"\0"):
            self.notes += note_nuls(sum(line.count("\0") for line in self.exact()))

    def __iter__(self) -> Iterator[str]:
        """The lines without NULs and the byte order mark. Those of a code fence are blank."""
        for number, line in enumerate(self.exact()):
            line = line.replace("\0", "")
            yield "\n" if number in self._fence else line if number else line.removeprefix("\ufeff")

    def exact(self) -> Iterator[str]:
        """The lines that, in ``encoding``, are the file's bytes."""
        with self._open() as stream:
            try:
                yield from io.TextIOWrapper(stream, self.encoding, newline="")
            except UnicodeError as error:
                raise undecodable(self.path, self.encoding, error) from None

    def contains(self, mark: str) -> bool:
        """Whether some line holds these ASCII characters."""
        return self._holds(mark[0].encode()) and any(mark in line for line in self)

    def check_memory(self, rows_per_line: float, width: int) -> None:
        """Refuse a file whose rows of ``width`` values cannot all be held."""
        if self._content:
            per_line = rows_per_line * (_ROW_BYTES + width * _VALUE_BYTES)
            check_memory(self.path, 2 * len(self._content) + self._n_lines * per_line)

    def _holds(self, byte: bytes) -> bool:
        with self._open() as stream:
            return any(byte in block for block in iter(partial(stream.read, CHUNK_BYTES), b""))

    def _open(self) -> AbstractContextManager[BinaryIO]:
        return open_unpacked(self.path) if self._content is None else io.BytesIO(self._content)

    def _sample(self) -> bytes:
        """The first stretch that is not plain ASCII, and so shows the encoding."""
        with self._open() as stream:
            first = block = stream.read(CHUNK_BYTES)
            if first.startswith(b"PK\x03\x04"):
                raise DataError(
                    f"{self.path} is a zip archive. A workbook's name must end in .xlsx."
                )
            if b"\n\0" in first or b"\0\n" in first:
                # UTF-16 must not be cut within a surrogate pair.
                return first + stream.read(2 * any(0xD8 <= byte <= 0xDB for byte in first[-2:]))
            while block and block.isascii():
                block = stream.read(CHUNK_BYTES)
            return block + stream.readline() if block else first
