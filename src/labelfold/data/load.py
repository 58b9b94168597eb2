"""Datasets by name."""

from pathlib import Path
from pkgutil import resolve_name

from labelfold.data.catalog.entries import BUILTIN
from labelfold.data.catalog.reader import read_catalog_dataset
from labelfold.data.dataset import Dataset
from labelfold.files import cache_folder


def load_dataset(
    name: str, *, mirror: str | None = None, cache: str | Path | None = None
) -> Dataset:
    """Load a public benchmark, downloading it once, or generate a built-in dataset.

    Parameters
    ----------
    name : str
        An id in ``labelfold.data.catalog.CATALOG``, or "digits" or "topics".
    mirror : str, optional
        A folder or base URL to try before the public address. Default: ``LABELFOLD_MIRROR``.
    cache : str or Path, optional
        Where downloads are kept. Default: ``LABELFOLD_CACHE``, or else the user's cache folder.
    """
    if name in BUILTIN:
        return resolve_name(BUILTIN[name].function)()

    from labelfold.data.catalog.download import fetch_dataset

    directory = Path(cache or cache_folder()).expanduser() / name
    fetch_dataset(name, directory, mirror)
    return read_catalog_dataset(name, directory)
