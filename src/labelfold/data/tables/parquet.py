"""Parquet files. A struct's fields become columns named ``parent.child``."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from labelfold.data import limits
from labelfold.data.tables.cells import Cell, clean, to_cell
from labelfold.data.tables.table import Column, Table, check_shape
from labelfold.errors import DataError

_MAX_BATCH_ROWS = 2**16


def parse_parquet(path: Path, content: bytes) -> Table:
    """The table in a Parquet file."""
    try:
        names, cells = _read_columns(path, pq.ParquetFile(pa.BufferReader(content)))
    except DataError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise DataError(f"{path} is not a Parquet file, or is damaged: {error}") from error
    if not cells or not cells[0]:
        raise DataError(f"{path} has no rows.")
    # pandas stores an index that has no name under a made-up one.
    names = ["" if name.startswith("__index_level_") else clean(name) for name in names]
    columns = [Column(name, i + 1, cells[i]) for i, name in enumerate(names)]
    return Table(path, columns, range(1, len(cells[0]) + 1), "row")


def _read_columns(path: Path, file: pq.ParquetFile) -> tuple[list[str], list[list[Cell]]]:
    names = _flatten(file.schema_arrow.empty_table()).column_names
    cells: list[list[Cell]] = [[] for _ in names]
    n_bytes = 0
    for batch in file.iter_batches(_safe_batch_rows(path, file.metadata), use_threads=False):
        columns = _flatten(pa.table(batch)).columns
        for found, column in zip(cells, columns, strict=True):
            if pa.types.is_dictionary(column.type):
                column = column.cast(column.type.value_type)
            n_bytes += column.nbytes
            limits.check_size(path, n_bytes)
            found += map(to_cell, column.to_pylist())
    return names, cells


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


def _flatten(table: pa.Table) -> pa.Table:
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table
