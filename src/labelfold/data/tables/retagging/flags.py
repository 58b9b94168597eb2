"""Change the tags in columns of 0 and 1."""

from typing import Any

from labelfold.data.tables.cells import as_code, to_cell
from labelfold.data.tables.labels.added import is_predicted
from labelfold.data.tables.retagging.draft import Draft
from labelfold.data.tables.table import Column

_PAIRS = ["no yes", "false true", "n y", "f t", "nein ja", "non oui", "falsch wahr", "faux vrai"]
_NO = dict(pair.split()[::-1] for pair in [*_PAIRS, "0 1", "0.0 1.0", "unchecked checked"])
_YES = {no: yes for yes, no in _NO.items()}


def set_flags(draft: Draft, columns: list[Column], due: list[list[str]]) -> None:
    """Each column keeps its own words for yes and no. That of a merged or removed tag goes."""
    renamed, rows = draft.goal.renamed, list(map(set, due))
    words = _words(columns)
    homes: dict[str, Column] = {}
    for column in sorted(columns, key=lambda column: renamed.get(column.name) != column.name):
        if (name := renamed.get(column.name)) is None or homes.setdefault(
            name, column
        ) is not column:
            draft.rename(column, None)
            continue
        if name != column.name:
            draft.rename(column, name)
        ones = {cell for cell in column.distinct if as_code(cell) == 1}
        for tags, lines in zip(rows, draft.lines_of, strict=True):
            ticked = [line for line in lines if column.cells[line] in ones]
            for line in ticked if name not in tags else () if ticked else lines[:1]:
                draft.set(column, line, words[column][name in tags])
    new = [name for name in draft.goal.names if name not in homes and any(name in r for r in rows)]
    for name in new:
        pairs = zip(rows, draft.lines_of, strict=True)
        draft.add(name, {k: words[columns[0]][name in tags] for tags, ks in pairs for k in ks})
    names = [name for column in columns for name, home in homes.items() if home is column] + new
    if names != [column.name for column in columns]:
        predicted = [column.name for column in draft.own.label_columns if is_predicted(column)]
        draft.read_labels_from(names + predicted)
        draft.notes.append(
            "The columns of tags have changed. To read them, name the new ones with --labels."
        )


def _words(columns: list[Column]) -> dict[Column, tuple[Any, Any]]:
    """Each column's no and yes. One that it lacks is that of a column like it, or the opposite."""
    seen: dict[Column, dict[bool, Any]] = {}
    for column in columns:
        values = dict(zip(column.cells, column.values, strict=True))
        seen[column] = {as_code(cell) == 1: value for cell, value in values.items()}
    whole = [found for found in seen.values() if len(found) == 2]
    for found in seen.values():
        if len(found) == 1:
            [(side, value)] = found.items()
            alike = (other for other in whole if repr(other[side]) == repr(value))
            found[not side] = next(alike, {not side: _opposite(value, side)})[not side]
    return {column: (found[False], found[True]) for column, found in seen.items()}


def _opposite(value: Any, is_yes: bool) -> Any:
    if isinstance(value, int | float) and value == value:
        return type(value)(not is_yes)
    word = str(to_cell(value))
    other = (_NO if is_yes else _YES).get(word.lower(), "" if is_yes else "1")
    return other.upper() if word.isupper() else other.title() if word.istitle() else other
