"""Labels from 0/1 columns, or from a column of tags."""

import re
from collections import Counter

import numpy as np

from labelfold.data.limits import check_dense_cells
from labelfold.data.tables.cells import (
    Cell,
    as_text,
    as_truth,
    describe_merges,
    fold,
    listed,
    shown,
    unify_spellings,
)
from labelfold.data.tables.numbers import is_missing
from labelfold.data.tables.table import Column, Table
from labelfold.data.tables.tags import split_tags
from labelfold.errors import DataError
from labelfold.typing import Labels

_CODE = re.compile(r"(\+?1|-1|0)([.,]0+)?([eE][+-]?0+)?")
_MANY_TAGS = 40
_TICKS = frozenset("xX✓✔")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|NAME\?|VALUE!|DIV/0!|NUM!|NULL!|SPILL!)")


def read_labels(
    table: Table, columns: list[Column], separator: str | None
) -> tuple[Labels, list[str]]:
    """The label matrix and the labels' names."""
    if not columns:
        return np.zeros((len(table.places), 0), np.int8), []
    # Some trackers export each tag of a row in a column of its own, all with one name.
    one_name = len({column.name for column in columns}) == 1
    binary = list(map(_is_binary, columns))
    if one_name and (separator or not all(binary)):
        return _read_tags(table, columns, separator)
    # Columns of different names may hold ratings or foreign words for yes, so the user must ask.
    if separator and not any(binary):
        return _read_tags(table, columns, separator)
    table.refuse_namesakes(columns)
    Y = np.column_stack([_read_binary(table, column) for column in columns])
    table.notes.append(f"Labels are the yes-or-no columns {listed(repr(c.name) for c in columns)}.")
    if ticked := [repr(column.name) for column in columns if "" in column.cells]:
        table.notes.append(f"A blank is read as 0 in {listed(ticked)}, where nothing else says no.")
    return Y, [column.name for column in columns]


def _code(cell: Cell) -> int | None:
    """1 for yes, 0 or -1 for no, and None for anything else."""
    if isinstance(cell, tuple):
        return None
    if match := _CODE.fullmatch(as_text(cell)):
        return int(match[1])
    return 1 if cell in _TICKS else as_truth(cell)


def _is_binary(column: Column) -> bool:
    return bool(column.distinct) and all(_code(cell) is not None for cell in column.distinct)


def _read_binary(table: Table, column: Column) -> Labels:
    codes: dict[Cell, int] = {}
    for cell in column.distinct:
        if (code := _code(cell)) is None:
            cause = (
                f"{shown(cell)} is not a label value. Use 0 and 1, yes and no, or true and false. "
                "If all these columns hold tags, set 'tag_separator' to combine them."
            )
            raise table.error(column, cell, cause)
        codes[cell] = code
    used = set(codes.values())
    if {0, -1} <= used:
        cell = next(cell for cell, code in codes.items() if code == -1)
        raise table.error(column, cell, "-1 stands beside 0, so one of them may mean unknown.")
    if used - {1} and "" in column.cells:
        cause = "a label is blank where other rows say yes or no. Fill it in, or remove the row."
        raise table.error(column, "", cause)
    return np.array([codes.get(cell) == 1 for cell in column.cells], np.int8)


def _read_tags(
    table: Table, columns: list[Column], separator: str | None
) -> tuple[Labels, list[str]]:
    rows: list[list[str]] = [[] for _ in table.places]
    forms: Counter[str | None] = Counter()
    for column in columns:
        tags_of = _split_cells(table, column, separator, forms)
        for tags, cell in zip(rows, column.cells, strict=True):
            tags += tags_of.get(cell, ())
    spellings = unify_spellings(tag for tags in rows for tag in tags)
    names = sorted(set(spellings.values()), key=fold)
    if not names:
        raise DataError(f"{table.path}: {columns[0]} holds no tag.")
    check_dense_cells(table.path, len(rows), len(names))
    index = {name: position for position, name in enumerate(names)}
    Y = np.zeros((len(rows), len(names)), np.int8)
    for row, tags in enumerate(rows):
        Y[row, [index[spellings[tag]] for tag in tags]] = 1
    table.notes.append(f"Labels are the tags in {columns[0]}, {_describe_forms(forms)}.")
    if len(columns) > 1:
        table.notes.append(f"Tags are combined from {listed(repr(c.name) for c in columns)}.")
    if placeholders := [repr(name) for name in names if is_missing(name)]:
        table.notes.append(f"Read as tags: {listed(placeholders)}. For no tag, empty the cell.")
    if 2 * (n_single := int((Y.sum(axis=0) == 1).sum())) > max(len(names), _MANY_TAGS):
        table.notes.append(
            f"{n_single:,} of {len(names):,} tags are on one row only. "
            "Check that this is the column of tags, and what separates them."
        )
    if merges := describe_merges(spellings):
        table.notes.append(f"Spellings of a tag are merged: {merges}.")
    return Y, names


def _split_cells(
    table: Table, column: Column, separator: str | None, forms: Counter[str | None]
) -> dict[Cell, list[str]]:
    tags_of = {}
    for cell in column.distinct:
        if _SPREADSHEET_ERROR.fullmatch(as_text(cell)):
            raise table.error(column, cell, f"{shown(cell)} is a spreadsheet error, not a tag.")
        try:
            tags_of[cell], form = split_tags(cell, separator)
        except ValueError as error:
            raise table.error(column, cell, str(error)) from None
        forms[form] += 1
    return tags_of


def _describe_forms(forms: Counter[str | None]) -> str:
    ways = ["written as lists"] if "list" in forms else []
    if separators := [repr(form) for form, _ in forms.most_common() if form not in (None, "list")]:
        ways.append(f"separated by {' or '.join(separators)}")
    return " or ".join(ways) or "one in each cell (set 'tag_separator' if a cell holds several)"
