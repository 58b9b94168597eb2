"""A user's table as it is in the file, beside the dataset that is read from it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from labelfold.data.dataset import Dataset
from labelfold.data.limits import within_memory
from labelfold.data.options import ReadOptions
from labelfold.data.read import file_format
from labelfold.data.sources import expand
from labelfold.data.tables.cells import Uncomputed
from labelfold.data.tables.containers.opening import parse
from labelfold.data.tables.containers.request import Request
from labelfold.data.tables.labels.tags import Writing
from labelfold.data.tables.new_rows import read_pieces_like
from labelfold.data.tables.read import Reading, read_tables
from labelfold.data.tables.roles import wanted_names
from labelfold.data.tables.table import Table
from labelfold.errors import DataError
from labelfold.typing import Integers

Layout = Literal["cell", "columns", "binary", "lines"]


@dataclass(frozen=True)
class OwnTable:
    """All columns of a table, untouched, and how they relate to its dataset.

    Attributes
    ----------
    names : list of str
        The columns' names, which may repeat or be empty.
    columns : list of list
        One value for each line, or None. Objects are dicts.
    rows : ndarray
        For each line, its row of ``data``, or -1 if ``where`` left it out.
    label_columns : list of int
        The positions in ``columns``, from 0, of those that hold the labels.
    layout : {"cell", "columns", "binary", "lines"}
        One column of tags, several, columns of 0 and 1, or one line for each row and tag.
        In every layout, several lines may be one row.
    delimiter : str or None
        What separates the fields, in a text file.
    """

    data: Dataset
    names: list[str]
    columns: list[list[Any]]
    rows: Integers
    label_columns: list[int]
    layout: Layout
    delimiter: str | None
    writing: Writing
    named_separator: str | None
    path: Path
    options: Mapping[str, Any]

    @property
    def tag_separator(self) -> str | None:
        """What stands between tags, or None if they are written as any kind of list."""
        return self.writing.separator if self.writing.kind == "text" else None

    def tag_cell(self, tags: Sequence[str]) -> str | list[str]:
        """The value that holds these tags, as this file writes them. Vectors become lists."""
        return self.writing.write(tags, self.named_separator)


def read_own_table(path: Path, options: Mapping[str, Any]) -> OwnTable:
    """Read a table with the keywords of ``read_dataset``. It needs no ``labels``."""
    paths, settings = expand(path), ReadOptions.model_construct(**options)
    if file_format(paths[0], settings) != "table":
        raise DataError(f"{path} is no table: CSV, TSV, xlsx, Parquet, JSON or fastText lines.")
    with within_memory(path):
        reading = read_tables(paths, [], settings, needs_labels=False)
    table, labels = reading.table, reading.label_columns
    positions = [column.position for column in table.columns]
    return OwnTable(
        reading.data,
        *_untouched(table),
        rows=reading.rows,
        label_columns=list(dict.fromkeys(positions.index(column.position) for column in labels)),
        layout=_layout(reading),
        delimiter=table.delimiter,
        writing=reading.labels.writing or Writing("text", settings.tag_separator or ","),
        named_separator=settings.tag_separator,
        path=path,
        options=options,
    )


def column_names(path: Path, options: Mapping[str, Any]) -> list[str]:
    """A table's header, read from its first rows. The names in ``options`` need not be in it."""
    settings = ReadOptions.model_construct(**options)
    table = next(parse(Request(expand(path)[0], wanted_names(settings), settings, 1)))
    return [column.name for column in table.columns]


@dataclass(frozen=True)
class Chunk:
    """Some lines of a user's table, for ``write_with_columns``."""

    names: list[str]
    columns: list[list[Any]]
    delimiter: str | None

    def __len__(self) -> int:
        return len(self.columns[0])


def read_chunks(
    path: Path, like: Dataset, options: Mapping[str, Any], chunk_rows: int = 5000
) -> Iterator[tuple[Chunk, Dataset]]:
    """The names and values of all columns, and the rows in the features of ``like``, in chunks.

    Every line is a row, whatever ``where`` and ``id`` say. A table without rows gives one empty
    chunk. Memory does not grow with the rows, except for workbooks and JSON arrays.
    """
    settings = ReadOptions.model_construct(**options)
    names = None
    for file in expand(path):
        for table, data in read_pieces_like(file, like, settings, chunk_rows):
            found, columns = _untouched(table)
            if found != (names := names or found):
                raise DataError(f"{file} has other columns than the files before it.")
            yield Chunk(names, columns, table.delimiter), data


def _untouched(table: Table) -> tuple[list[str], list[list[Any]]]:
    columns = [[None if isinstance(v, Uncomputed) else v for v in c.values] for c in table.columns]
    return [column.name for column in table.columns], columns


def _layout(reading: Reading) -> Layout:
    if reading.labels.form == "binary":
        return "binary"
    if len(reading.label_columns) > 1:
        return "columns"
    has_one_tag_a_line = reading.labels.writing is None
    is_joined = (reading.rows >= 0).sum() > len(reading.data.Y)
    return "lines" if is_joined and has_one_tag_a_line else "cell"
