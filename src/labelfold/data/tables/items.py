"""Which lines of a table count, and which of them are about the same item."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from labelfold.data.options import Conditions, as_list
from labelfold.data.tables.cells import Cell, as_text, fold, listed, shown, to_cell
from labelfold.data.tables.kinds import is_named_as_id
from labelfold.data.tables.table import Column, Table
from labelfold.errors import DataError
from labelfold.typing import Integers, Labels

# A column with this few values may say whether a line counts.
_MAX_VERDICTS = 5
_WHOLE_FLOAT = re.compile(r"-?\d+\.0")


@dataclass(frozen=True)
class Condition:
    """A column must have one of some values or, if ``is_negated``, none of them."""

    column: str
    values: tuple[str, ...]
    is_negated: bool = False

    def __str__(self) -> str:
        values = " or ".join(map(repr, self.values))
        return f"{self.column!r} is {'not ' * self.is_negated}{values}"


def parse_conditions(where: Conditions) -> list[Condition]:
    """The option ``where``: texts such as ``answer=accept``, or a mapping from names to values."""
    if isinstance(where, Mapping):
        lists = {name: v if isinstance(v, list | tuple) else [v] for name, v in where.items()}
        return [
            Condition(str(name), tuple(as_text(to_cell(value)) for value in values))
            for name, values in lists.items()
        ]
    found = defaultdict(list)
    for text in as_list(where):
        name, equals, value = text.partition("=")
        if not equals or not name.strip("! "):
            raise DataError(f"'where' must be like answer=accept or state!=spam, not {text!r}.")
        found[name.removesuffix("!").strip(), name.endswith("!")].append(value.lstrip("=").strip())
    return [Condition(name, tuple(values), negated) for (name, negated), values in found.items()]


def select_lines(table: Table, conditions: list[Condition]) -> list[int]:
    """The lines that meet all conditions. A list meets one if any of its entries does."""
    kept = np.ones(len(table.places), bool)
    for condition in conditions:
        column = only(table, "where", table.find_all([condition.column]))
        values = set(map(_comparable, condition.values))
        meets = {
            cell: not values.isdisjoint(
                map(_comparable, cell if isinstance(cell, tuple) else [cell])
            )
            for cell in {*column.distinct, ""}
        }
        kept &= np.array([meets[cell] for cell in column.cells]) != condition.is_negated
        if not kept.any():
            raise DataError(
                f"{table.path}: no row is left where {condition}. "
                f"The column holds {listed(map(shown, column.distinct))}."
            )
    table.notes.append(
        f"Kept {kept.sum():,} of {len(kept):,} {table.unit}s, where "
        f"{' and '.join(map(str, conditions))}."
    )
    return np.flatnonzero(kept).tolist()


def only(table: Table, option: str, columns: list[Column]) -> Column:
    """The one column that an option must name."""
    if len(columns) > 1:
        raise DataError(f"{table.path}: {option!r} must name one column, not {listed(columns)}.")
    return columns[0]


def read_keys(table: Table, option: str, columns: list[Column]) -> list[str] | None:
    """The values, none of them blank, of the column that an option names, if it does."""
    if not columns:
        return None
    if "" in (column := only(table, option, columns)).cells:
        raise table.error(column, "", f"the {option.removesuffix('s')} is blank.")
    keys = list(map(as_text, column.cells))
    # pandas writes 7 as 7.0 once a column has had a gap.
    return [key[:-2] for key in keys] if all(map(_WHOLE_FLOAT.fullmatch, keys)) else keys


class Items:
    """The rows of a dataset. Lines that share an id are one.

    Attributes
    ----------
    numbers : ndarray
        The item of each line.
    ids : list of str or None
    table : Table
        The first line of each item.
    """

    def __init__(self, lines: Table, id_columns: list[Column], labels: list[Column]) -> None:
        self._lines, self._id_columns = lines, id_columns
        filled = [_fill_down(lines, column, labels) for column in id_columns]
        keys = read_keys(lines, "id", filled)
        self.ids = keys and list(dict.fromkeys(keys))
        self.numbers: Integers = np.arange(len(lines.places))
        self.table = lines
        if self.ids and keys and len(self.ids) < len(keys):
            index = {key: number for number, key in enumerate(self.ids)}
            self.numbers = np.array([index[key] for key in keys])
            self.table = lines.take(np.unique(self.numbers, return_index=True)[1].tolist())

    @property
    def are_joined(self) -> bool:
        return self.table is not self._lines

    def gather(self, column: Column) -> Column:
        """Each item's value in a column. Its lines must agree, but may leave the value blank."""
        if not self.are_joined:
            return column
        first, conflict = self._first_filled(column)
        if conflict is not None:
            lines, item = self._lines, self.numbers[conflict]
            raise DataError(
                f"{lines.locate(conflict)}, {self._id_columns[0]}: the id "
                f"{shown(self._id_columns[0].cells[conflict])} is also that of {lines.unit} "
                f"{lines.places[first[item]]}, but {column} differs. Lines with one id are one "
                "row, and may differ only in their labels and in columns that are left out."
            )
        values = [
            column.values[first[i]] if i in first else None for i in range(len(self.ids or ()))
        ]
        return replace(column, values=values, parent=None)

    def note_joins(self, others: Iterable[Column]) -> None:
        """Say that lines were joined, and point out a column that may reject some of them."""
        if not self.are_joined:
            return
        lines = self._lines
        lines.notes.append(
            f"{len(lines.places):,} {lines.unit}s are joined by {self._id_columns[0]} into "
            f"{len(self.table.places):,} rows. A row has the labels of all its {lines.unit}s."
        )
        lines.notes.extend(
            f"The {lines.unit}s of a row differ in {column} "
            f"({listed(map(shown, column.distinct))}). If only some count, set 'where', as in "
            f"{column.name}={as_text(column.distinct[0])}."
            for column in others
            if len(column.distinct) <= _MAX_VERDICTS and self._first_filled(column)[1] is not None
        )

    def _first_filled(self, column: Column) -> tuple[dict[int, int], int | None]:
        """For each item, its first line that is not blank; and the first line that disagrees."""
        first: dict[int, int] = {}
        for line, (item, cell) in enumerate(zip(self.numbers.tolist(), column.cells, strict=True)):
            if cell != "" and column.cells[first.setdefault(item, line)] != cell:
                return first, line
        return first, None


def _fill_down(table: Table, ids: Column, labels: list[Column]) -> Column:
    """A line that holds nothing but tags continues the one above it."""
    if "" not in ids.cells:
        return ids
    cells = list(ids.cells)
    for line in _continuations(table, labels):
        cells[line] = cells[line] if cells[line] != "" else cells[line - 1]
    return replace(ids, values=cells)


def _continuations(table: Table, labels: list[Column]) -> list[int]:
    positions = {column.position for column in labels}
    lines = list(range(1, len(table.places)))
    for column in table.columns:
        if lines and column.position not in positions:
            lines = [line for line in lines if column.cells[line] == ""]
    return lines if len(positions) < len(table.columns) else []


def note_unjoined(
    table: Table, Y: Labels, labels: list[Column], texts: list[Column], others: list[Column]
) -> None:
    """Point out a table that seems to have one line for each item and tag, but no ``id``."""
    if Y.shape[1] < 2 or Y.sum(axis=1).max() > 1:
        return
    if lines := [line for line in _continuations(table, labels) if Y[line].any()]:
        table.notes.append(
            f"{len(lines):,} {table.unit}s hold only a tag, first {table.unit} "
            f"{table.places[lines[0]]}. If they continue the {table.unit} above, set 'id'."
        )
    tags = np.where(Y.any(axis=1), Y.argmax(axis=1), -1).tolist()
    contents = list(zip(*(column.cells for column in texts), strict=True)) or [()] * len(tags)
    for column in [*filter(is_named_as_id, others), *texts[:1]]:
        triples = set(zip(column.cells, contents, tags, strict=True))
        counts = Counter((key, content) for key, content, tag in triples if key != "" and tag >= 0)
        n_items = sum(count > 1 for count in counts.values())
        if n_items and (column in texts or len(counts) <= len(column.distinct)):
            table.notes.append(
                f"{n_items:,} values of {column} are on several {table.unit}s with different "
                f"tags, and each {table.unit} is read as a row of its own. If there is one "
                f"{table.unit} for each item and tag, set 'id' to {column.name!r} to join them."
            )
            return


def _comparable(cell: Cell) -> str:
    return fold(as_text(cell)).removesuffix(".0")
