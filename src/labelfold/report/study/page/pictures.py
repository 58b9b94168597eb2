"""Figures embedded in the page, so that it can be sent as one file."""

import base64
import struct
from dataclasses import dataclass
from pathlib import Path

from labelfold.report.study.gallery import PNG_DPI, Entry, read_index

# A little over the 96 of CSS, which brings a figure's type near the size of the page's.
_PIXELS_PER_INCH = 105


@dataclass(frozen=True)
class Picture:
    """A figure as a data address, with its width on the page in CSS pixels."""

    entry: Entry
    address: str
    width: int


class Pictures:
    """The figures of a directory, found by the part of the page that they go in."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._entries = read_index(directory)

    def of(self, section: str, subject: str = "") -> list[Picture]:
        """Those of one section and subject."""
        wanted = [e for e in self._entries if (e.section, e.subject) == (section, subject)]
        return [self._embed(entry) for entry in wanted]

    def _embed(self, entry: Entry) -> Picture:
        png = (self._directory / f"{entry.name}.png").read_bytes()
        (pixels,) = struct.unpack_from(">I", png, 16)  # The first field of the PNG header.
        address = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        return Picture(entry, address, round(pixels * _PIXELS_PER_INCH / PNG_DPI))
