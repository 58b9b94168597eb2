"""A table whose cells are not yet interpreted, and which knows where each came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from labelfold.data.limits import check_dimensions
from labelfold.data.tables.cells import Cell, Uncomputed, clean, fold, listed, to_cell
from labelfold.data.tables.nesting import flatten, reach
from labelfold.errors import DataError, suggest

# Each cell is a Python object while the table is read.
MAX_CELLS = 100_000_000


@dataclass(frozen=True, eq=False)
class Column:
    """A name, which may be empty, a position counted from 1, and each row's value, untouched.

    A column that lies inside the objects of another has that one as its ``parent``.
    """

    name: str
    position: int
    values: Sequence[Any]
    parent: "Column | None" = None

    @cached_property
    def cells(self) -> list[Cell]:
        return list(map(to_cell, self.values))

    @cached_property
    def distinct(self) -> list[Cell]:
        """The different cells that are not blank, in order of appearance."""
        return [cell for cell in dict.fromkeys(self.cells) if cell != ""]

    def overlaps(self, other: "Column") -> bool:
        """Whether the two are the same, or one lies inside the other."""
        ours, theirs = f"{fold(self.name)}.", f"{fold(other.name)}."
        return self.position == other.position and (
            ours.startswith(theirs) or theirs.startswith(ours)
        )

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
        What ``places`` counts: "line", "row" or "record".
    notes : list of str
        The choices made so far. Whatever interprets the table adds its own.
    delimiter : str or None
        What separated the fields, in a text file.
    class_names : dict
        The names that the file gives to the numbers in a column.
    files : sequence of Path
        Each row's file, if there are several.
    is_piece : bool
        Whether the file has more rows than these, which may hold keys that these lack.
    headers : list of int
        The places of the header and of its repeats.
    left_out : list of str
        What else the file holds, which a table in another format will lack.
    source : object or None
        What the format's writer needs to edit the file.
    """

    path: Path
    columns: list[Column]
    places: Sequence[int]
    unit: str
    notes: list[str] = field(default_factory=list)
    delimiter: str | None = None
    class_names: dict[str, list[str]] = field(default_factory=dict)
    files: Sequence[Path] = ()
    is_piece: bool = False
    headers: list[int] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    source: Any = None

    @cached_property
    def leaves(self) -> list[Column]:
        """The columns, with those that hold objects divided into ``parent.child``."""
        return [leaf for column in self.columns for leaf in self._divide(column)]

    def find_all(self, names: Iterable[str]) -> list[Column]:
        """The columns with these names or paths, in any case, or that fit a pattern."""
        return list(dict.fromkeys(column for name in names for column in self._matching(name)))

    def take(self, rows: Sequence[int]) -> Self:
        """These rows only. The notes are shared."""
        return replace(
            self,
            columns=[replace(c, values=[c.values[row] for row in rows]) for c in self.columns],
            places=[self.places[row] for row in rows],
            files=[self.files[row] for row in rows] if self.files else (),
        )

    def locate(self, row: int) -> str:
        """The file and the line of a row."""
        return f"{self.files[row] if self.files else self.path}, {self.unit} {self.places[row]}"

    def error(self, column: Column, cell: Cell, cause: str) -> DataError:
        """An error that points at the first occurrence of ``cell`` in ``column``."""
        return DataError(f"{self.locate(column.cells.index(cell))}, {column}: {cause}")

    def refuse_namesakes(self, columns: Iterable[Column]) -> None:
        """Raise if two of these columns have the same name."""
        first: dict[str, Column] = {}
        for column in columns:
            if (other := first.setdefault(column.name, column)) is not column:
                raise DataError(
                    f"{self.path}: columns {other.position} and {column.position} are both named "
                    f"{column.name!r}. Rename one of them."
                )

    def refuse_uncomputed(self, columns: Iterable[Column]) -> None:
        """Raise if one of these columns has a formula without a value."""
        for column in columns:
            if Uncomputed in set(map(type, column.values)):
                formula = next(value for value in column.values if isinstance(value, Uncomputed))
                raise DataError(
                    f"{self.path}, cell {formula.address}: a formula was saved without its value. "
                    "Open the file in a spreadsheet program, recalculate it and save it again."
                )

    def _divide(self, column: Column) -> list[Column]:
        if dict not in set(map(type, column.values)):
            return [column]
        rows = [dict(flatten({column.name: value}, "")) for value in column.values]
        names = dict.fromkeys(name for row in rows for name in row)
        check_shape(self.path, len(rows), len(names))
        leaves = [Column(n, column.position, [row.get(n) for row in rows], column) for n in names]
        return [leaf for leaf in leaves if leaf.name != column.name or leaf.distinct]

    @cached_property
    def _by_folded_name(self) -> dict[str, list[Column]]:
        index: dict[str, list[Column]] = {}
        inner = [leaf for leaf in self.leaves if leaf.parent and leaf.name != leaf.parent.name]
        for column in self.columns + inner:
            index.setdefault(fold(column.name), []).append(column)
        return index

    def _matching(self, name: str) -> list[Column]:
        alike = self._by_folded_name.get(fold(name), [])
        found = [column for column in alike if column.name == clean(name)] or alike
        if not found and "*" in name:
            found = [column for column in self.leaves if matches(column.name, name)]
        if not found and "," in name:
            found = self.find_all(name.split(","))
        if not found and (found := self._reach(name)):
            self._by_folded_name[fold(name)] = found
        if found:
            return found
        names = [column.name for column in self.leaves if column.name]
        advice = suggest(name, names)
        if advice.startswith("Did"):
            advice += f" The columns are {listed(map(repr, names))}."
        elif self.delimiter:
            advice += " If the file has no header, name its columns with the option 'columns'."
        raise DataError(f"{self.path} has no column {name!r}. {advice}")

    def _reach(self, name: str) -> list[Column]:
        found = []
        for column in self.columns:
            if (path := fold(name).removeprefix(f"{fold(column.name)}.")) != fold(name):
                values = [reach(value, path) for value in column.values]
                if self.is_piece or any(value is not None for value in values):
                    found.append(Column(clean(name), column.position, values, column))
        return found


def matches(name: str, pattern: str) -> bool:
    """Whether a column's name fits a pattern, in which only ``*`` is special."""
    literal = fold(pattern).replace("[", "[[]").replace("?", "[?]")
    return bool(name) and fnmatchcase(fold(name), literal)


def count_names(found: Iterable[str], wanted: Iterable[str]) -> int:
    """How many of the wanted names, patterns and paths these columns can serve."""
    names = set(map(fold, found))
    return sum(
        fold(name) in names
        or fold(name).partition(".")[0] in names
        or ("*" in name and any(matches(each, name) for each in names))
        for name in wanted
    )


def check_shape(path: Path, rows: int, columns: int) -> None:
    """Refuse a table that is too large to read."""
    check_dimensions(path, rows, columns)
    if rows * columns > MAX_CELLS:
        raise DataError(
            f"{path}: {rows:,} rows by {columns:,} columns are more than "
            f"the limit of {MAX_CELLS:,} cells for a table."
        )
