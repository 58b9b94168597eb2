"""``labelfold export``: the user's own table, with the tags that the decisions leave."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from labelfold.data.sources import expand
from labelfold.data.tables.own import read_own_table
from labelfold.data.tables.retagging import write_tags
from labelfold.data.tables.writing import check_output
from labelfold.errors import ArtifactError, DataError
from labelfold.report.escaping import one_line
from labelfold.tagging.commands.inputs import options_for, reading_of
from labelfold.tagging.fitting.arrival import arrive, complete
from labelfold.tagging.model.assignments import Source, names_by_row
from labelfold.tagging.project import Project
from labelfold.tagging.views.findings import Findings
from labelfold.tagging.views.sheets import write_tag_list


class Exported(NamedTuple):
    """How many rows there are, on how many the tags changed, and what the user should know."""

    n_rows: int
    n_changed: int
    notes: list[str]

    def __str__(self) -> str:
        head = f"Rows: {self.n_rows:,}, with changed tags: {self.n_changed:,}"
        return "\n".join(map(one_line, [head, *self.notes]))


def export_table(
    folder: Path,
    out: Path,
    source: Path | None = None,
    verbatim: bool = False,
    embed_model: str | None = None,
) -> Exported:
    """Write the file that the model was fitted on, or ``source`` in its place, with new tags."""
    project, notes = Project.open(folder, embed_model=embed_model), []
    source, settings = _find_source(project, source), project.fit.settings
    check_output(out, [*expand(source), *project.protected_files])
    table = read_own_table(source, options_for(source, settings, project.folder))
    settings = settings.model_copy(update={"source": project.folder.relative(source)})
    arrival = arrive(project.folder, project, table.data, settings)
    if arrival.project.rows.raw_names != project.rows.raw_names:
        raise DataError(f"{source} has other columns now. Run 'labelfold discover' again.")
    if arrival.project.rows.fingerprints != project.rows.fingerprints:
        notes.append(f"The rows of {source} have changed. The decisions hold for those it has now.")
    notes += arrival.notes
    project = complete(arrival, project)

    names, version = [tag.name for tag in project.tags], project.fit.version
    after = names_by_row(project.assigned, names)
    from_model = names_by_row(project.assigned == Source.MODEL, names)
    roots = {name: project.tagset.find(version.meanings[name][0]) for name in version.shown.names}
    renamed = {name: t.root.name for name, t in roots.items() if t and t.root.state == "active"}
    # Recorded first: an export that the folder did not know would be misread when it came back.
    with project.folder.recording(project.as_exported(out)):
        written = write_tags(
            table,
            out,
            after,
            names=names,
            renamed=renamed,
            from_model=from_model,
            verbatim=verbatim,
        )
    if reading := reading_of(out, written.options, source, table.options, settings):
        project.folder.add_version(project.as_exported(out, **reading))
    if n_guessed := sum(map(len, from_model)):
        notes.append(f"A model gave {n_guessed:,} of the tags. tags_from_model lists them.")
    before = names_by_row(version.shown.tags, version.shown.names)
    n_changed = int(np.sum([set(old) != set(new) for old, new in zip(before, after, strict=True)]))
    return Exported(len(after), n_changed, notes + written.notes + project.problems)


def export_tag_list(folder: Path, out: Path, source: Path | None = None) -> None:
    """Write the tags with their descriptions and parents. It never replaces ``source``."""
    project = Project.open(folder)
    check_output(out, [*project.protected_files, *(expand(source) if source else [])])
    write_tag_list(out, Findings(project))


def _find_source(project: Project, given: Path | None) -> Path:
    if (stored := project.source) is None:
        raise ArtifactError(
            f"{project.folder.path} is from the first release of labelfold, which did not record "
            f"your file. Run 'labelfold discover FILE --out {project.folder.path}' once; the "
            "decisions are kept."
        )
    if not all(map(Path.exists, expand(source := given or stored))):
        raise DataError(f"{source} is not there. Name your table with --source.")
    return source
