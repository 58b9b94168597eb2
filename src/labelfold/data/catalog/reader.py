"""Reading the downloaded files of a catalog dataset."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from labelfold.data.catalog.entries import catalog_entry
from labelfold.data.dataset import Dataset
from labelfold.data.read import read_dataset


def read_catalog_dataset(name: str, directory: Path) -> Dataset:
    """Read the dataset ``name`` from the folder into which it was fetched."""
    entry = catalog_entry(name)
    files = {file.name: Path(directory) / file.name for file in entry.files}
    options: dict[str, Any] = {
        option: files.pop(str(value), value) for option, value in entry.options.items()
    }
    if xml := next((name for name in files if name.endswith(".xml")), None):
        options["labels"] = files.pop(xml)
    return replace(read_dataset(list(files.values()), **options), name=name)
