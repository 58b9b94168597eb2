"""Change the tags in columns that name them, or give their numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from enum import IntEnum, auto
from functools import cached_property
from typing import Any

from labelfold.data.sources import PARQUET
from labelfold.data.tables.containers.output import Unwritable
from labelfold.data.tables.labels.spelling import tag_cell
from labelfold.data.tables.labels.tags import Writing
from labelfold.data.tables.retagging.draft import Draft
from labelfold.data.tables.retagging.objects import Speller, object_speller
from labelfold.data.tables.table import Column
from labelfold.data.tables.writing import has_lists

_WHOLE_NUMBER = re.compile(r"0|[1-9][0-9]{0,14}")


class Style(IntEnum):
    """How far the user's cells are changed."""

    OWN = auto()
    # Else, once some rows have lost a tag, another of its spellings may be the most frequent.
    ONE_SPELLING = auto()
    LISTS = auto()
    # Marks such as bullets are known only while the whole column has them.
    ALL_LISTS = auto()


def set_names(draft: Draft, columns: list[Column], due: list[list[str]], style: Style) -> None:
    """A tag that stays, under whatever name, stays in its cell, and a new one finds a place."""
    labels = draft.own.labels
    cells = {column: _Cells(draft, column, style) for column in columns}
    places = _Places(draft, columns, style)
    further: dict[int, list[str]] = {}
    for row, lines in enumerate(draft.lines_of):
        after, allowed = {}, set(due[row])
        present: set[str] = set()
        for line in lines:
            on_line: dict[str, str] = {}
            for column in columns:
                kept = staying(draft, labels.by_line[column][line].given, allowed, on_line, style)
                after[column, line] = list(kept)
            present.update(on_line)
        for tag in (tag for tag in due[row] if tag not in present):
            if (place := places.find(tag, after)) is not None:
                after[place].append(tag)
            elif len(columns) == 1:
                draft.add_line(row, columns[0], cells[columns[0]].value([tag]))
            else:
                further.setdefault(lines[0], []).append(tag)
        for (column, line), tags in after.items():
            cells[column].update(line, tags)
    for k in range(max(map(len, further.values()), default=0)):
        values = {line: cells[columns[0]].value(tags[k : k + 1]) for line, tags in further.items()}
        draft.add(columns[0].name, values)


def staying(
    draft: Draft, before: list[str], allowed: Container[str], on_line: dict[str, str], style: Style
) -> dict[str, str]:
    """A cell's tags that are still allowed: how each is to be spelled, and its name.

    ``on_line`` gathers the label behind each name, so that a merged tag stands once on a line.
    """
    after = {}
    for spelled in before:
        label = draft.label_of(spelled)
        name = draft.goal.renamed.get(label)
        if name is not None and name in allowed and on_line.setdefault(name, label) == label:
            after[spelled if name == label and style is Style.OWN else name] = name
    return after


class _Places:
    """Where a row's new tag goes."""

    def __init__(self, draft: Draft, columns: list[Column], style: Style) -> None:
        labels = draft.own.labels
        self._homes: dict[str | None, Counter[Column]] = defaultdict(Counter)
        if len({re.sub(r"[\W_]*\d+$", "", column.name) for column in columns}) > 1:
            # Columns with different names have different meanings.
            for column in columns:
                for tag in (tag for tags in labels.by_line[column] for tag in tags.given):
                    self._homes[draft.goal.renamed.get(draft.label_of(tag))][column] += 1
        has_one_each = labels.writing is None and style < Style.LISTS and labels.form == "tags"
        is_long = len(columns) == 1 and any(len(lines) > 1 for lines in draft.lines_of)
        are_namesakes = len(columns) > 1 and len({column.name for column in columns}) == 1
        self._can_grow = has_one_each and (is_long or are_namesakes) and not columns[0].parent
        self._prefers_free = has_one_each or len(columns) > 1

    def find(
        self, tag: str, cells: dict[tuple[Column, int], list[str]]
    ) -> tuple[Column, int] | None:
        """One of a row's cells, or None if the table should get another line or column."""
        home = self._homes[tag].most_common(1)
        places = [place for place in cells if not home or place[0] is home[0][0]]
        if self._prefers_free and (free := [place for place in places if not cells[place]]):
            return free[0]
        return None if self._can_grow else places[0]


class _Cells:
    """Spells tags as one column does."""

    def __init__(self, draft: Draft, column: Column, style: Style) -> None:
        self._draft, self._column, self._labels = draft, column, draft.own.labels
        self._separator = draft.own.settings.tag_separator
        self._is_plain = all(tags.is_plain for tags in self._labels.by_line[column])
        self._blank = "" if "" in column.values else None
        self._writing = self._labels.writing or Writing("text", self._separator or ",")
        may_be_list = style < Style.LISTS or has_lists(draft.out)
        if may_be_list and any(isinstance(value, list) for value in column.values):
            self._writing = Writing("list")
        elif style >= Style.LISTS or self._writing.kind == "list":
            self._writing = Writing("json")
        self._number_type = _number_type(column, self._writing)
        self._numbered = self._renumbered()
        # Where the classes' names cannot travel with the file, the cells must hold them.
        self._must_name = self._numbered is None and column.name in draft.class_names
        self._is_rewritten = self._must_name or style is Style.ALL_LISTS

    def update(self, line: int, tags: list[str]) -> None:
        before = self._labels.by_line[self._column][line].given
        if self._numbered and self._labels.numbered:
            old = set(map(self._labels.numbered.index, before))
            if old == set(self._numbers(tags)):
                return
        elif set(before) == set(tags) and not self._is_rewritten:
            return
        self._draft.set(self._column, line, self.value(tags))

    def value(self, tags: list[str]) -> Any:
        if not self._is_plain:
            return self._as_objects(tags)
        items: Sequence[Any] = tags
        if self._numbered:
            items = self._numbers(tags)
            if self._labels.form == "vectors":
                items = [int(number in items) for number in range(len(self._numbered))]
                if self._labels.writing is None:
                    return "".join(map(str, items))
            items = list(map(self._number_type or str, items))
        elif self._number_type and not self._must_name:
            items = [self._number_type(int(t)) if _WHOLE_NUMBER.fullmatch(t) else t for t in tags]
        if self._writing.kind == "text" and len(items) == 1 and not isinstance(items[0], str):
            return items[0]
        value = tag_cell(items, self._writing, self._separator)
        return self._blank if value == "" else value

    @cached_property
    def _as_objects(self) -> Speller:
        return object_speller(self._draft, self._column)

    def _numbers(self, tags: list[str]) -> list[int]:
        numbered = self._numbered or []
        if unknown := [tag for tag in tags if tag not in numbered]:
            raise Unwritable(f"{unknown[0]!r} has no number.")
        return list(map(numbered.index, tags))

    def _renumbered(self) -> list[str] | None:
        """The name of each number in the new file, or None if its cells hold names."""
        draft, name, names = self._draft, self._column.name, self._labels.numbered
        if not names or name not in draft.class_names or draft.own.settings.label_names:
            return names
        if draft.out.suffix.lower() not in PARQUET or draft.own.table.source is None:
            draft.notes.append(f"In {self._column}, the classes' names replace their numbers.")
            return None
        renamed = [draft.goal.renamed.get(each, each) for each in names]
        names = renamed if len(set(renamed)) == len(names) else names
        used = {tag for tags in draft.goal.tags for tag in tags}.difference(names)
        draft.class_names[name] = names + [each for each in draft.goal.names if each in used]
        return draft.class_names[name]


def _number_type(column: Column, writing: Writing) -> type | None:
    """The type of a column's entries, if they are numbers and not names."""
    entries = (e for v in column.values for e in (v if isinstance(v, list) else [v]))
    first = next((entry for entry in entries if entry not in (None, "", "[]")), None)
    if isinstance(first, str):
        is_printed = writing.kind in ("json", "python") and not re.search("['\"]", first)
        return int if is_printed and re.search(r"\d", first) else None
    return type(first) if isinstance(first, int | float) else None
