"""Named arrays in npz files, without pickle."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np

from labelfold.files import atomic_path
from labelfold.pipeline.store.versions import FORMAT_KEY, FORMAT_VERSION, check_format


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """Write a file that ``numpy.load`` opens. Equal arrays give equal bytes."""
    with atomic_path(path) as partial, ZipFile(partial, "w", compresslevel=1) as archive:
        for name, values in {FORMAT_KEY: FORMAT_VERSION, **arrays}.items():
            array = np.asarray(values)
            # Label matrices shrink fifty-fold; scores hardly shrink, and slowly.
            archive.compression = ZIP_STORED if array.dtype.kind == "f" else ZIP_DEFLATED
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """Read what ``write_arrays`` wrote."""
    with np.load(path, allow_pickle=False) as archive:
        arrays = dict(archive)
    check_format(path, arrays.pop(FORMAT_KEY, None))
    return arrays
