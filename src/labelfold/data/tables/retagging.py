"""Put other tags into a user's table, in the table's own way, and change nothing else."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from labelfold.data.tables.cells import fold, spelling_key, to_cell
from labelfold.data.tables.labels.added import FROM_MODEL, join_tags
from labelfold.data.tables.labels.tags import split_tags
from labelfold.data.tables.own import OwnTable
from labelfold.data.tables.writing import Piece, unused_names, write_pieces

Columns: TypeAlias = list[tuple[str, list[Any]]]


class Tag(NamedTuple):
    name: str
    columns: list[str]


class Written(NamedTuple):
    """What the user should know, and the keywords of ``read_dataset`` that read the new file."""

    notes: list[str]
    options: dict[str, Any]


def write_tags(
    table: OwnTable,
    out: Path,
    tags: Sequence[Sequence[str]],
    *,
    names: Sequence[str],
    renamed: Mapping[str, str],
    from_model: Sequence[Sequence[str]],
    verbatim: bool = False,
) -> Written:
    """Write ``table`` to ``out``, so that row ``i`` of its dataset has ``tags[i]``."""
    data, options = table.data, dict(table.options)
    every = [Tag(name, [old for old in renamed if renamed[old] == name]) for name in names]
    before = [list(compress(data.label_names, row)) for row in data.Y]
    columns: Columns
    if not holds_names(table, before):
        (name,) = unused_names(["tags"], taken=table.names)
        cells = [table.tag_cell(tags[row]) if row >= 0 else None for row in table.rows]
        columns = [*zip(table.names, table.columns, strict=True), (name, cells)]
        options |= {"labels": name, "label_names": None}
    elif table.layout == "binary":
        Y = sparse.csr_array(np.array([[name in row for name in names] for row in tags], np.int8))
        columns = with_flags(table, every, Y)
        options["labels"] = list(names)
    else:
        changed = {
            row: list(now)
            for row, (now, old) in enumerate(zip(tags, before, strict=True))
            if set(now) != set(old) or any(renamed.get(name) != name for name in old)
        }
        columns = with_names(table, every, changed)
    if any(from_model) or FROM_MODEL in table.names:
        columns = [column for column in columns if column[0] != FROM_MODEL]
        lists = [from_model[row] if row >= 0 else [] for row in table.rows]
        lists += [[]] * (len(columns[0][1]) - len(lists))
        columns.append((FROM_MODEL, list(map(join_tags, lists))))
    headers, values = zip(*columns, strict=True)
    write_pieces(out, [Piece(headers, values, table.delimiter)])
    stale = ("sheet", "encoding", "quote", "columns")
    return Written([], {k: v for k, v in options.items() if v is not None and k not in stale})


def holds_names(table: OwnTable, tags: Sequence[list[str]]) -> bool:
    """Whether the file's own columns can take other tags. Numbers and objects cannot."""
    if not table.label_columns:
        return False
    if table.layout == "binary":
        return len(table.label_columns) == len(table.data.label_names)

    def letters(values: Iterable[Any]) -> list[str]:
        return sorted(filter(str.isalnum, fold("".join(str(v) for v in values if v is not None))))

    return not any(tags) or any(
        letters(table.columns[position][line] for position in table.label_columns)
        in [letters(tags[row]), *(letters([tag]) for tag in tags[row])]
        for line, row in enumerate(table.rows.tolist())
        if row >= 0 and tags[row]
    )


def with_names(table: OwnTable, tags: Sequence[Tag], changed: Mapping[int, list[str]]) -> Columns:
    """The table with other tags on some rows.

    A tag that stays, under whatever name, stays in its cell. A new one joins the row's first cell
    if cells hold several. Otherwise it takes a cell that is free, or a new line or column.
    """
    columns: Columns = [(name, list(c)) for name, c in zip(table.names, table.columns, strict=True)]
    cells = [columns[position][1] for position in table.label_columns]
    names = [table.names[position] for position in table.label_columns]
    renamed = {spelling_key(first): tag.name for tag in tags for first in tag.columns}
    lines_of = defaultdict(list)
    for line, row in enumerate(table.rows.tolist()):
        lines_of[row].append(line)
    distinct = {str(value): value for column in cells for value in column}
    known = set(map(spelling_key, table.data.label_names))
    given = {text: _tags_in(value, table.tag_separator, known) for text, value in distinct.items()}
    holds_several = table.layout == "cell" or any(len(each) > 1 for each in given.values())

    homeless: dict[int, list[str]] = {}
    for row, due in changed.items():
        places = [(column, line) for line in lines_of[row] for column in cells]
        before = [given[str(column[line])] for column, line in places]
        after = _staying(before, renamed, due, len(cells))
        new = [name for name in due if not any(name in each for each in after)]
        if len(set(names)) == 1:
            # Columns with different names have different meanings, and take no new tag.
            for each in after:
                room = len(new) if holds_several else int(not each)
                each += [new.pop(0) for _ in new[:room]]
        for (column, line), old, now in zip(places, before, after, strict=True):
            if now != old:
                column[line] = table.tag_cell(now) if holds_several else next(iter(now), None)
        if new:
            homeless[lines_of[row][-1]] = new
    if not homeless:
        return columns
    if len(cells) == 1:
        return _with_lines(table, columns, lines_of, homeless)
    lists = [homeless.get(line, []) for line in range(len(table.rows))]
    added: list[tuple[str, list[Any]]]
    if len(set(names)) > 1:
        added = [(unused_names(["tags"], table.names)[0], list(map(table.tag_cell, lists)))]
    else:
        width = max(map(len, lists))
        added = [(names[0], [next(iter(each[k:]), None) for each in lists]) for k in range(width)]
    end = max(table.label_columns) + 1
    return columns[:end] + added + columns[end:]


def _tags_in(value: Any, separator: str | None, known: set[str]) -> list[str]:
    """A cell's tags, by the way of splitting it that gives most of the ``known`` ones."""
    readings: list[list[str]] = [[]]
    for mark in (None, (separator or "").strip(" ") or separator, "\0\0"):
        with suppress(ValueError):
            tags = split_tags(to_cell(value), mark)[0].given
            readings.append([tag for tag in tags if spelling_key(tag) in known])
    return max(readings, key=len)


def _staying(
    before: list[list[str]], renamed: Mapping[str, str], due: list[str], per_line: int
) -> list[list[str]]:
    """Each cell's tags that are still due, under their present names, once on each line."""
    after: list[list[str]] = []
    for place, old in enumerate(before):
        on_line = {name for each in after[place - place % per_line :] for name in each}
        now = dict.fromkeys(renamed.get(spelling_key(name), "") for name in old)
        after.append([name for name in now if name in due and name not in on_line])
    return after


def _with_lines(
    table: OwnTable,
    columns: Columns,
    lines_of: Mapping[int, list[int]],
    homeless: Mapping[int, list[str]],
) -> Columns:
    """A line for each new tag. It repeats what belongs to the item, and not who tagged it."""
    items = [lines for row, lines in lines_of.items() if row >= 0 and len(lines) > 1]
    result: Columns = []
    for position, (name, column) in enumerate(columns):
        filled = [str(value) if value not in (None, "") else None for value in column]
        varies = any(len({filled[line] for line in lines} - {None}) > 1 for lines in items)
        values = []
        for line, value in enumerate(column):
            values.append(value)
            if new := homeless.get(line):
                first = None if varies else column[lines_of[table.rows[line]][0]]
                values += new if position in table.label_columns else [first] * len(new)
        result.append((name, values))
    return result


def with_flags(table: OwnTable, tags: Sequence[Tag], Y: sparse.csr_array) -> Columns:
    """Columns of 0 and 1, in the file's own words for them. A merged or rejected one goes."""
    positions = dict(zip(table.data.label_names, table.label_columns, strict=True))
    (lines,) = np.nonzero(table.rows >= 0)
    was = table.data.Y[table.rows[lines]]
    words: list[Any] = [0, 1]
    for value in (0, 1):
        if (where := was == value).any():
            line, label = np.unravel_index(where.argmax(), where.shape)
            words[value] = table.columns[table.label_columns[label]][lines[line]]
    pairs = enumerate(zip(table.names, table.columns, strict=True))
    kept = {position: pair for position, pair in pairs if position not in table.label_columns}
    added, by_tag = [], Y[table.rows[lines]].tocsc()
    for j, tag in enumerate(tags):
        first = next((name for name in tag.columns if name in positions), None)
        cells = list(table.columns[positions[first]]) if first else [None] * len(table.rows)
        now = by_tag[:, [j]].toarray()[:, 0]
        differs = now != (was[:, table.data.label_names.index(first)] if first else -1)
        for changed, value in zip(lines[differs].tolist(), now[differs].tolist(), strict=True):
            cells[changed] = words[value]
        if first:
            header = table.names[positions[first]] if tag.name == first else tag.name
            kept[positions[first]] = header, cells
        else:
            added.append((unused_names([tag.name], taken=table.names)[0], cells))
    return [kept[position] for position in sorted(kept)] + added
