"""The version of labelfold's stored files, and JSON files that carry it."""

import json
from pathlib import Path
from typing import Any

from labelfold.errors import ArtifactError
from labelfold.files import write_text

FORMAT_VERSION = 1
FORMAT_KEY = "labelfold_format"


def check_format(path: Path, version: object) -> None:
    """Refuse a file that another release wrote in a format unknown to this one."""
    if str(version) != str(FORMAT_VERSION):
        raise ArtifactError(
            f"{path} has format version {version}, but this labelfold reads version "
            f"{FORMAT_VERSION}. Upgrade labelfold, or move that folder away to compute it anew."
        )


def write_json(path: Path, content: dict[str, Any]) -> None:
    """Write a mapping, which may hold records, with the format version."""
    content = {FORMAT_KEY: FORMAT_VERSION, **content}
    write_text(path, json.dumps(content, indent=1, ensure_ascii=False, default=vars) + "\n")


def read_json(path: Path) -> dict[str, Any]:
    """Read what ``write_json`` wrote."""
    content = json.loads(path.read_bytes())
    check_format(path, content.pop(FORMAT_KEY))
    return content
