"""A table that is being changed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from labelfold.data.options import as_list
from labelfold.data.tables.cells import fold, spelling_key
from labelfold.data.tables.containers.output import NewColumn, Piece, Unwritable
from labelfold.data.tables.labels.added import lists_model_tags
from labelfold.data.tables.read import OwnTable
from labelfold.data.tables.table import Column


class Goal(NamedTuple):
    """The arguments of ``write_tags``."""

    tags: list[list[str]]
    names: list[str]
    renamed: dict[str, str]
    from_model: list[list[str]]


class Draft:
    """The columns to write, and the options that will read them.

    Lines are counted as the label columns count them: without those that ``where`` left out.

    Attributes
    ----------
    lines_of : list of list of int
        The lines of each row of the dataset.
    """

    def __init__(self, own: OwnTable, goal: Goal, out: Path) -> None:
        self.own, self.goal, self.out = own, goal, out
        self.options = own.options
        self.class_names = dict(own.table.class_names)
        self.notes: list[str] = []
        self._columns = {c.position: NewColumn(c.name, c.values, c) for c in own.table.columns}
        self._added: list[NewColumn] = []
        self._copies: dict[int, list[tuple[int, Any]]] = defaultdict(list)
        self._labels = {name: name for name in own.data.label_names}
        self._by_key = {spelling_key(name): name for name in own.data.label_names}
        self._kept = np.flatnonzero(own.rows >= 0).tolist()
        self.lines_of: list[list[int]] = [[] for _ in goal.tags]
        for line, row in enumerate(own.rows[self._kept].tolist()):
            self.lines_of[row].append(line)

    @property
    def names(self) -> list[str]:
        return [column.name for column in (*self._columns.values(), *self._added)]

    def label_of(self, spelled: str) -> str:
        """The label of the dataset that a tag in a cell stands for."""
        if spelled not in self._labels:
            self._labels[spelled] = self._by_key[spelling_key(spelled)]
        return self._labels[spelled]

    def set(self, column: Column, line: int, value: Any) -> None:
        name, values, source = self._columns[column.position]
        assert source
        if values is source.values:
            self._columns[column.position] = NewColumn(name, values := list(values), source)
        if column.parent and column.name != column.parent.name:
            path = fold(column.name).removeprefix(f"{fold(source.name)}.")
            value = _with_member(values[self._kept[line]], path, value)
        values[self._kept[line]] = value

    def rename(self, column: Column, name: str | None) -> None:
        """Give a column another name or, with None, drop it."""
        if column.parent:
            raise Unwritable(f"{column} lies inside another.")
        if name is None:
            del self._columns[column.position]
        else:
            self._columns[column.position] = self._columns[column.position]._replace(name=name)

    def add(self, name: str, by_line: Mapping[int, Any]) -> None:
        values = [None] * len(self.own.rows)
        for line, value in by_line.items():
            values[self._kept[line]] = value
        self._added.append(NewColumn(name, values))

    def add_line(self, row: int, column: Column, value: Any) -> None:
        """A further line for a row, with this value in the column of tags."""
        self._copies[self._kept[self.lines_of[row][0]]].append((column.position, value))

    def read_labels_from(self, names: Sequence[str], left: Sequence[Column] = ()) -> None:
        """Name other label columns. Those that are ``left`` behind must not become features."""
        self.options["labels"] = list(names)
        if left and not {"text", "features", "vectors"} & self.options.keys():
            self.options["ignore"] = [*as_list(self.options.get("ignore")), *(c.name for c in left)]

    def piece(self) -> Piece:
        table = replace(self.own.table, class_names=self.class_names)
        columns = [*self._columns.values(), *self._added]
        if not self._copies:
            return Piece(columns, table, range(len(table.places)))
        counts = [1 + len(self._copies.get(line, ())) for line in range(len(table.places))]
        lines = np.repeat(np.arange(len(counts)), counts).tolist()
        return Piece(list(map(self._with_copies, columns)), table, lines)

    def _with_copies(self, column: NewColumn) -> NewColumn:
        """A new line repeats what belongs to the row, and not who tagged it, or when."""
        source = column.source
        repeats = source and not lists_model_tags(source) and not self._varies(source)
        values = []
        for line, value in enumerate(column.values):
            values.append(value)
            for position, new in self._copies.get(line, ()):
                is_tag = source and source.position == position
                values.append(new if is_tag else value if repeats else None)
        return column._replace(values=values)

    def _varies(self, column: Column) -> bool:
        rows = ({column.cells[self._kept[line]] for line in lines} for lines in self.lines_of)
        return any(len(cells - {""}) > 1 for cells in rows)


def _with_member(outer: Any, path: str, value: Any) -> dict[str, Any]:
    """A copy of an object, with another value at a dotted path that it has."""
    for key, inner in outer.items() if isinstance(outer, dict) else ():
        if path == (name := fold(str(key))):
            return outer | {key: value}
        if path.startswith(f"{name}."):
            return outer | {key: _with_member(inner, path.removeprefix(f"{name}."), value)}
    raise Unwritable(f"The tags under {path!r} are not in one place.")
