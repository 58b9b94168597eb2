"""The columns of each stored table, and reading and writing them as Parquet."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

from labelfold.files import atomic_path
from labelfold.pipeline.store.versions import FORMAT_KEY, FORMAT_VERSION, check_format
from labelfold.stats.design import INTACT

Record: TypeAlias = dict[str, Any]

_TEXT, _REAL, _COUNT = pa.string(), pa.float64(), pa.int64()
_SPLIT = {"dataset": _TEXT, "known_share": _REAL, "method": _TEXT, "split": _TEXT}
_CONDITION = {"condition": _TEXT, "level": _REAL}
_RUN = {**_SPLIT, **_CONDITION}

# By the stem of the file's name.
COLUMNS = {
    "search": {"candidate": _COUNT, "params": _TEXT, "fold": _COUNT, "value": _REAL},
    # Users' programs may count on the places of the first six.
    "metrics": {**_SPLIT, "metric": _TEXT, "value": _REAL, **_CONDITION},
    "omissions": {**_RUN, "metric": _TEXT, "unit": _TEXT, "count": _COUNT, "total": _COUNT},
    "labels": {
        **_RUN,
        "label": _TEXT,
        "imbalance_ratio": _REAL,
        "positives": _COUNT,
        "support": _COUNT,
        "precision": _REAL,
        "recall": _REAL,
        "f1": _REAL,
        "auc": _REAL,
    },
    "discoveries": {
        **_RUN,
        "latent": _COUNT,
        "name": _TEXT,
        "size": _COUNT,
        "hidden_label": _TEXT,
        "f1": _REAL,
        "partner": _TEXT,
        "partner_f1": _REAL,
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
        "tune_cpu_seconds": _REAL,
        "fit_cpu_seconds": _REAL,
        "predict_cpu_seconds": _REAL,
        "peak_memory_mb": _REAL,
        "threshold": _TEXT,
        "candidates": _COUNT,
        "grid_size": _COUNT,
        "failed_candidates": _COUNT,
        "failure": _TEXT,
        "hidden_labels": pa.list_(_TEXT),
        "n_iter": _COUNT,
        "converged": pa.bool_(),
        "objective": pa.list_(_REAL),
        "train_rows": _COUNT,
        "test_rows": _COUNT,
        "jackknife": _TEXT,
        "caveat": _TEXT,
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
        "validation_rows": _COUNT,
        "test_rows": _COUNT,
        "near_duplicates": _COUNT,
    },
}


def write_records(path: Path, records: Iterable[Record]) -> None:
    """Write rows under the columns that belong to the file's name."""
    rows = [INTACT | record for record in records]
    write_table(path, pa.Table.from_pylist(rows, pa.schema(COLUMNS[path.stem])))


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


def read_records(path: Path) -> pa.Table:
    """Read what ``write_records`` wrote. Columns that the file predates are empty, or intact."""
    table, schema = read_table(path), pa.schema(COLUMNS[path.stem])
    for column in schema:
        if column.name not in table.column_names:
            filler = pa.scalar(INTACT.get(column.name), column.type)
            table = table.append_column(column, pa.repeat(filler, len(table)))
    return table.select(schema.names)
