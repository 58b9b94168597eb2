"""A user's table as it is in the file, beside the dataset that is read from it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from labelfold.data.dataset import Dataset
from labelfold.data.limits import format_suffix, within_memory
from labelfold.data.options import ReadOptions
from labelfold.data.read import file_format
from labelfold.data.sources import PARQUET, expand
from labelfold.data.tables.containers.opening import parse
from labelfold.data.tables.containers.request import Request
from labelfold.data.tables.new_rows import new_rows, wanted_by
from labelfold.data.tables.read import OwnTable, read_tables
from labelfold.data.tables.roles import wanted_names
from labelfold.data.tables.table import Table
from labelfold.errors import DataError


@dataclass(frozen=True)
class Chunk:
    """Some lines of a user's table, for ``write_with_columns``."""

    table: Table
    options: ReadOptions

    def __len__(self) -> int:
        return len(self.table.places)


def read_own_table(path: Path, options: Mapping[str, Any]) -> OwnTable:
    """Read a table with the keywords of ``read_dataset``. It needs no ``labels``."""
    paths, settings = expand(path), ReadOptions.model_construct(**options)
    if file_format(paths[0], settings) != "table":
        raise DataError(f"{path} is no table: CSV, TSV, xlsx, Parquet, JSON or fastText lines.")
    with within_memory(path):
        return read_tables(paths, [], settings, needs_labels=False)


def column_names(path: Path, options: Mapping[str, Any]) -> list[str]:
    """A table's header, read from its first rows. The names in ``options`` need not be in it."""
    settings = ReadOptions.model_construct(**options)
    table = next(parse(Request(expand(path)[0], wanted_names(settings), settings, 1)))
    return [column.name for column in table.columns]


def read_chunks(
    path: Path, like: Dataset, options: Mapping[str, Any], chunk_rows: int = 5000
) -> Iterator[tuple[Chunk, Dataset]]:
    """A table's lines, and the same as rows in the features of ``like``, a chunk at a time.

    Every line is a row, whatever ``where`` and ``id`` say. A table without rows gives one empty
    chunk. Memory does not grow with the rows, except for workbooks and JSON arrays.
    """
    settings, files, names = ReadOptions.model_construct(**options), expand(path), None
    # Of several files, only parts of one Arrow table can be edited as one.
    is_one = len(files) == 1 or all(format_suffix(file) in PARQUET for file in files)
    for file in files:
        with within_memory(file):
            for table in parse(Request(file, wanted_by(like, settings), settings, chunk_rows)):
                found = [column.name for column in table.columns]
                if found != (names := names or found):
                    raise DataError(f"{file} has other columns than the files before it.")
                data = new_rows(table, like, settings)
                yield Chunk(table if is_one else replace(table, source=None), settings), data
