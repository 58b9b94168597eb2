"""``labelfold evaluate``: tag a tagged file as ``apply`` would, and compare."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from labelfold.data.dataset import Dataset
from labelfold.data.limits import format_suffix
from labelfold.data.sources import TABLE_SUFFIXES, expand
from labelfold.data.tables.cells import listed, spelling_key
from labelfold.data.tables.own import column_names
from labelfold.data.tables.writing import check_output, refuse_inputs, write_table
from labelfold.errors import ConfigError, DataError
from labelfold.features.near_duplicates import has_near_duplicate, near_duplicate_groups
from labelfold.tagging.audit.evaluation import CURVE_THRESHOLDS, Evaluation
from labelfold.tagging.commands.apply import read_as_applied, stored_options
from labelfold.tagging.commands.inputs import read_input, tag_options_for
from labelfold.tagging.model.resolution import Resolver, UnresolvedError
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.project import Project
from labelfold.tagging.scoring.predictor import ROWS_PER_CHUNK, Predictor
from labelfold.tagging.views.evaluation import PAGE, EvaluationReport, is_own_page
from labelfold.tagging.views.sheets import SHEETS
from labelfold.typing import Booleans

# Near-duplicates are sought among at most this many rows of a fit, which is all that it trains on.
_MAX_SEEN = 50_000


class EvaluateSettings(NamedTuple):
    """The options of the command. ``fit`` is the number of an earlier one to compare with."""

    out: Path | None = None
    min_precision: float | None = None
    at_least_one: bool = False
    fit: int | None = None
    embed_model: str | None = None

    def page(self, folder: Path) -> Path:
        return self.out.with_suffix(".html") if self.out else folder / PAGE


def evaluate_tags(
    folder: Path,
    path: Path,
    options: Mapping[str, Any],
    settings: EvaluateSettings,
    progress: Callable[[int], object] = lambda n_rows: None,
) -> EvaluationReport:
    """Measure the folder's model on a file, and write the table. The caller writes the page."""
    fits = [None] if settings.fit is None else [None, settings.fit]
    project, *_ = projects = [Project.open(folder, fit, settings.embed_model) for fit in fits]
    _check_outputs(project, path, settings)
    data, rows = _read(project, path, options)
    if any(each.rows.kinds != project.rows.kinds for each in projects):
        raise ConfigError(f"Fit {settings.fit} read other columns, so the two cannot be compared.")
    predictors, notes = [each.predictor() for each in projects], [*project.warnings, *data.notes]
    names, truth, is_guessed = _truth(project, predictors, data, notes)
    if (is_seen := np.any([_were_in(each.rows, rows) for each in projects], axis=0)).any():
        which = "the fit" if settings.fit is None else "either fit"
        notes.append(f"Left out {is_seen.sum():,} of {len(rows):,} rows, which were in {which}.")
    if not truth[kept := np.flatnonzero(~is_seen & ~is_guessed)].nnz:
        why = "was in the fit" + ", has no tags, or has tags that a model gave" * (
            not is_seen.all()
        )
        raise DataError(f"Every row of {path} {why}, so none can measure it. Give other rows.")
    if rows.ids is None:
        rows = replace(rows, ids=list(map(rows.handle, range(len(rows)))))
    rows, truth = rows.take(kept), truth[kept]
    groups = pd.factorize(
        np.array(rows.fingerprints) if data.groups is None else data.groups[kept]
    )[0]
    if rows.text_names:
        groups = near_duplicate_groups(rows.texts, groups)
    found = [_evaluate(each, rows, names, truth, groups, settings, progress) for each in predictors]

    notes += _notes_on_scores(project, rows, found[0])
    if withheld := predictors[0].withheld(settings.min_precision):
        notes.append(f"Withheld at --min-precision {settings.min_precision}: {listed(withheld)}.")
    numbers = [each.fit.summary.number for each in projects]
    report = EvaluationReport(path.name, rows, names, found, numbers, notes)
    if settings.out:
        notes += write_table(settings.out, report.table())
    return report


def _check_outputs(project: Project, path: Path, settings: EvaluateSettings) -> None:
    folder, page = project.folder.path, settings.page(project.folder.path)
    protected = [*expand(path), *project.protected_files, *(folder / name for name in SHEETS)]
    if settings.out:
        check_output(settings.out, [*protected, *folder.glob("model.*")])
    refuse_inputs([page], protected)
    if page.exists() and not is_own_page(page):
        raise ConfigError(f"{page} is not a page of 'labelfold evaluate'. Choose another --out.")


def _read(project: Project, path: Path, given: Mapping[str, Any]) -> tuple[Dataset, Rows]:
    """The file with its tags, and the same rows as ``apply`` reads them."""
    options, first = stored_options(project) | dict(given), project.fit.settings.options
    if format_suffix(expand(path)[0]) in TABLE_SUFFIXES:
        header = column_names(path, options)
        if "labels" not in given:
            options |= tag_options_for(header, project.folder) | dict(given)
        for role in {"id", "groups", "folds"} - given.keys():
            options[role] = first[role] if first.get(role) in header else None
    data = read_input(path, {name: value for name, value in options.items() if value is not None})
    if not data.Y.any():
        raise DataError(f"{path} has no tags to compare with. Name their column with --labels.")
    rows = Rows.joined(read_as_applied(project, path, {**given, "id": options.get("id")}))
    if len(rows) != len(data.Y):
        # A row may have a line for each of its tags.
        lines, wanted = (rows.ids, data.row_ids) if rows.ids else (rows.texts, Rows.of(data).texts)
        line_of = {key: line for line, key in reversed(list(enumerate(lines)))}
        if not wanted or not line_of.keys() >= set(wanted):
            raise DataError(f"The lines of {path} cannot be matched with its rows. Give --id.")
        rows = rows.take(np.array([line_of[key] for key in wanted]))
    return data, rows


def _truth(
    project: Project, predictors: Sequence[Predictor], data: Dataset, notes: list[str]
) -> tuple[list[str], sparse.csr_array, Booleans]:
    """The tags to measure, the rows that have each, and the rows whose tags all are a model's."""
    respelt = _respellings(project, data.label_names)
    meanings = [_present_names(project, respelt.get(name, name)) for name in data.label_names]
    own, in_file = predictors[0].names, {name: None for each in meanings for name in each}
    given = np.zeros(data.Y.shape, bool) if data.from_model is None else data.from_model > 0
    is_guessed = given.any(axis=1) & (given == (data.Y > 0)).all(axis=1)
    guessed = {n for j in np.flatnonzero(given[~is_guessed].any(axis=0)) for n in meanings[j]}
    every = [*(name for each in predictors for name in each.names), *in_file]
    names = [name for name in dict.fromkeys(every) if name not in guessed]
    marks = np.array([[name in each for name in names] for each in meanings], np.int32)
    truth = sparse.csr_array(data.Y) @ sparse.csr_array(marks) > 0

    if is_guessed.any():
        notes.append(f"Rows left out, as a model gave their tags: {is_guessed.sum():,}.")
    for text, tags in {
        "Taken for one tag": [f"{name} = {other}" for name, other in respelt.items()],
        "Left out, since a model gave them in this file": sorted(guessed),
        "Left out, since they were removed": [
            name for name, each in zip(data.label_names, meanings, strict=True) if not each
        ],
        "Without a model, and so always missed": [n for n in names if n not in own],
        "Not in this file, and so always counted as wrong": [
            name for name in own if name not in in_file
        ],
    }.items():
        notes += [f"{text}: {listed(tags)}."] * bool(tags)
    if in_file.keys().isdisjoint(own):
        raise DataError(f"The model knows none of the file's tags, such as {listed(in_file)}.")
    return names, truth.astype(np.int32), is_guessed


def _respellings(project: Project, names: Sequence[str]) -> dict[str, str]:
    """Tags that the file lacks, by a name of the file that only joins the words otherwise."""

    def words(name: str) -> tuple[str, ...]:
        return tuple(re.split(r"[\s_-]+", spelling_key(name)))

    present = {each for name in names for each in _present_names(project, name)}
    active = [tag.name for tag in project.tagset.with_state("active")]
    lacking = {words(name): name for name in active if name not in present}
    unknown = [name for name in names if _present_names(project, name) == [name]]
    return {n: lacking[words(n)] for n in unknown if n not in active and words(n) in lacking}


def _present_names(project: Project, name: str) -> list[str]:
    """What a tag of the file is called now, and its ancestors. A removed one has no name."""
    with suppress(UnresolvedError):
        tag = Resolver(project.tagset, project.rows).find(name).root
        if tag.state == "active":
            return [each.name for each in (tag, *tag.ancestors)]
        if tag.state == "rejected" and not tag.proposal:
            return []
    return [name]


def _were_in(seen: Rows, rows: Rows) -> Booleans:
    if seen.whole:
        return np.array([each in seen.by_fingerprint for each in rows.fingerprints], bool)
    return np.array([rows.content(row) in seen.by_content for row in range(len(rows))], bool)


def _evaluate(
    predictor: Predictor,
    rows: Rows,
    names: list[str],
    truth: sparse.csr_array,
    groups: np.ndarray,
    settings: EvaluateSettings,
    progress: Callable[[int], object],
) -> Evaluation:
    column = {spelling_key(name): j for j, name in enumerate(names)}
    pairs = [
        (i, column[k]) for i, k in enumerate(map(spelling_key, predictor.names)) if k in column
    ]
    places = np.ones(len(pairs), np.int32), tuple(np.array(pairs, int).reshape(-1, 2).T)
    moving = sparse.csr_array(places, shape=(len(predictor.names), len(names)))
    predicted, probabilities, reasons = [], [], []
    for start, chunk in enumerate(rows.chunks(ROWS_PER_CHUNK)):
        found = predictor.predict(chunk, settings.min_precision, settings.at_least_one)
        predicted.append(found.predicted @ moving)
        chances = found.probabilities @ moving
        needed = predicted[-1] + truth[start * ROWS_PER_CHUNK :][: len(chunk)]
        kept = (chances > CURVE_THRESHOLDS[0]) | (needed.toarray() > 0)
        probabilities.append(sparse.csr_array(chances * kept))
        reasons += found.needs_review
        progress(len(chunk))
    given, chances = (sparse.vstack(each, format="csr") for each in (predicted, probabilities))
    return Evaluation(truth, given, chances, np.array(reasons, bool), groups)


def _notes_on_scores(project: Project, rows: Rows, evaluation: Evaluation) -> list[str]:
    notes = []
    if n_aside := evaluation.is_set_aside.sum():
        notes.append(f"Rows that need review: {n_aside:,}. Tags that they lack count as missed.")
    seen = project.rows.take(project.rows.sample(_MAX_SEEN))
    if rows.text_names and (is_near := has_near_duplicate(rows.texts, seen.texts)).any():
        note = f"Rows with a near-duplicate in the fit: {is_near.sum():,}."
        if not is_near.all():
            note += (
                f" On the others, F1 is {evaluation.among(np.flatnonzero(~is_near)).f1.value:.3f}."
            )
        notes.append(note)
    return notes
