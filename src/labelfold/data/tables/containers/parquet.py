"""Parquet files, with the class names that Hugging Face's datasets keeps in their metadata."""

import json
from collections.abc import Iterator
from contextlib import suppress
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
    with limits.damage_explained(f"{path} is not a Parquet file, or is damaged"):
        if not request.piece_rows:
            yield _table(path, _whole(path), 1)
            return
        with limits.open_unpacked(path) as stream:
            file = pq.ParquetFile(stream, buffer_size=limits.CHUNK_BYTES, pre_buffer=False)
            start, schema = 1, file.schema_arrow
            for batch in file.iter_batches(request.piece_rows, use_threads=False):
                yield _table(path, pa.Table.from_batches([batch], schema), start)
                start += len(batch)
            if start == 1:
                yield _table(path, schema.empty_table(), start)


def _whole(path: Path) -> pa.Table:
    file = pq.ParquetFile(pa.BufferReader(limits.read_bytes(path)))
    batches, n_bytes = [], 0
    for batch in file.iter_batches(_safe_batch_rows(path, file.metadata), use_threads=False):
        unpacked = (
            c.dictionary_decode() if pa.types.is_dictionary(c.type) else c for c in batch.columns
        )
        limits.check_size(path, n_bytes := n_bytes + sum(column.nbytes for column in unpacked))
        batches.append(batch)
    if not n_bytes:
        raise DataError(f"{path} has no rows.")
    return pa.Table.from_batches(batches, file.schema_arrow)


def _values(column: pa.ChunkedArray) -> list[Any]:
    """Python has no time of day in nanoseconds, and no year past 9999. Those become text."""
    if "time64[ns]" in str(column.type):
        column = column.cast(_with_times_as_text(column.type))
    with suppress(OverflowError, ValueError):
        return column.to_pylist(maps_as_pydicts="lossy")
    return column.cast(pa.string()).to_pylist()


def _with_times_as_text(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(kind):
        return pa.struct([each.with_type(_with_times_as_text(each.type)) for each in kind])
    if pa.types.is_map(kind):
        return pa.map_(_with_times_as_text(kind.key_type), _with_times_as_text(kind.item_type))
    if pa.types.is_nested(kind):
        return pa.large_list(_with_times_as_text(kind.value_type))
    return pa.string() if kind == pa.time64("ns") else kind


def _table(path: Path, source: pa.Table, start: int) -> Table:
    schema = source.schema
    # pandas stores an index that has no name under a made-up one.
    names = ["" if name.startswith("__index_level_") else clean(name) for name in schema.names]
    columns = [Column(name, i + 1, _values(source[i])) for i, name in enumerate(names)]
    about = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    labels = class_labels(about.get("info", {}).get("features"))
    class_names = {name: list(map(str, label["names"])) for name, label in labels}
    places = range(start, start + len(source))
    return Table(path, columns, places, "row", class_names=class_names, source=source)


def class_labels(feature: Any, path: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """Each ClassLabel, at any depth of lists and objects, with its dotted path."""
    match feature:
        case {"_type": "ClassLabel", "names": list()}:
            yield path, feature
        case {"_type": str(), "feature": inner} | [inner]:
            yield from class_labels(inner, path)
        case dict():
            for name, inner in feature.items():
                yield from class_labels(inner, f"{path}.{name}" if path else name)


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
    texts = ([c for c in group if c.physical_type.endswith("BYTE_ARRAY")] for group in chunks)
    longest_row = max((sum(c.total_uncompressed_size for c in each) for each in texts), default=0)
    return max(1, min(_MAX_BATCH_ROWS, limits.MAX_BYTES // max(longest_row, 1)))
