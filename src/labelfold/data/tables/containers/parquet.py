"""Parquet files, with the class names that Hugging Face's datasets keeps in their metadata."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from labelfold.data import limits
from labelfold.data.tables.cells import clean
from labelfold.data.tables.containers.request import Request
from labelfold.data.tables.table import Column, Table, check_shape
from labelfold.errors import DataError

_MAX_BATCH_ROWS = 2**16


def parse_parquet(request: Request) -> Iterator[Table]:
    """The table in a Parquet file."""
    path = request.path
    try:
        if request.piece_rows:
            with limits.open_unpacked(path) as stream:
                file = pq.ParquetFile(stream, buffer_size=limits.CHUNK_BYTES, pre_buffer=False)
                yield from _pieces(path, file, request.piece_rows)
        else:
            yield _whole(path, pq.ParquetFile(pa.BufferReader(limits.read_bytes(path))))
    except (DataError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise DataError(f"{path} is not a Parquet file, or is damaged: {error}") from error


def _whole(path: Path, file: pq.ParquetFile) -> Table:
    values: list[list[Any]] = [[] for _ in file.schema_arrow]
    n_bytes = 0
    for batch in file.iter_batches(_safe_batch_rows(path, file.metadata), use_threads=False):
        for found, column in zip(values, batch.columns, strict=True):
            if pa.types.is_dictionary(column.type):
                column = column.cast(column.type.value_type)
            limits.check_size(path, n_bytes := n_bytes + column.nbytes)
            found += column.to_pylist(maps_as_pydicts="lossy")
    if not values or not values[0]:
        raise DataError(f"{path} has no rows.")
    return _table(path, file.schema_arrow, values, 1)


def _pieces(path: Path, file: pq.ParquetFile, n_rows: int) -> Iterator[Table]:
    start = 1
    for batch in file.iter_batches(n_rows, use_threads=False):
        values = [column.to_pylist(maps_as_pydicts="lossy") for column in batch.columns]
        yield _table(path, file.schema_arrow, values, start)
        start += len(batch)
    if start == 1:
        yield _table(path, file.schema_arrow, [[] for _ in file.schema_arrow], start)


def _table(path: Path, schema: pa.Schema, values: list[list[Any]], start: int) -> Table:
    # pandas stores an index that has no name under a made-up one.
    names = ["" if name.startswith("__index_level_") else clean(name) for name in schema.names]
    columns = [Column(name, i + 1, values[i]) for i, name in enumerate(names)]
    about = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    class_names = dict(_class_names(about.get("info", {}).get("features"), ""))
    places = range(start, start + len(values[0]))
    return Table(path, columns, places, "row", class_names=class_names)


def _class_names(feature: Any, path: str) -> Iterator[tuple[str, list[str]]]:
    """The names of each ClassLabel, at any depth of lists and objects, by its dotted path."""
    match feature:
        case {"_type": "ClassLabel", "names": list(names)}:
            yield path, list(map(str, names))
        case {"_type": str(), "feature": inner} | [inner]:
            yield from _class_names(inner, path)
        case dict():
            for name, inner in feature.items():
                yield from _class_names(inner, f"{path}.{name}" if path else name)


def _safe_batch_rows(path: Path, metadata: pq.FileMetaData) -> int:
    """Check the declared sizes, and find how many rows can be decoded at once within the limit."""
    check_shape(path, metadata.num_rows, metadata.num_columns)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [[group.column(i) for i in range(group.num_columns)] for group in groups]
    sizes = [sum(chunk.total_uncompressed_size for chunk in group) for group in chunks]
    limits.check_size(path, sum(sizes))
    # A list can hold any number of values, which compress to almost nothing.
    limits.check_size(path, 8 * sum(chunk.num_values for group in chunks for chunk in group))
    # A value that is stored once may be repeated in every row, and be as long as its whole chunk.
    longest_row = max(
        (
            sum(c.total_uncompressed_size for c in group if c.physical_type.endswith("BYTE_ARRAY"))
            for group in chunks
        ),
        default=0,
    )
    return max(1, min(_MAX_BATCH_ROWS, limits.MAX_BYTES // max(longest_row, 1)))
