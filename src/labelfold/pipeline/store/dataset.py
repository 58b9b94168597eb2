"""A parsed dataset on disk: ``dataset.npz``, and ``features.parquet``, empty unless a table."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from labelfold.data.dataset import Dataset
from labelfold.pipeline.store.arrays import read_arrays, write_arrays
from labelfold.pipeline.store.records import read_table, write_table

_TABLE = "features.parquet"
_DESCRIBED = ("name", "raw_names", "label_names", "row_ids", "image_shape", "notes")
_OPTIONAL = ("test_rows", "validation_rows", "groups", "folds", "vectors")


def write_dataset(path: Path, dataset: Dataset) -> None:
    """Store a dataset at ``path`` and beside it."""
    # As JSON bytes, since an array of strings pads every name to the longest.
    about = json.dumps({name: getattr(dataset, name) for name in _DESCRIBED}).encode()
    arrays: dict[str, Any] = {"Y": dataset.Y, "about": np.frombuffer(about, np.uint8)}
    arrays |= {name: each for name in _OPTIONAL if (each := getattr(dataset, name)) is not None}
    raw: Any = dataset.raw
    table = pa.table({})
    if sparse.issparse(raw):
        arrays |= {name: getattr(raw, name) for name in ("data", "indices", "indptr", "shape")}
    elif isinstance(raw, np.ndarray):
        arrays["X"] = raw
    else:
        table = pa.Table.from_pandas(raw, preserve_index=False)
    write_table(path.with_name(_TABLE), table)
    write_arrays(path, arrays)


def read_stored_dataset(path: Path) -> Dataset:
    """Read what ``write_dataset`` wrote."""
    arrays = read_arrays(path)
    about = json.loads(arrays["about"].tobytes())
    about["notes"] = tuple(about["notes"])
    about["image_shape"] = about["image_shape"] and tuple(about["image_shape"])
    if "X" in arrays:
        raw = arrays["X"]
    elif "data" in arrays:
        parts = arrays["data"], arrays["indices"], arrays["indptr"]
        raw = sparse.csr_array(parts, shape=tuple(arrays["shape"]))
    else:
        raw = read_table(path.with_name(_TABLE)).to_pandas()
    about |= {name: arrays.get(name) for name in _OPTIONAL}
    return Dataset(raw=raw, Y=arrays["Y"], **about)
