"""Reading the downloaded files of a catalog dataset."""

from dataclasses import replace
from pathlib import Path

from labelfold.data.catalog.entries import catalog_entry
from labelfold.data.dataset import Dataset


def read_catalog_dataset(name: str, directory: Path) -> Dataset:
    """Read the dataset ``name`` from the folder into which it was fetched."""
    paths = [Path(directory) / file.name for file in catalog_entry(name).files]
    return replace(_read_files(paths), name=name)


def _read_files(paths: list[Path]) -> Dataset:
    # Each reader is imported on demand: R files need pandas, and the others do not.
    if paths[0].suffix == ".mat":
        from labelfold.data.formats.matlab import read_matlab

        return read_matlab(paths[0])
    if paths[0].suffix == ".rda":
        from labelfold.data.formats.mldr import read_mldr

        return read_mldr(paths[0])

    from labelfold.data.formats.arff import read_arff

    train, *test, xml = paths
    return read_arff(train, labels=xml, test=test[0] if test else None)
