"""``labelfold export``: the user's own table, with the tags that the decisions leave."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from labelfold.data.sources import expand
from labelfold.data.tables.cells import fold
from labelfold.data.tables.own import OwnTable, read_own_table
from labelfold.errors import ArtifactError, DataError
from labelfold.tagging.assignment import Assignment, file_tags_of, names_by_row
from labelfold.tagging.folder.decisions import DecisionFile
from labelfold.tagging.folder.opening import open_project
from labelfold.tagging.folder.project import Project
from labelfold.tagging.learning.teacher import Teacher
from labelfold.tagging.output.tables import Piece, check_output, unused_names, write_table
from labelfold.tagging.rows import Rows
from labelfold.tagging.tagset import Tag, TagSet

_Columns = list[tuple[str, Sequence[Any]]]


class Exported(NamedTuple):
    """How many rows there are, on how many the tags changed, and what the user should know."""

    n_rows: int
    n_changed: int
    notes: list[str]


def export_table(folder: Path, out: Path, source: Path | None = None) -> Exported:
    """Write the file that the model was fitted on, or ``source`` in its place, with new tags."""
    project = open_project(folder)
    source = _find_source(project, folder, source)
    check_output(out, [*expand(source), *project.protected_files(folder)])
    table = read_own_table(source, project.settings.options)
    rows, teacher, notes = Rows.of(table.data), project.assignment.teacher, []
    if (rows.fingerprints, rows.ids) != (project.rows.fingerprints, project.rows.ids):
        if rows.kinds != project.rows.kinds:
            raise DataError(f"{source} has other columns now. Run 'labelfold discover' again.")
        notes.append(f"The rows of {source} have changed. The decisions hold for those it has now.")
        teacher = Teacher(rows.embedded(project.settings.embedder()), project.settings.embedder())
    assignment = Assignment(teacher, file_tags_of(table.data))
    entries = [
        e._replace(decision=project.rows.pin(e.decision)) for e in DecisionFile(folder).read()
    ]
    tagset = TagSet(assignment.file_tags, project.proposals, entries, teacher.rows)
    tags = tagset.with_status("tag")
    Y = assignment.matrix(tags)
    before = names_by_row(sparse.csr_array(table.data.Y), table.data.label_names)
    after = names_by_row(Y, [tag.name for tag in tags])
    changed = {row: now for row, now in enumerate(after) if set(now) != set(before[row])}

    columns: _Columns = list(zip(table.names, table.columns, strict=True))
    if not _can_edit(table, before):
        (name,) = unused_names(["tags"], taken=table.names)
        columns.append((name, [table.tag_cell(after[r]) if r >= 0 else None for r in table.rows]))
        notes.append(f"The tags are in a new column, {name!r}.")
    elif table.layout == "binary":
        columns = _one_column_per_tag(table, tags, Y)
    elif table.layout == "lines":
        columns = _one_line_per_tag(table, changed)
    else:
        columns = _tags_in_cells(table, changed)
    names, values = zip(*columns, strict=True)
    write_table(out, [Piece(names, values, table.delimiter)])
    return Exported(len(rows), len(changed), notes + tagset.problems)


def _find_source(project: Project, folder: Path, given: Path | None) -> Path:
    if (stored := project.source(folder)) is None:
        raise ArtifactError(
            f"{folder} is from the first release of labelfold, which did not record your file. "
            f"Run 'labelfold discover FILE --out {folder}' once; the decisions are kept."
        )
    if not all(map(Path.exists, expand(source := given or stored))):
        raise DataError(f"{source} is not there. Name your table with --source.")
    return source


def _can_edit(table: OwnTable, tags: list[list[str]]) -> bool:
    """Whether the file's own columns can take other tags. Numbers and objects cannot."""
    if not table.label_columns:
        return False
    if table.layout == "binary":
        return len(table.label_columns) == len(table.data.label_names)

    def letters(values: Iterable[Any]) -> list[str]:
        return sorted(filter(str.isalnum, fold("".join(str(v) for v in values if v is not None))))

    return not any(tags) or any(
        letters(table.columns[position][line] for position in table.label_columns)
        in (letters(tags[row]), letters(tags[row][:1]))
        for line, row in enumerate(table.rows.tolist())
        if row >= 0 and tags[row]
    )


def _tags_in_cells(table: OwnTable, changed: dict[int, list[str]]) -> _Columns:
    """One column of tags, or several with one tag each. Unchanged cells stay as they were."""
    old = [table.columns[position] for position in table.label_columns]
    new = list(map(list, old))
    for line, row in enumerate(table.rows.tolist()):
        if row in changed:
            tags = _in_order_of(changed[row], [column[line] for column in old])
            cells = [table.tag_cell(tags)] if table.layout == "cell" else tags
            new += [[None] * len(table.rows) for _ in range(len(cells) - len(new))]
            for index, column in enumerate(new):
                column[line] = cells[index] if index < len(cells) else None
    columns: _Columns = list(zip(table.names, table.columns, strict=True))
    for position, column in zip(table.label_columns, new, strict=False):
        columns[position] = table.names[position], column
    last = table.label_columns[-1]
    columns[last + 1 : last + 1] = [(table.names[last], column) for column in new[len(old) :]]
    return columns


def _in_order_of(tags: list[str], cells: list[Any]) -> list[str]:
    """Tags that were there keep their order, and new ones follow."""
    text = fold(" ".join(map(str, cells)))
    return sorted(tags, key=lambda tag: text.find(fold(tag)) % (len(text) + 1))


def _one_column_per_tag(table: OwnTable, tags: list[Tag], Y: sparse.csr_array) -> _Columns:
    """Columns of 0 and 1, in the file's own words for them. A merged or rejected one goes."""
    positions = dict(zip(table.data.label_names, table.label_columns, strict=True))
    (lines,) = np.nonzero(table.rows >= 0)
    was = table.data.Y[table.rows[lines]]
    words: list[Any] = [0, 1]
    for value in (0, 1):
        if (where := was == value).any():
            line, j = np.unravel_index(where.argmax(), where.shape)
            words[value] = table.columns[table.label_columns[j]][lines[line]]
    pairs = enumerate(zip(table.names, table.columns, strict=True))
    kept = {position: pair for position, pair in pairs if position not in table.label_columns}
    added, by_tag = [], Y[table.rows[lines]].tocsc()
    for j, tag in enumerate(tags):
        first = next((name for name in tag.columns if name in positions), None)
        cells = list(table.columns[positions[first]]) if first else [None] * len(table.rows)
        now = by_tag[:, [j]].toarray()[:, 0]
        differs = now != (was[:, table.data.label_names.index(first)] if first else -1)
        for line, value in zip(lines[differs].tolist(), now[differs].tolist(), strict=True):
            cells[line] = words[value]
        if first:
            header = table.names[positions[first]] if tag.name == first else tag.name
            kept[positions[first]] = header, cells
        else:
            added.append((unused_names([tag.name], taken=table.names)[0], cells))
    return [kept[position] for position in sorted(kept)] + added


def _one_line_per_tag(table: OwnTable, changed: dict[int, list[str]]) -> _Columns:
    """A tag that stays keeps its line. A new one gets a copy of the item's last line."""
    (position,) = table.label_columns
    last_lines = {row: line for line, row in enumerate(table.rows.tolist())}
    due = {row: {fold(tag): tag for tag in tags} for row, tags in changed.items()}
    lines: list[tuple[int, Any]] = []
    for line, (row, cell) in enumerate(
        zip(table.rows.tolist(), table.columns[position], strict=True)
    ):
        if row not in due or due[row].pop(fold(str(cell)), None):
            lines.append((line, cell))
        if row in due and line == last_lines[row]:
            lines += [(line, tag) for tag in (due[row].values() if changed[row] else [None])]
    return [
        (name, [cell if index == position else column[line] for line, cell in lines])
        for index, (name, column) in enumerate(zip(table.names, table.columns, strict=True))
    ]
