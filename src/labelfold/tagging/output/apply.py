"""``labelfold apply``: tag a file piece by piece, so that memory does not grow with its rows."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from joblib import cpu_count
from scipy import sparse
from threadpoolctl import threadpool_limits

from labelfold.data.dataset import Dataset
from labelfold.data.sources import expand
from labelfold.errors import ConfigError, DataError
from labelfold.tagging.assignment import names_by_row
from labelfold.tagging.folder.decisions import DecisionFile
from labelfold.tagging.folder.opening import open_project
from labelfold.tagging.inputs import read_new_chunks
from labelfold.tagging.output.emerging import SAMPLE, Subject, TextSample, find_subjects
from labelfold.tagging.output.tables import Piece, check_output, unused_names, write_table
from labelfold.tagging.predictor import Prediction, Predictor
from labelfold.tagging.rows import Rows

# These describe the first file, and not its columns.
_OF_ONE_FILE = ("id", "sheet", "encoding")
# Starting further processes takes seconds, which fewer pieces do not repay.
_PIECES_IN_ONE_PROCESS = 4
# Each holds a copy of the model, and one process reads and writes for all.
_MAX_JOBS = 8

_Predict = Callable[[Rows], Prediction]
_worker: dict[str, _Predict] = {}


class ApplySettings(NamedTuple):
    """The options of the command. ``Tagger.predict`` describes the first two."""

    min_precision: float | None = None
    at_least_one: bool = False
    probabilities: bool = True
    jobs: int | None = None


@dataclass
class Applied:
    """What was found in the new rows."""

    n_rows: int = 0
    n_untagged: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    subjects: list[Subject] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def apply_tags(
    folder: Path,
    path: Path,
    out: Path,
    options: Mapping[str, Any],
    settings: ApplySettings,
    progress: Callable[[int], object] = lambda n_rows: None,
) -> Applied:
    """Write the rows of ``path`` with their tags. ``options`` overrule those of the first file."""
    project = open_project(folder)
    check_output(out, [*expand(path), *project.protected_files(folder)])
    tagset = project.tags_after(DecisionFile(folder).read())
    predictor = Predictor(project, project.predictable(tagset))
    result, sample = Applied(notes=tagset.problems + project.outdated(tagset)), TextSample()
    if n_open := len(tagset.with_status("proposed")):
        result.notes.append(f"{n_open} proposals are not accepted, and so were not applied.")
    stored = {k: v for k, v in project.settings.options.items() if k not in _OF_ONE_FILE}

    def read() -> Iterator[tuple[Piece, Rows]]:
        like = _expected_columns(predictor.template, options.get("text"))
        for number, (names, columns, data) in enumerate(_read(path, like, stored, options)):
            rows = _in_columns_of(predictor.template, Rows.of(data))
            if not number:
                result.notes += data.notes
            elif number == 1 and data.notes:
                result.notes.append("The notes on reading are about the first rows.")
            if not names:
                names, columns = ["row"], [list(range(1, len(rows) + 1))]
            yield Piece(names, columns), rows

    def tagged() -> Iterator[Piece]:
        predict = partial(
            predictor.predict,
            min_precision=settings.min_precision,
            at_least_one=settings.at_least_one,
        )
        # An embedder has threads of its own.
        jobs = 1 if predictor.embedder else settings.jobs or min(cpu_count(), _MAX_JOBS)
        for (own, rows), (probabilities, predicted) in _predictions(predict, read(), jobs):
            tags = names_by_row(sparse.csr_array(predicted), predictor.names)
            result.n_rows += len(rows)
            result.n_untagged += tags.count([])
            result.counts.update(chain.from_iterable(tags))
            sample.add(rows.texts if rows.text_names else [])
            as_lists = out.suffix.lower() in (".parquet", ".jsonl")
            added: dict[str, Any] = {
                "predicted_tags": tags if as_lists else list(map("; ".join, tags))
            }
            if settings.probabilities:
                rounded = probabilities.T.astype(float).round(3)
                added |= {f"p_{n}": p for n, p in zip(predictor.names, rounded, strict=True)}
            names = [*own.names, *unused_names(added, taken=own.names)]
            yield Piece(names, [*own.columns, *added.values()])
            progress(len(rows))

    try:
        write_table(out, tagged())
    except DataError as error:
        if project.rows.whole or "text" in options:
            raise
        raise DataError(f"{error} {folder} does not record its columns: give --text.") from error
    if sample.texts:
        result.subjects = find_subjects(
            project.rows.take(project.rows.sample(SAMPLE)).texts, sample.texts
        )
    return result


def _read(
    path: Path, like: Dataset, stored: Mapping[str, Any], given: Mapping[str, Any]
) -> Iterator[tuple[list[str], list[list[Any]], Dataset]]:
    if all(file.is_file() and not file.stat().st_size for file in expand(path)):
        return iter([(like.raw_names, [[] for _ in like.raw_names], like)])
    # The first file had no header, but this one may.
    if "columns" in stored and "columns" not in given:
        with suppress(DataError):
            chunks = read_new_chunks(path, like, {**stored, **given, "columns": None})
            return chain([next(chunks)], chunks)
    return read_new_chunks(path, like, {**stored, **given})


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
    return replace(template.with_texts(rows.texts), vectors=rows.vectors)


def _predictions(
    predict: _Predict, pieces: Iterable[tuple[Piece, Rows]], jobs: int
) -> Iterator[tuple[tuple[Piece, Rows], Prediction]]:
    """Each piece with its prediction, in order. Only a few pieces are in flight at a time."""
    pieces = iter(pieces)
    for piece in islice(pieces, _PIECES_IN_ONE_PROCESS if jobs > 1 else None):
        yield piece, predict(piece[1])
    if (following := next(pieces, None)) is None:
        return
    waiting: deque[tuple[tuple[Piece, Rows], Future[Prediction]]] = deque()
    with ProcessPoolExecutor(jobs, get_context("spawn"), _start_worker, (predict,)) as pool:
        for piece in chain([following], pieces):
            waiting.append((piece, pool.submit(_predict_in_worker, piece[1])))
            if len(waiting) > jobs:
                first, future = waiting.popleft()
                yield first, future.result()
        yield from ((piece, future.result()) for piece, future in waiting)


def _start_worker(predict: _Predict) -> None:
    threadpool_limits(1)
    _worker["predict"] = predict


def _predict_in_worker(rows: Rows) -> Prediction:
    return _worker["predict"](rows)
