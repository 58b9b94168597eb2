"""Reading the downloaded files of a catalog dataset."""

from dataclasses import replace
from pathlib import Path

from labelfold.data.catalog.entries import catalog_entry
from labelfold.data.dataset import Dataset
from labelfold.data.read import read_dataset


def read_catalog_dataset(name: str, directory: Path) -> Dataset:
    """Read the dataset ``name`` from the folder into which it was fetched."""
    paths = [Path(directory) / file.name for file in catalog_entry(name).files]
    xml = paths.pop() if paths[-1].suffix == ".xml" else None
    return replace(read_dataset(paths[0], labels=xml, test=next(iter(paths[1:]), None)), name=name)
