"""``labelfold discover``: from one file to a folder with a model, sheets and a page."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from labelfold.data.dataset import Dataset
from labelfold.data.sources import expand, names_file, source_files
from labelfold.data.tables.cells import listed
from labelfold.data.tables.writing import refuse_inputs
from labelfold.data.tag_list import read_tag_list
from labelfold.errors import ConfigError, DataError
from labelfold.features.encoder_choice import choose_encoder
from labelfold.features.tokens import shared_tokens
from labelfold.files import sha256_of
from labelfold.tagging.commands.inputs import options_for, read_input, read_new_rows
from labelfold.tagging.fitting.arrival import Arrival, arrive, complete
from labelfold.tagging.fitting.discoverers import MIN_ROWS, PHRASES, class_name
from labelfold.tagging.fitting.fit import Progress, fit_models, save
from labelfold.tagging.model.decisions import DECISIONS
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.project import Project
from labelfold.tagging.scoring.known import MAX_TAGS, training_limit
from labelfold.tagging.store.fit import Settings
from labelfold.tagging.store.folder import MODEL, Folder
from labelfold.tagging.views.findings import Findings
from labelfold.tagging.views.page import TaggingReport, write_report
from labelfold.tagging.views.sheets import APPLIED, write_applied, write_sheets

_MAX_ROWS = 1_000_000
_MAX_LABEL_CELLS = 200_000_000
_FEW_ROWS = 200


class Embedding(NamedTuple):
    """The embeddings that were asked for. Without a model, the texts' language chooses one."""

    model: str | None = None
    pooling: str | None = None
    prefix: str | None = None
    windows: int | None = None


@shared_tokens()
def discover_labels(
    path: Path,
    out: Path,
    settings: Settings,
    *,
    embedding: Embedding | None = None,
    tag_list: Path | None = None,
    apply: Path | None = None,
    based_on: Path | None = None,
    replace: bool = False,
    progress: Progress = lambda step: None,
) -> TaggingReport:
    """Fit a model to a file, and add it to the folder ``out``, whose decisions all hold."""
    method, folder = settings.method and class_name(settings.method), Folder(out)
    outputs = TaggingReport.files_written(with_applied=bool(apply))
    inputs = [*source_files([path, *filter(None, [apply])], **settings.options), tag_list or path]
    refuse_inputs([out / name for name in (MODEL, DECISIONS, *outputs)], inputs)
    earlier = Project.find(out)
    folder.decisions.read()
    folder.refuse_foreign(outputs)

    progress(f"Reading {path}")
    listed_tags = read_tag_list(tag_list) if tag_list else None
    settings = settings.model_copy(update={"typed_labels": settings.options.get("labels")})
    settings = settings.model_copy(update={"options": options_for(path, settings, folder)})
    data = read_input(path, settings.options)
    checksums = list(map(sha256_of, filter(Path.is_file, expand(path))))
    _check_size(path, data, settings.n_latent)
    new = None if apply is None else read_new_rows(apply, data, path, settings.options)
    if data.groups is not None and not np.ptp(data.groups):
        raise DataError(f"{path}: --groups has a single value, so no group can be held out.")
    settings, advice = _completed(settings, method, embedding, Rows.of(data), path, out)

    with folder.fitting():
        earlier = earlier.refreshed() if earlier else Project.find(out)
        arrival = arrive(folder, earlier, data, settings, listed_tags, based_on)
        if earlier and not replace:
            _refuse_loss(path, arrival, earlier)
        notes = [*data.notes, *(f"New rows: {note}" for note in (new.notes if new else ()))]
        notes += _notes_on_rows(arrival.project.rows, len(data.label_names)) + arrival.notes
        for note in notes + advice:
            progress(f"  {note}")
        if settings.encoder:
            progress(f"Embedding {len(data.Y):,} texts with {settings.encoder.model}")
        groups = data.groups
        # Its tags are dense, and the project has them by now.
        del data
        fit, more_advice = fit_models(complete(arrival, earlier), groups, progress)

        progress(f"Writing {out}")
        if earlier:
            # What was typed meanwhile means the tags and rows that its author saw.
            earlier.refreshed()
        project = save(folder, fit, checksums=checksums)
        return write_views(project, notes, advice + more_advice, Rows.of(new) if new else None)


def write_views(
    project: Project, notes: list[str], advice: Sequence[str], new: Rows | None = None
) -> TaggingReport:
    """Write the sheets and the page of the present fit."""
    advice = [*_advise(project), *advice, *project.problems]
    if new is None and (project.folder.path / APPLIED).exists():
        advice.append(f"{APPLIED} in this folder is from an earlier run, whose labels may differ.")
    report = TaggingReport(Findings(project), notes, advice, with_applied=new is not None)
    with project.folder.writing_sheets() as directory:
        write_sheets(directory, report.findings)
        if new is not None:
            write_applied(directory, project, new)
        write_report(directory, report)
    return report


def _refuse_loss(path: Path, arrival: Arrival, earlier: Project) -> None:
    keys = set(earlier.rows.keys)
    n_lost = len(keys - {earlier.rows.keys[place] for place in arrival.places if place >= 0})
    before = [tag for tag in earlier.tags if not tag.scored]
    gone = [repr(tag.name) for tag in before if not arrival.project.tagset.find(tag.id)]
    lost = []
    if 2 * n_lost > len(keys):
        lost.append(f"{n_lost:,} of its {len(keys):,} distinct rows")
    if 2 * len(gone) > len(before):
        lost.append(f"{len(gone):,} of its {len(before):,} known tags ({listed(gone, 3)})")
    if lost:
        raise ConfigError(
            f"With {path}, the model in {earlier.folder.path} would lose {' and '.join(lost)}. "
            "To tag new rows, use 'labelfold apply'. To fit these alone, choose another --out, or "
            "add --replace."
        )


def _completed(
    settings: Settings,
    method: str | None,
    embedding: Embedding | None,
    rows: Rows,
    path: Path,
    out: Path,
) -> tuple[Settings, list[str]]:
    """The settings as they are stored, and notes on the choice of embeddings."""
    if not rows.text_names and (method == PHRASES or embedding):
        asked = "--embed" if embedding else "--method phrases"
        raise ConfigError(f"{asked} needs text, and {path} has none. Name a column with --text.")
    if rows.vectors is not None and embedding:
        raise ConfigError("Give either --vectors or --embed, not both.")
    encoder, notes = choose_encoder(rows.texts, *embedding) if embedding else (None, [])
    # Later commands may start in another folder.
    options = settings.options
    if names := names_file(options.get("label_names")):
        options = options | {"label_names": [str(names.resolve())]}
    chosen = {
        "source": Folder(out).relative(path),
        "options": options,
        "method": method or (PHRASES if rows.text_names else "GuidedDiscovery"),
        "encoder": encoder,
    }
    return settings.model_copy(update=chosen), notes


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


def _advise(project: Project) -> list[str]:
    advice = []
    if not project.tags:
        advice.append("No known tags were given (--labels), so the proposals are plain topics.")
    if not project.proposals:
        advice.append(
            "No new label was found: no group of rows stands out beyond what the known tags "
            "explain. Check that the right columns were read as features, or try --method nmf "
            "for plain topics."
        )
    if len(project.rows) < _FEW_ROWS:
        advice.append(f"With only {len(project.rows)} rows, much of what is found may be chance.")
    return advice
