"""``labelfold apply``: tag a file piece by piece, so that memory does not grow with its rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from joblib import cpu_count

from labelfold.data.dataset import Dataset
from labelfold.data.sources import expand
from labelfold.data.tables.cells import listed
from labelfold.data.tables.own import Chunk
from labelfold.data.tables.writing import check_output, write_with_columns
from labelfold.errors import ConfigError, DataError
from labelfold.report.escaping import one_line
from labelfold.tagging.audit.drift import SAMPLE, Subject, TextSample, find_subjects
from labelfold.tagging.commands.inputs import read_new_chunks
from labelfold.tagging.commands.workers import map_in_order
from labelfold.tagging.model.assignments import names_by_row
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.project import Project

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


@dataclass
class Applied:
    """What was found in the new rows."""

    n_rows: int = 0
    n_untagged: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    subjects: list[Subject] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [f"Rows: {self.n_rows:,}, of which {self.n_untagged:,} got no tag"]
        if self.counts:
            counts = (f"{tag} ({n:,})" for tag, n in self.counts.most_common())
            lines.append(f"Tags: {listed(counts)}")
        if self.subjects:
            lines.append("Subjects that are common in these rows and were rare before:")
        for subject in self.subjects:
            lines += [
                f"  {', '.join(subject.words)}: {subject.share:.1%} of the rows, "
                f"against {subject.earlier_share:.1%} before",
                f"    {subject.example[:90]}",
            ]
        return "\n".join(map(one_line, [*lines, *self.notes]))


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
    check_output(out, [*expand(path), *project.protected_files])
    predictor, result, sample = project.predictor(), Applied(notes=project.warnings), TextSample()
    if n_open := len(project.proposals):
        result.notes.append(f"{n_open} proposals are not accepted, and so were not applied.")
    stored = {k: v for k, v in project.fit.settings.options.items() if k not in _OF_ONE_FILE}

    def read() -> Iterator[_Piece]:
        like = _expected_columns(predictor.template, options.get("text"))
        notes = []
        for chunk, data in _read(path, like, stored, options):
            notes.append((len(data.Y), data.notes))
            yield chunk, _in_columns_of(predictor.template, Rows.of(data))
        result.notes += _notes_on_reading(notes)

    predict = partial(
        predictor.predict, min_precision=settings.min_precision, at_least_one=settings.at_least_one
    )
    # An embedder has threads of its own.
    jobs = 1 if predictor.embedder else settings.jobs or min(cpu_count(), _MAX_JOBS)
    predictions = map_in_order(predict, read(), jobs)

    def tagged() -> Iterator[tuple[Chunk | None, dict[str, Any]]]:
        for (own, rows), (probabilities, predicted) in predictions:
            tags = names_by_row(predicted, predictor.names)
            result.n_rows += len(rows)
            result.n_untagged += tags.count([])
            result.counts.update(chain.from_iterable(tags))
            sample.add(rows.texts if rows.text_names else [])
            added: dict[str, Any] = {"predicted_tags": tags}
            if own is None:
                # An empty file has the model's columns, and a matrix has only its rows' numbers.
                numbers = {"row": list(range(1, len(rows) + 1))}
                added = (numbers if len(rows) else {n: [] for n in rows.raw_names}) | added
            if settings.probabilities:
                rounded = probabilities.T.astype(float).round(3)
                added |= {f"p_{n}": p for n, p in zip(predictor.names, rounded, strict=True)}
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
    return result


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
