"""Labels from 0/1 columns, or from columns of tags."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from labelfold.data.limits import check_dense_cells
from labelfold.data.options import ReadOptions
from labelfold.data.tables.cells import (
    Cell,
    as_code,
    as_text,
    describe_merges,
    fold,
    listed,
    shown,
    spelling_key,
    unify_spellings,
)
from labelfold.data.tables.labels.added import is_predicted, listed_as_from_model
from labelfold.data.tables.labels.checks import check_tags
from labelfold.data.tables.labels.marked import are_marked
from labelfold.data.tables.labels.numbered import (
    holds_vectors,
    name_numbers,
    name_positions,
    read_label_names,
)
from labelfold.data.tables.labels.objects import Tags, as_paths
from labelfold.data.tables.labels.tags import (
    Writing,
    is_sharepoint,
    plain_text,
    read_flagged,
    split_tags,
)
from labelfold.data.tables.table import Column, Table
from labelfold.errors import DataError
from labelfold.typing import Integers, Labels

_MAX_REMARKS = 3
_SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|NAME\?|VALUE!|DIV/0!|NUM!|NULL!|SPILL!)")
# What JavaScript, PowerShell and Java write for a list that they did not unpack.
_LOST_LIST = re.compile(r"\[object Object\]|^System\.\w+\[\]$|^\[L[\w.]+;@")
_PRINTED = re.compile(r"\s*[\[{]")
_ANGLES = re.compile(r"(<(?!/)[^<>]+> ?){2,}")


@dataclass(frozen=True)
class TableLabels:
    """A label matrix, the labels' names, and how the file holds them.

    Attributes
    ----------
    writing : Writing or None
        How most cells hold several tags, if any does.
    by_line : dict
        For each column of tags, what each line's cell gave.
    numbered : list of str or None
        The names that the numbers or the positions in the cells stand for.
    """

    Y: Labels
    names: list[str]
    form: Literal["binary", "tags", "vectors"] = "tags"
    writing: Writing | None = None
    by_line: dict[Column, list[Tags]] = field(default_factory=dict)
    numbered: list[str] | None = None
    from_model: Labels | None = None


def read_labels(
    table: Table,
    columns: list[Column],
    items: Integers,
    options: ReadOptions,
    like: TableLabels | None = None,
) -> TableLabels:
    """The labels of each item, which has those of all its lines. ``items`` numbers the lines.

    A test part is read ``like`` its training part, where its own few cells leave a doubt.
    """
    labels = TableLabels(np.zeros((items.max(initial=-1) + 1, 0), np.int8), [])
    if not columns:
        return labels
    own = [column for column in columns if not is_predicted(column)]
    predicted = [column for column in columns if is_predicted(column)]
    if own:
        labels = _read_own(table, own, items, options, like)
    given = labels.Y
    if predicted:
        separator = None if own else options.tag_separator
        labels = _with_labels(labels, _read_tags(table, predicted, items, separator, None, None))
    if not labels.names:
        raise DataError(f"{table.path}: {columns[0]} holds no tag.")
    from_model = labels.Y & listed_as_from_model(table, items, labels.names)
    from_model |= labels.Y - np.pad(given, ((0, 0), (0, len(labels.names) - given.shape[1])))
    if not from_model.any():
        return labels
    table.notes.append(f"A model gave {from_model.sum():,} of the {labels.Y.sum():,} tags on rows.")
    return replace(labels, from_model=from_model)


def _with_labels(first: TableLabels, second: TableLabels) -> TableLabels:
    """The labels of ``first``, in its order and spelling, and those of ``second``."""
    index = {spelling_key(name): j for j, name in enumerate(first.names)}
    new = [name for name in second.names if spelling_key(name) not in index]
    index |= {spelling_key(name): j for j, name in enumerate(new, start=len(first.names))}
    Y = np.pad(first.Y, ((0, 0), (0, len(new))))
    Y[:, [index[spelling_key(name)] for name in second.names]] |= second.Y
    return replace(first, Y=Y, names=first.names + new, by_line=first.by_line | second.by_line)


def _read_own(
    table: Table,
    columns: list[Column],
    items: Integers,
    options: ReadOptions,
    like: TableLabels | None,
) -> TableLabels:
    names = read_label_names(options.label_names)
    stored = table.class_names.get(columns[0].name)
    binary = [_is_binary(column) for column in columns]
    # Some trackers export each tag of a row in a column of its own, all with one name.
    if len({stem(column.name, columns[0].name) for column in columns}) == 1:
        is_tags = bool(options.tag_separator or names or len(stored or ()) > 2) or not all(binary)
    else:
        # Columns of different names may hold ratings or foreign words for yes, so users must ask.
        are_lists = all(any(map(_is_list, c.distinct)) for c in columns if c.distinct)
        is_tags = not any(binary) and bool(options.tag_separator or are_lists)
        is_tags &= any(column.distinct for column in columns)
    if is_tags or (like and like.form != "binary"):
        return _read_tags(table, columns, items, options.tag_separator, names or stored, like)
    if names:
        raise DataError(f"{table.path}: 'label_names' does not apply to columns of 0 and 1.")
    table.refuse_namesakes(columns)
    Y = np.zeros((items.max() + 1, len(columns)), np.int8)
    for label, column in enumerate(columns):
        Y[items[_read_binary(table, column)], label] = 1
    table.notes.append(f"Labels are the yes-or-no columns {listed(repr(c.name) for c in columns)}.")
    if ticked := [repr(column.name) for column in columns if "" in column.cells]:
        table.notes.append(f"A blank is read as 0 in {listed(ticked)}, where nothing else says no.")
    return TableLabels(Y, [column.name for column in columns], "binary")


def _is_list(cell: Cell) -> bool:
    return isinstance(cell, tuple) or bool(re.search(r"^\[|[^\W\d][,;|] ?[^\W\d]", str(cell)))


def stem(name: str, first: str) -> str:
    """``first`` if ``name`` is what pandas makes of its repeats, such as ``Labels.1``."""
    return first if re.fullmatch(rf"{re.escape(first)}\.\d+", name) else name


def _is_binary(column: Column) -> bool:
    return bool(column.distinct) and all(as_code(cell) is not None for cell in column.distinct)


def _read_binary(table: Table, column: Column) -> np.ndarray:
    codes: dict[Cell, int] = {}
    for cell in column.distinct:
        if (code := as_code(cell)) is None:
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
    return np.array([codes.get(cell) == 1 for cell in column.cells], bool)


def _read_tags(
    table: Table,
    columns: list[Column],
    items: Integers,
    separator: str | None,
    declared: list[str] | None,
    like: TableLabels | None,
) -> TableLabels:
    rows: list[list[str]] = [[] for _ in range(items.max() + 1)]
    writings: Counter[Writing] = Counter()
    denied: dict[str, None] = {}
    is_vectors, by_line = False, {}
    for named in columns:
        column = _with_plain_values(named)
        tags_of = _split_cells(table, column, separator, writings, like.writing if like else None)
        is_vectors = (
            like.form == "vectors"
            if like
            else len(columns) == 1 and holds_vectors(tags_of, separator)
        )
        if is_vectors:
            declared = name_positions(table, column, tags_of, like.names if like else declared)
        elif declared:
            name_numbers(table, column, tags_of, declared)
        denied |= dict.fromkeys(tag for tags in tags_of.values() for tag in tags.denied)
        by_line[named] = list(map((tags_of | {"": Tags()}).__getitem__, column.cells))
        for item, tags in zip(items.tolist(), by_line[named], strict=True):
            rows[item] += tags.given
    if declared:
        spellings = {name: name for name in declared}
        names = list(spellings)
    else:
        spellings = unify_spellings([*(tag for tags in rows for tag in tags), *denied])
        names = sorted(set(spellings.values()), key=fold)
    check_dense_cells(table.path, len(rows), len(names))
    index = {name: position for position, name in enumerate(names)}
    Y = np.zeros((len(rows), len(names)), np.int8)
    owners = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    Y[owners, [index[spellings[tag]] for tags in rows for tag in tags]] = 1

    if is_vectors:
        table.notes.append(
            f"Labels are the {len(names):,} positions of the vectors in {columns[0]}."
        )
    else:
        ways = " or ".join(dict.fromkeys(str(writing) for writing, _ in writings.most_common()))
        ways = ways or "one in each cell (set 'tag_separator' if a cell holds several)"
        table.notes.append(f"Labels are the tags in {columns[0]}, {ways}.")
    if len(columns) > 1:
        table.notes.append(f"Tags are combined from {listed(repr(c.name) for c in columns)}.")
    if not declared:
        check_tags(table, columns[0], Y, names, None if separator else writings)
    if merges := describe_merges(spellings):
        table.notes.append(f"Spellings of a tag are merged: {merges}.")
    writing = max(writings, key=writings.__getitem__, default=None)
    return TableLabels(Y, names, "vectors" if is_vectors else "tags", writing, by_line, declared)


def _with_plain_values(column: Column) -> Column:
    """Some tools write a single tag as it is, and several as an object."""
    if column.parent is None:
        return column
    plain = (
        outer if inner is None and isinstance(outer, str) and not _PRINTED.match(outer) else inner
        for inner, outer in zip(column.values, column.parent.values, strict=True)
    )
    return Column(column.name, column.position, list(plain))


def _split_cells(
    table: Table,
    column: Column,
    separator: str | None,
    writings: Counter[Writing],
    like: Writing | None,
) -> dict[Cell, Tags]:
    tags_of = {}
    # Among plain tags, <b> is one too, unless others stand side by side as in <a><b>.
    texts = list(map(as_text, column.distinct))
    in_angles = all(text[:1] == "<" for text in texts) or any(map(_ANGLES.fullmatch, texts))
    plain = [plain_text(cell) for cell in column.distinct if isinstance(cell, str)]
    if separator is None and is_sharepoint(plain):
        separator = ";#"
        table.notes.append("If a tag's '#' is part of its name, set 'tag_separator' to ';'.")
    is_taxonomy = fold(column.name).endswith(".taxonomy")
    marked = separator is None and are_marked(plain, is_expected=bool(like and like.is_marked))
    for cell, text in zip(column.distinct, texts, strict=True):
        if isinstance(cell, str) and _SPREADSHEET_ERROR.fullmatch(text):
            raise table.error(column, cell, f"{shown(cell)} is a spreadsheet error, not a tag.")
        if _LOST_LIST.search(text):
            raise table.error(column, cell, f"{shown(cell)} is no tag: the export has lost them.")
        try:
            tags_of[cell], writing = split_tags(
                as_paths(cell) if is_taxonomy else cell,
                separator,
                unwrap=in_angles or text[:1] != "<",
                marked=marked,
            )
        except ValueError as error:
            raise table.error(column, cell, str(error)) from None
        if writing:
            writings[writing] += len(tags_of[cell].given) ** 2
    if separator is None:
        read_flagged(tags_of)
    remarks = dict.fromkeys(remark for tags in tags_of.values() for remark in tags.remarks)
    table.notes.extend(list(remarks)[:_MAX_REMARKS])
    return tags_of
