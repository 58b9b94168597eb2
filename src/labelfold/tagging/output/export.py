"""``labelfold export``: the user's own table, with the tags that the decisions leave."""

from pathlib import Path
from typing import NamedTuple

from scipy import sparse

from labelfold.data.limits import format_suffix
from labelfold.data.sources import expand
from labelfold.data.tables.cells import listed
from labelfold.data.tables.own import read_own_table
from labelfold.errors import ArtifactError, DataError
from labelfold.tagging.assignment import Assignment, file_tags_of, names_by_row
from labelfold.tagging.folder.decisions import DecisionFile
from labelfold.tagging.folder.opening import open_project
from labelfold.tagging.folder.project import Project
from labelfold.tagging.learning.teacher import Teacher
from labelfold.tagging.output.retagging import Columns, holds_names, with_flags, with_names
from labelfold.tagging.output.tables import (
    Piece,
    check_output,
    looks_like_formula,
    unused_names,
    write_table,
)
from labelfold.tagging.rows import Rows
from labelfold.tagging.tagset import TagSet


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

    if not holds_names(table, before):
        (name,) = unused_names(["tags"], taken=table.names)
        cells = [table.tag_cell(after[row]) if row >= 0 else None for row in table.rows]
        columns = [*zip(table.names, table.columns, strict=True), (name, cells)]
    elif table.layout == "binary":
        columns = with_flags(table, tags, Y)
    else:
        columns = with_names(table, tags, changed)
    if new := [repr(name) for name, _ in columns if name not in table.names]:
        notes.append(
            f"New columns hold tags. To read them, name them with --labels: {listed(new)}."
        )
    notes += _notes_on_loss(source, out, columns)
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


def _notes_on_loss(source: Path, out: Path, columns: Columns) -> list[str]:
    notes = []
    if format_suffix(source) in (".xlsx", ".xlsm"):
        notes.append("Only the table's values are copied: no formulas, styles or other sheets.")
    if out.suffix.lower() in (".csv", ".tsv") and (
        n_cells := sum(looks_like_formula(cell) for _, column in columns for cell in column)
    ):
        notes.append(
            f"{n_cells:,} cells got a leading apostrophe, so that no spreadsheet runs them as "
            "formulas. The other formats keep them as they are."
        )
    return notes
