"""The ways to give a table its new tags, the least intrusive first."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from labelfold.data.tables.cells import listed
from labelfold.data.tables.labels.added import FROM_MODEL, is_predicted, lists_model_tags
from labelfold.data.tables.labels.spelling import own_cell, tag_cell
from labelfold.data.tables.labels.tags import Writing, split_tags
from labelfold.data.tables.retagging.draft import Draft
from labelfold.data.tables.retagging.flags import set_flags
from labelfold.data.tables.retagging.names import Style, set_names, staying
from labelfold.data.tables.table import Column
from labelfold.data.tables.writing import has_lists, unused_names


def _in_place(draft: Draft, style: Style) -> None:
    own = [column for column in draft.own.label_columns if not is_predicted(column)]
    due = _leave_predicted(draft, style)
    if draft.own.labels.form == "binary":
        set_flags(draft, own, due)
    elif own:
        set_names(draft, own, due, style)
    elif any(due):
        name = _add_column(draft, due, as_json=style >= Style.LISTS)
        draft.read_labels_from([name, *(column.name for column in draft.own.label_columns)])
        draft.options.pop("tag_separator", None)
    if draft.own.labels.form == "tags" and draft.own.label_columns and not any(draft.goal.tags):
        draft.read_labels_from([], draft.own.label_columns)


def _in_new_column(draft: Draft, *, as_json: bool) -> None:
    name = _add_column(draft, draft.goal.tags, as_json=as_json)
    old = draft.own.label_columns
    draft.read_labels_from([name] if any(draft.goal.tags) else [], old)
    draft.options.pop("label_names", None)
    draft.options.pop("tag_separator", None)
    if as_json:
        # With a separator named, the reader takes no list for a map or a vector of scores.
        draft.options["tag_separator"] = ","
    if old:
        names = listed(dict.fromkeys(repr(column.name) for column in old))
        draft.notes.append(f"The new tags do not fit into {names}, which still has the old ones.")


PLANS: list[Callable[[Draft], None]] = [
    *(partial(_in_place, style=style) for style in Style),
    partial(_in_new_column, as_json=False),
    partial(_in_new_column, as_json=True),
]


def mark_model_tags(draft: Draft) -> None:
    """List on each row's first line which of its tags a model gave."""
    due = draft.goal.from_model
    columns = list(filter(lists_model_tags, draft.own.table.columns))
    if not columns and any(due):
        cells = (_new_cell(draft, tags) for tags in due)
        draft.add(FROM_MODEL, dict(zip((lines[0] for lines in draft.lines_of), cells, strict=True)))
    kept = (draft.own.rows >= 0).nonzero()[0]
    for column in columns:
        spell = _spelling_of(column)
        for tags, lines in zip(due, draft.lines_of, strict=True):
            found = [split_tags(column.cells[kept[line]], marked=False)[0].given for line in lines]
            if {tag for each in found for tag in each} != set(tags):
                for line in lines:
                    draft.set(column, line, spell(tags if line == lines[0] else []))


def _leave_predicted(draft: Draft, style: Style) -> list[list[str]]:
    """Update ``predicted_tags``, which holds only a model's. Return the tags due elsewhere."""
    labels, goal = draft.own.labels, draft.goal
    predicted = {c: _spelling_of(c) for c in draft.own.label_columns if is_predicted(c)}
    due = [list(tags) for tags in goal.tags]
    for row, lines in enumerate(draft.lines_of) if predicted else ():
        # A tag that the user's own columns have too is the file's, and may stay in both.
        by_model = draft.own.data.from_model
        theirs = draft.own.data.Y[row] - (0 if by_model is None else by_model[row])
        in_both = {goal.renamed.get(labels.names[j], "") for j in theirs.nonzero()[0]}
        allowed = set(goal.from_model[row]) | (in_both & set(goal.tags[row]))
        for line in lines:
            for column, spell in predicted.items():
                before = labels.by_line[column][line].given
                after = staying(draft, before, allowed, {}, style)
                if list(after) != before:
                    draft.set(column, line, spell(list(after)))
                gone = set(after.values()) - in_both
                due[row] = [tag for tag in due[row] if tag not in gone]
    return due


def _add_column(draft: Draft, tags: Sequence[list[str]], *, as_json: bool) -> str:
    (name,) = unused_names(["tags"], draft.names)
    pairs = zip(draft.lines_of, tags, strict=True)
    draft.add(name, {lines[0]: _new_cell(draft, each, as_json) for lines, each in pairs})
    draft.notes.append(f"The new column {name!r} holds tags. To read it, name it with --labels.")
    return name


def _new_cell(draft: Draft, tags: list[str], as_json: bool = False) -> Any:
    if has_lists(draft.out):
        return list(tags)
    return tag_cell(tags, Writing("json"), None) if as_json else own_cell(tuple(tags))


def _spelling_of(column: Column) -> Callable[[list[str]], Any]:
    """How a column that labelfold added earlier, maybe in another format, holds tags."""
    if any(isinstance(value, list) for value in column.values):
        return list
    return lambda tags: own_cell(tuple(tags))
