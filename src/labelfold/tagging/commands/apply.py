"""``labelfold apply``: tag a file piece by piece, so that memory does not grow with its rows."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import cpu_count

from labelfold.data.dataset import Dataset
from labelfold.data.sources import expand
from labelfold.data.tables.own import Chunk
from labelfold.data.tables.writing import check_output, refuse_inputs, write_with_columns
from labelfold.errors import ConfigError, DataError
from labelfold.features.tokens import shared_tokens
from labelfold.files import write_text
from labelfold.tagging.audit.drift import SAMPLE, TextSample, find_subjects
from labelfold.tagging.audit.quality import UNRELIABLE
from labelfold.tagging.commands.applied import Applied
from labelfold.tagging.commands.inputs import read_new_chunks
from labelfold.tagging.model.assignments import NO_ROWS, names_by_row
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.project import Project
from labelfold.tagging.store.folder import MODEL
from labelfold.tagging.workers import map_in_order

# These describe the first file, and not its columns.
_OF_ONE_FILE = ("id", "sheet", "encoding")
# Each holds a copy of the model, and one process reads and writes for all.
_MAX_JOBS = 8

_Piece = tuple[Chunk | None, Rows]


class ApplySettings(NamedTuple):
    """The options of the command. ``Tagger.predict`` describes the first two."""

    min_precision: float | None = None
    at_least_one: bool = False
    probabilities: bool = True
    jobs: int | None = None
    verbatim: bool = False
    embed_model: str | None = None
    summary: Path | None = None


@shared_tokens()
def apply_tags(
    folder: Path,
    path: Path,
    out: Path,
    options: Mapping[str, Any],
    settings: ApplySettings,
    progress: Callable[[int], object] = lambda n_rows: None,
) -> Applied:
    """Write the rows of ``path`` with their tags. ``options`` overrule those of the first file."""
    project = Project.open(folder, embed_model=settings.embed_model)
    check_output(out, inputs := [*expand(path), *project.protected_files])
    if settings.summary:
        if settings.summary.suffix.lower() != ".json":
            raise ConfigError(f"--summary {settings.summary} must end in .json.")
        refuse_inputs([settings.summary], [*inputs, out, folder / MODEL])
    predictor, sample = project.predictor(), TextSample()
    withheld = predictor.withheld(settings.min_precision)
    result = Applied(project, predictor.names, settings.min_precision, withheld, project.warnings)
    unreliable = {name for name, verdict in result.verdicts.items() if verdict == UNRELIABLE}
    if n_open := len(project.proposals):
        result.notes.append(f"{n_open} proposals are not accepted, and so were not applied.")
    stored = stored_options(project)

    def read() -> Iterator[_Piece]:
        like = _expected_columns(predictor.template, options.get("text"))
        notes = []
        for chunk, data in _read(path, like, stored, options):
            notes.append((len(data.Y), data.notes))
            yield chunk, _in_columns_of(predictor.template, Rows.of(data))
        result.notes += _notes_on_reading(notes)

    predict = partial(
        predictor.predict,
        min_precision=settings.min_precision,
        at_least_one=settings.at_least_one,
        with_probabilities=settings.probabilities,
    )
    # An embedder has threads of its own.
    jobs = 1 if predictor.embedder else settings.jobs or min(cpu_count(), _MAX_JOBS)
    predictions = map_in_order(predict, read(), jobs)

    def tagged() -> Iterator[tuple[Chunk | None, dict[str, Any]]]:
        for (own, rows), (probabilities, predicted, reasons) in predictions:
            tags = names_by_row(predicted, predictor.names)
            result.add(tags, reasons)
            sample.add(rows.texts if rows.text_names else [])
            added: dict[str, Any] = {"predicted_tags": tags, "needs_review": reasons}
            if unreliable:
                added["unreliable_tags"] = [[t for t in row if t in unreliable] for row in tags]
            if own is None:
                # An empty file has the model's columns, and a matrix has only its rows' numbers.
                numbers = {"row": list(range(1, len(rows) + 1))}
                added = (numbers if len(rows) else {n: [] for n in rows.raw_names}) | added
            if settings.probabilities:
                by_tag = np.ascontiguousarray(probabilities.T)
                added |= {f"p_{n}": p for n, p in zip(predictor.names, by_tag, strict=True)}
            yield own, added
            progress(len(rows))

    try:
        with closing(predictions):
            notes = write_with_columns(out, tagged(), settings.verbatim)
    except DataError as error:
        if project.rows.whole or "text" in options:
            raise
        raise DataError(f"{error} {folder} does not record its columns: give --text.") from error
    result.notes += notes
    if sample.texts:
        result.subjects = find_subjects(
            project.rows.take(project.rows.sample(SAMPLE)).texts, sample.texts
        )
    if settings.summary:
        write_text(settings.summary, result.summary().model_dump_json(indent=2) + "\n")
    return result


def stored_options(project: Project) -> dict[str, Any]:
    """How the first file was read, as far as that holds for another."""
    return {k: v for k, v in project.fit.settings.options.items() if k not in _OF_ONE_FILE}


def read_as_applied(project: Project, path: Path, options: Mapping[str, Any]) -> list[Rows]:
    """The pieces of a file, as ``apply_tags`` hands them to the models."""
    template = project.rows.take(NO_ROWS)
    like = _expected_columns(template, options.get("text"))
    chunks = _read(path, like, stored_options(project), options)
    return [_in_columns_of(template, Rows.of(data)) for _, data in chunks]


def _read(
    path: Path, like: Dataset, stored: Mapping[str, Any], given: Mapping[str, Any]
) -> Iterator[tuple[Chunk | None, Dataset]]:
    if all(file.is_file() and not file.stat().st_size for file in expand(path)):
        return iter([(None, like)])
    # The first file had no header, but this one may.
    if "columns" in stored and "columns" not in given:
        with suppress(DataError):
            chunks = read_new_chunks(path, like, {**stored, **given, "columns": None})
            return chain([next(chunks)], chunks)
    return read_new_chunks(path, like, {**stored, **given})


def _notes_on_reading(chunks: list[tuple[int, tuple[str, ...]]]) -> list[str]:
    """Each kind of note once. One that is not about the whole file says which rows it is about."""
    kinds: dict[str, list[tuple[str, str]]] = {}
    done = 0
    for n_rows, notes in chunks:
        for note in dict.fromkeys(notes):
            where = f"Rows {done + 1:,} to {done + n_rows:,}"
            kinds.setdefault(re.sub(r"(?<= )\d[\d,]*", "", note), []).append((where, note))
        done += n_rows
    lines = []
    for (where, note), *later in kinds.values():
        if len(chunks) == 1:
            lines += [note, *(other for _, other in later)]
        elif [other for _, other in later] == [note] * (len(chunks) - 1):
            lines.append(note)
        else:
            lines.append(f"{where}: {note}{' Later rows have more such.' * bool(later)}")
    return lines


def _expected_columns(template: Rows, text: list[str] | None) -> Dataset:
    """A dataset without rows, whose columns are the model's, or else the named ones of text."""
    if text and template.only_text:
        template = replace(template, raw=pd.DataFrame(columns=text, dtype="str"), raw_names=text)
    elif text and text != template.text_names:
        raise ConfigError("--text can name other columns only if the model reads nothing but text.")
    return template.as_dataset()


def _in_columns_of(template: Rows, rows: Rows) -> Rows:
    if rows.raw_names == template.raw_names:
        return rows
    return template.with_texts(rows.texts, rows.vectors)
