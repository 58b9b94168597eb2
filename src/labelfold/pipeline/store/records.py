"""The columns of each stored table, and reading and writing them as Parquet."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

from labelfold.files import atomic_path
from labelfold.pipeline.store.versions import FORMAT_KEY, FORMAT_VERSION, check_format

Record: TypeAlias = dict[str, Any]

_TEXT, _REAL, _COUNT = pa.string(), pa.float64(), pa.int64()
_RUN = {"dataset": _TEXT, "known_share": _REAL, "method": _TEXT, "split": _TEXT}

# By the stem of the file's name.
COLUMNS = {
    "search": {"candidate": _COUNT, "params": _TEXT, "fold": _COUNT, "value": _REAL},
    "metrics": {**_RUN, "metric": _TEXT, "value": _REAL},
    "omissions": {**_RUN, "metric": _TEXT, "unit": _TEXT, "count": _COUNT, "total": _COUNT},
    "labels": {**_RUN, "label": _TEXT, "imbalance_ratio": _REAL, "f1": _REAL},
    "discoveries": {
        **_RUN,
        "latent": _COUNT,
        "size": _COUNT,
        "hidden_label": _TEXT,
        "f1": _REAL,
        "confidence": _REAL,
        "features": pa.list_(_TEXT),
        "weights": pa.list_(_REAL),
        "image": pa.list_(pa.list_(_REAL)),
    },
    "runs": {
        **_RUN,
        "params": _TEXT,
        "tuned": _TEXT,
        "seed": _COUNT,
        "code": _TEXT,
        "versions": _TEXT,
        "features": _COUNT,
        "tune_seconds": _REAL,
        "fit_seconds": _REAL,
        "predict_seconds": _REAL,
        "n_iter": _COUNT,
        "converged": pa.bool_(),
        "objective": pa.list_(_REAL),
    },
    "datasets": {
        "dataset": _TEXT,
        "description": _TEXT,
        "instances": _COUNT,
        "features": _COUNT,
        "labels": _COUNT,
        "cardinality": _REAL,
        "density": _REAL,
        "distinct_label_sets": _COUNT,
        "imbalance_min": _REAL,
        "imbalance_max": _REAL,
        "imbalance_mean": _REAL,
    },
}


def write_records(path: Path, records: Iterable[Record]) -> None:
    """Write rows under the columns that belong to the file's name."""
    write_table(path, pa.Table.from_pylist(list(records), pa.schema(COLUMNS[path.stem])))


def write_table(path: Path, table: pa.Table) -> None:
    """Write a table, with the format version."""
    metadata = {**(table.schema.metadata or {}), FORMAT_KEY: str(FORMAT_VERSION)}
    with atomic_path(path) as partial:
        pq.write_table(table.replace_schema_metadata(metadata), partial)


def read_table(path: Path) -> pa.Table:
    """Read what ``write_table`` wrote."""
    with pq.ParquetFile(path) as file:
        table = file.read()
    check_format(path, (table.schema.metadata or {}).get(FORMAT_KEY.encode(), b"none").decode())
    return table
