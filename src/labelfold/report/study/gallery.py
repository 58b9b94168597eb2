"""The list of a study's figures, through which the page finds them without drawing any."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from labelfold.files import write_text

_INDEX = "figures.json"
PNG_DPI = 150


@dataclass(frozen=True)
class Entry:
    """A figure: its file name without suffix, the part of the page it goes in, and its caption.

    Within a section, ``subject`` is the metric, dataset or sweep panel that it belongs to.
    """

    name: str
    section: str
    caption: str
    subject: str = ""


def write_index(directory: Path, entries: list[Entry]) -> None:
    """List the figures of ``directory``."""
    write_text(
        directory / _INDEX, json.dumps([asdict(entry) for entry in entries], indent=1) + "\n"
    )


def read_index(directory: Path) -> list[Entry]:
    """The figures of ``directory``."""
    return [Entry(**entry) for entry in json.loads((directory / _INDEX).read_bytes())]
