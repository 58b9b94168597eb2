"""The files of an unpacked archive. The user's own lie beside ``config.yaml``, as they did."""

from pathlib import Path

CONFIG = Path("config.yaml")
# Apart from results/, so that a rerun can be compared with it.
ARCHIVED = Path("archived")
MANIFEST = ARCHIVED / "manifest.json"
REDRAWN = Path("redrawn")
