"""Named arrays in npz files, without pickle."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from labelfold.files import atomic_path
from labelfold.pipeline.store.versions import FORMAT_KEY, FORMAT_VERSION, check_format


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """Write a file that ``numpy.load`` opens. Equal arrays give equal bytes."""
    named: dict[str, Any] = {FORMAT_KEY: FORMAT_VERSION, **arrays}
    # Label matrices shrink fifty-fold; scores hardly shrink, and slowly.
    largest = max(map(np.asarray, named.values()), key=lambda array: array.nbytes)
    save = np.savez if largest.dtype.kind == "f" else np.savez_compressed
    with atomic_path(path) as partial:
        save(partial, allow_pickle=False, **named)


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """Read what ``write_arrays`` wrote."""
    with np.load(path, allow_pickle=False) as archive:
        arrays = dict(archive)
    check_format(path, arrays.pop(FORMAT_KEY, None))
    return arrays
