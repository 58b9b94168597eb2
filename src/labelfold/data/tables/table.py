"""A table whose cells are not yet interpreted, and which knows where each came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from labelfold.data.limits import check_dimensions
from labelfold.data.tables.cells import Cell, clean, fold, listed
from labelfold.errors import DataError, suggest

# Each cell is a Python object while the table is read.
MAX_CELLS = 100_000_000


@dataclass(frozen=True, eq=False)
class Column:
    """A name, which may be empty, a position counted from 1, and one cell for each row."""

    name: str
    position: int
    cells: Sequence[Cell]

    @cached_property
    def distinct(self) -> list[Cell]:
        """The different cells that are not blank, in order of appearance."""
        return [cell for cell in dict.fromkeys(self.cells) if cell != ""]

    def __str__(self) -> str:
        return f"column {self.name!r}" if self.name else f"column {self.position}"


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length.

    Attributes
    ----------
    places : sequence of int
        The number of each row's first line, or its row number, in the file.
    unit : str
        What ``places`` counts: "line" or "row".
    notes : list of str
        The choices made so far. Whatever interprets the table adds its own.
    delimiter : str or None
        What separated the fields, in a text file.
    """

    path: Path
    columns: list[Column]
    places: Sequence[int]
    unit: str
    notes: list[str] = field(default_factory=list)
    delimiter: str | None = None

    def find_all(self, names: Iterable[str]) -> list[Column]:
        """The columns with these names, in any case, or that match a pattern such as ``tag_*``."""
        return list(dict.fromkeys(column for name in names for column in self._matching(name)))

    def error(self, column: Column, cell: Cell, cause: str) -> DataError:
        """An error that points at the first occurrence of ``cell`` in ``column``."""
        place = self.places[column.cells.index(cell)]
        return DataError(f"{self.path}, {self.unit} {place}, {column}: {cause}")

    def refuse_namesakes(self, columns: Iterable[Column]) -> None:
        """Raise if two of these columns have the same name."""
        first: dict[str, Column] = {}
        for column in columns:
            if (other := first.setdefault(column.name, column)) is not column:
                raise DataError(
                    f"{self.path}: columns {other.position} and {column.position} are both named "
                    f"{column.name!r}. Rename one of them."
                )

    @cached_property
    def _by_folded_name(self) -> dict[str, list[Column]]:
        index: dict[str, list[Column]] = {}
        for column in self.columns:
            index.setdefault(fold(column.name), []).append(column)
        return index

    def _matching(self, name: str) -> list[Column]:
        alike = self._by_folded_name.get(fold(name), [])
        found = [column for column in alike if column.name == clean(name)] or alike
        if not found and "*" in name:
            found = [column for column in self.columns if matches(column.name, name)]
        if not found and "," in name:
            found = self.find_all(name.split(","))
        if found:
            return found
        names = [column.name for column in self.columns if column.name]
        advice = suggest(name, names)
        if advice.startswith("Did"):
            advice += f" The columns are {listed(map(repr, names))}."
        raise DataError(f"{self.path} has no column {name!r}. {advice}")


def matches(name: str, pattern: str) -> bool:
    """Whether a column's name fits a pattern, in which only ``*`` is special."""
    literal = fold(pattern).replace("[", "[[]").replace("?", "[?]")
    return bool(name) and fnmatchcase(fold(name), literal)


def check_shape(path: Path, rows: int, columns: int) -> None:
    """Refuse a table that is too large to read."""
    check_dimensions(path, rows, columns)
    if rows * columns > MAX_CELLS:
        raise DataError(
            f"{path}: {rows:,} rows by {columns:,} columns are more than "
            f"the limit of {MAX_CELLS:,} cells for a table."
        )
