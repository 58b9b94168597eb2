"""A text file whose lines can be read again and again, without holding them."""

import io
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import BinaryIO

from labelfold.data.decoding import find_encoding, note_nuls, undecodable
from labelfold.data.limits import (
    CHUNK_BYTES,
    check_dimensions,
    format_suffix,
    open_unpacked,
    read_bytes,
)
from labelfold.data.sources import JSON_LINES
from labelfold.data.tables.containers.request import Request
from labelfold.errors import DataError

_FENCE = re.compile(r"\s*```\w*\s*")


class TextFile:
    """The lines of a file, with their ends, and notes on how they are decoded."""

    def __init__(self, request: Request) -> None:
        self.path = request.path
        self._content = None if request.piece_rows else read_bytes(self.path)
        if self._content is not None:
            check_dimensions(self.path, self._content.count(b"\n"), 1)
        self._encoding, self.notes = find_encoding(
            self._sample(), self.path, request.options.encoding
        )
        first = last = n_nuls = 0
        opens = closes = False
        for number, line in enumerate(self._decoded(), start=1):
            n_nuls += line.count("\0")
            if not line.isspace():
                closes, last = bool(_FENCE.fullmatch(line)), number
                if not first:
                    opens, first = closes, number
        # JSON Lines has no header, so without rows it has nothing.
        if not first and not (request.piece_rows and format_suffix(self.path) in JSON_LINES):
            raise DataError(f"{self.path} is empty.")
        self.notes += note_nuls(n_nuls)
        self._fence = (first, last) if opens and closes and first < last else ()
        if self._fence:
            self.notes.append("Left out the code fence around the table.")

    def __iter__(self) -> Iterator[str]:
        for number, line in enumerate(self._decoded(), start=1):
            yield "\n" if number in self._fence else line.replace("\0", "")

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
                # In UTF-16 and UTF-32, a whole number of characters ends at an even place.
                return first[:-2] if len(first) == CHUNK_BYTES and _is_half(first[-2:]) else first
            while block and block.isascii():
                block = stream.read(CHUNK_BYTES)
            return block + stream.readline() if block else first

    def _decoded(self) -> Iterator[str]:
        with self._open() as stream:
            lines = io.TextIOWrapper(stream, self._encoding, newline="")
            try:
                if first := lines.readline().removeprefix("\ufeff"):
                    yield first
                yield from lines
            except UnicodeError as error:
                raise undecodable(self.path, self._encoding, error) from None


def _is_half(unit: bytes) -> bool:
    """Whether two bytes may be the first of a surrogate pair."""
    return any(0xD8 <= byte <= 0xDB for byte in unit)
