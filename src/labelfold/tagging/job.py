"""``labelfold discover``: from one file to a folder with a model, sheets and a page."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from labelfold.data.dataset import Dataset
from labelfold.data.sources import names_file, source_files
from labelfold.errors import ConfigError, DataError
from labelfold.features.languages import is_english
from labelfold.features.models.files import DEFAULT_MODEL
from labelfold.tagging.assignment import Assignment, file_tags_of
from labelfold.tagging.discovery import discoverers, identity
from labelfold.tagging.discovery.discoverers import MIN_ROWS, PHRASES
from labelfold.tagging.folder.decisions import DECISIONS, DecisionFile, Entry
from labelfold.tagging.folder.opening import find_project
from labelfold.tagging.folder.project import MODEL, Project, Settings
from labelfold.tagging.inputs import read_input, read_new_rows
from labelfold.tagging.learning.audit import Audit
from labelfold.tagging.learning.known import MAX_TAGS, KnownModel, most_frequent, training_limit
from labelfold.tagging.learning.labels import Proposal
from labelfold.tagging.learning.teacher import Teacher
from labelfold.tagging.output.tables import refuse_inputs
from labelfold.tagging.rows import Rows
from labelfold.tagging.tagset import TagSet
from labelfold.tagging.views.findings import Findings
from labelfold.tagging.views.page import REPORT, TaggingReport, write_report
from labelfold.tagging.views.sheets import APPLIED, SHEETS, write_applied, write_sheets

Progress = Callable[[str], None]

_MAX_ROWS = 1_000_000
_MAX_LABEL_CELLS = 200_000_000
_FEW_ROWS = 200


def discover_labels(
    path: Path,
    out: Path,
    settings: Settings,
    *,
    apply: Path | None = None,
    progress: Progress = lambda step: None,
) -> TaggingReport:
    """Fit a model to a file, and write it into ``out``, keeping the labels and decisions there."""
    method = settings.method and discoverers.class_name(settings.method)
    files = {name: content for name, content in SHEETS.items() if apply or name != APPLIED}
    outputs = [out / name for name in (REPORT, MODEL, DECISIONS, *files)]
    refuse_inputs(outputs, source_files([path, *filter(None, [apply])], **settings.options))
    decisions = DecisionFile(out)
    earlier, entries = find_project(out), decisions.read()

    progress(f"Reading {path}")
    data = read_input(path, settings.options)
    _check_size(path, data, settings.n_latent)
    new = None if apply is None else read_new_rows(apply, data, path, settings.options)
    if data.groups is not None and not np.ptp(data.groups):
        raise DataError(f"{path}: --groups has a single value, so no group can be held out.")
    rows = Rows.of(data)
    settings = _completed(settings, method, rows, path, out)
    notes = [*data.notes, *(f"New rows: {note}" for note in (new.notes if new else ()))]
    notes += _notes_on_rows(rows, len(data.label_names))
    for note in notes:
        progress(f"  {note}")
    rows, advice = _embed(rows, settings, progress)
    _check_writable(out)

    if earlier:
        # A row's number means that of the file on which the user decided.
        decisions.rewrite(earlier.rows.pin)
        entries = decisions.read()
    assignment = Assignment(Teacher(rows, settings.embedder()), file_tags_of(data))
    project, more_advice = _fit(settings, assignment, earlier, entries, data.groups, progress)

    progress(f"Writing {out}")
    project.save(out)
    decisions.rewrite(rows.pin)
    tagset = project.tags_after(decisions.read())
    findings = Findings(project, tagset)
    write_sheets(out, findings)
    advice += _advise(project, tagset) + more_advice
    if new is not None:
        write_applied(out, project, tagset, Rows.of(new))
    elif (out / APPLIED).exists():
        advice.append(f"{APPLIED} in this folder is from an earlier run, whose labels may differ.")
    report = TaggingReport(path.name, findings, notes, advice + tagset.problems, files)
    write_report(out, report)
    return report


def _fit(
    settings: Settings,
    assignment: Assignment,
    earlier: Project | None,
    entries: list[Entry],
    groups: np.ndarray | None,
    progress: Progress,
) -> tuple[Project, list[str]]:
    rows, teacher = assignment.rows, assignment.teacher
    carried: list[Proposal] = []
    last_number, spare = 0, 0
    if earlier and (entries or _continues(earlier, settings, rows)):
        carried, last_number = identity.carry_over(earlier, settings, teacher), earlier.last_number
        # With spare proposals, one that has slipped a few places can stay on the list.
        spare = settings.n_latent or discoverers.N_TO_REVIEW
    tagset = TagSet(assignment.file_tags, carried, entries, rows)
    tags = tagset.with_status("tag")
    Y, tags = most_frequent(assignment.matrix(tags), tags)
    decided = [part.label for tag in tagset.decided for part in tag.parts]
    settled = list(map(teacher.scorer, decided))

    progress(f"Discovering labels in {len(rows):,} rows with {settings.method}")
    found = discoverers.find_labels(settings, rows, Y, [tag.name for tag in tags], settled, spare)
    proposals, last_number = identity.renew(
        carried,
        found.proposals,
        found.n_wanted,
        decided=[label for label in decided if isinstance(label, Proposal)],
        settled=settled,
        teacher=teacher,
        last_number=last_number,
    )
    known, audit = None, Audit()
    if tags:
        progress(f"Checking {len(tags):,} known tags on held-out rows")
        known, held_out = KnownModel.fit(rows, Y, tags, settings.embedder(), settings.seed, groups)
        audit = Audit.of(tags, Y, held_out, known.stack.thresholds_, rows)
    return Project(settings, assignment, proposals, last_number, known, audit), found.advice


def _continues(earlier: Project, settings: Settings, rows: Rows) -> bool:
    """Whether this fit is the same work. If not, and nothing is decided, ids start at 1 again."""
    same_method = earlier.settings.method in (None, settings.method)
    return same_method and identity.shares_rows(earlier, rows)


def _completed(
    settings: Settings, method: str | None, rows: Rows, path: Path, out: Path
) -> Settings:
    if not rows.text_names and (method == PHRASES or settings.embedding_model):
        asked = "--embed" if settings.embedding_model else "--method phrases"
        raise ConfigError(f"{asked} needs text, and {path} has none. Name a column with --text.")
    if rows.vectors is not None and settings.embedding_model:
        raise ConfigError("Give either --vectors or --embed, not both.")
    # Later commands may start in another folder.
    model, options = settings.embedding_model, settings.options
    if model and Path(model).is_dir():
        model = str(Path(model).resolve())
    if names := names_file(options.get("label_names")):
        options = options | {"label_names": [str(names.resolve())]}
    return settings.model_copy(
        update={
            "source": Path(os.path.relpath(path.resolve(), out.resolve())).as_posix(),
            "options": options,
            "method": method or (PHRASES if rows.text_names else "GuidedDiscovery"),
            "embedding_model": model,
        }
    )


def _embed(rows: Rows, settings: Settings, progress: Progress) -> tuple[Rows, list[str]]:
    """The rows with their vectors, and advice if the model does not know their language."""
    if settings.embedding_model is None:
        return rows, []
    progress(f"Embedding {len(rows):,} texts with {settings.embedding_model}")
    advice = []
    if settings.embedding_model == DEFAULT_MODEL and not is_english(rows.texts):
        advice.append(
            f"The text does not look English, and {DEFAULT_MODEL} knows only English. "
            "Name a multilingual model with --embed-model, or leave out --embed."
        )
        progress(f"  {advice[0]}")
    return rows.embedded(settings.embedder()), advice


def _check_writable(out: Path) -> None:
    """Fail before the work rather than after it."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        raise ConfigError(f"--out {out} is not a folder to write in: {error.strerror}.") from error


def _check_size(path: Path, data: Dataset, n_latent: int | None) -> None:
    n_rows = len(data.Y)
    if n_rows < MIN_ROWS:
        raise DataError(f"{path}: discovery needs at least {MIN_ROWS} rows, and found {n_rows}.")
    if n_rows > _MAX_ROWS:
        raise DataError(
            f"{path}: {n_rows:,} rows are more than the limit of {_MAX_ROWS:,}. Discover on a "
            "sample, and tag all rows with 'labelfold apply'."
        )
    if data.Y.size > _MAX_LABEL_CELLS:
        raise DataError(
            f"{path}: {n_rows:,} rows by {data.Y.shape[1]:,} tags are more than the limit of "
            f"{_MAX_LABEL_CELLS:,} pairs. Check the tags with 'labelfold describe'."
        )
    if n_latent is not None and n_latent > n_rows:
        raise ConfigError(f"--n-latent {n_latent} is more than the {n_rows:,} rows of {path}.")


def _notes_on_rows(rows: Rows, n_tags: int) -> list[str]:
    notes, n_distinct = [], len(np.unique(rows.originals))
    if rows.text_names and n_distinct < len(rows):
        notes.append(f"Repeats count once in discovery, which leaves {n_distinct:,} rows.")
    if n_distinct > (limit := training_limit(n_tags)):
        notes.append(f"Models are fitted on a sample of {limit:,} rows, and then score every row.")
    if n_tags > MAX_TAGS:
        notes.append(f"Only the {MAX_TAGS:,} most frequent tags are checked and predicted.")
    return notes


def _advise(project: Project, tagset: TagSet) -> list[str]:
    advice = []
    if not tagset.with_status("tag"):
        advice.append("No known tags were given (--labels), so the proposals are plain topics.")
    if not tagset.with_status("proposed"):
        advice.append(
            "No new label was found: no group of rows stands out beyond what the known tags "
            "explain. Check that the right columns were read as features, or try --method nmf "
            "for plain topics."
        )
    if len(project.rows) < _FEW_ROWS:
        advice.append(f"With only {len(project.rows)} rows, much of what is found may be chance.")
    return advice
