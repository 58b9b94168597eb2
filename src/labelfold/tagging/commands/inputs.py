"""Read the files that a command names."""

import fnmatch
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labelfold.data.dataset import Dataset
from labelfold.data.formats.svmlight import read_svmlight_like
from labelfold.data.limits import format_suffix, within_memory
from labelfold.data.options import ReadOptions, as_list
from labelfold.data.read import FORMAT_OPTIONS, file_format, read_dataset
from labelfold.data.sources import PLAIN_TEXT, TABLE_SUFFIXES, expand
from labelfold.data.tables.cells import listed
from labelfold.data.tables.labels.added import FROM_MODEL
from labelfold.data.tables.new_rows import read_table_like
from labelfold.data.tables.own import Chunk, column_names, read_chunks
from labelfold.data.tables.table import matches
from labelfold.errors import DataError
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.store.fit import Settings
from labelfold.tagging.store.folder import Folder

# The options that say where a table's tags are.
_OF_TAGS = ("labels", "label_names", "tag_separator", "ignore")


def read_input(path: Path, options: Mapping[str, Any]) -> Dataset:
    """Read a file, given ``labels`` as a list of what was typed. A table needs no labels."""
    labels = options.get("labels")
    suffix = format_suffix(expand(path)[0])
    if labels is None and (suffix in TABLE_SUFFIXES or options.get("columns")):
        labels = []
    elif len(names := as_list(labels)) == 1:
        is_count = suffix == ".arff" and re.fullmatch(r"-?\d+", names[0])
        labels = int(names[0]) if is_count else names[0]
    return read_dataset(path, **{**options, "labels": labels})


def reading_of(
    export: Path,
    options: Mapping[str, Any],
    source: Path,
    source_options: Mapping[str, Any],
    settings: Settings,
) -> dict[str, Any]:
    """How to tell an export and read it, if the options that its author typed would not do."""
    needed = {name: options.get(name) for name in _OF_TAGS}
    typed = {name: settings.options.get(name) for name in _OF_TAGS}
    if needed == typed | {"labels": settings.typed_labels}:
        return {}
    columns = set(column_names(export, options)) - {FROM_MODEL}
    before = set(column_names(source, source_options)) - {FROM_MODEL}
    return {
        "typed_labels": settings.typed_labels,
        "options": needed,
        "columns": sorted(columns),
        "dropped": sorted(before - columns),
        "looks_like_source": columns == before and settings.typed_labels == typed["labels"],
    }


def options_for(path: Path, settings: Settings, folder: Folder) -> dict[str, Any]:
    """The options, with those of the tags replaced if the table is an export that needs it."""
    readings = [
        each.reading
        for each in folder.versions()
        if each.reading
        and (each.path == folder.relative(path) or not each.reading["looks_like_source"])
    ]
    readings = [each for each in readings if each["typed_labels"] == settings.typed_labels]
    if readings and format_suffix(expand(path)[0]) in TABLE_SUFFIXES:
        header = set(column_names(path, settings.options))
        # A column that some export has dropped marks a table as older than those that lack it.
        marks = header & {name for each in readings for name in each["dropped"]}
        fitting = [each for each in readings if marks <= set(each["columns"]) <= header]
        if best := max(reversed(fitting), key=lambda each: len(each["columns"]), default=None):
            # A pattern also takes the columns that were added since.
            patterns = [each for each in settings.typed_labels or [] if "*" in each]
            labels = as_list(best["options"]["labels"]) + [
                p for p in patterns if fnmatch.filter(header, p)
            ]
            options = settings.options | best["options"] | {"labels": labels}
            return {k: v for k, v in options.items() if v is not None}
    return settings.options


def tag_options_for(header: Sequence[str], folder: Folder) -> dict[str, Any]:
    """Where the latest fit that suits a header found its tags. An export may have moved them."""

    def is_there(name: str) -> bool:
        return any(matches(each, name) or matches(name, f"{each}.*") for each in header)

    for summary in reversed(folder.history()):
        options = summary.settings.options
        names = as_list(options.get("labels"))
        if all(is_there(name) or all(map(is_there, name.split(","))) for name in names):
            return {name: options.get(name) for name in _OF_TAGS}
    return {}


def read_new_rows(path: Path, known: Dataset, source: Path, options: Mapping[str, Any]) -> Dataset:
    """Read rows into the feature columns of ``known``, which came from ``source``."""
    if (kind := _format_of_new_rows(path, known, options)) == "table":
        with within_memory(path):
            return read_table_like(path, known, ReadOptions.model_construct(**options))
    same_format = format_suffix(expand(path)[0]) == format_suffix(expand(source)[0])
    return _read_matrix_like(path, kind, known, options if same_format else {})


def read_new_chunks(
    path: Path, like: Dataset, options: Mapping[str, Any]
) -> Iterator[tuple[Chunk | None, Dataset]]:
    """As ``read_chunks`` for a table. Any other file is one chunk, with no columns of its own."""
    if (kind := _format_of_new_rows(path, like, options)) == "table":
        return read_chunks(path, like, options)
    return iter([(None, _read_matrix_like(path, kind, like, options))])


def _format_of_new_rows(path: Path, known: Dataset, options: Mapping[str, Any]) -> str:
    first = expand(path)[0]
    if format_suffix(first) in PLAIN_TEXT and not _has_numbered_features(known):
        return "table"
    return file_format(first, ReadOptions.model_construct(**options))


def _has_numbered_features(data: Dataset) -> bool:
    return all(re.fullmatch(r"feature_\d+", name) for name in data.raw_names)


def _read_matrix_like(path: Path, kind: str, known: Dataset, options: Mapping[str, Any]) -> Dataset:
    if kind == "svmlight" and _has_numbered_features(known):
        return read_svmlight_like(path, known, options.get("encoding"))
    usable = {name: value for name, value in options.items() if name in FORMAT_OPTIONS[kind]}
    return _with_columns_of(known, read_input(path, usable), path)


def _with_columns_of(known: Dataset, new: Dataset, path: Path) -> Dataset:
    positions = {name: position for position, name in enumerate(new.raw_names)}
    if absent := [repr(name) for name in known.raw_names if name not in positions]:
        raise DataError(f"{path} lacks the features {listed(absent)}.")
    raw = getattr(new.raw, "iloc", new.raw)[:, [positions[name] for name in known.raw_names]]
    kinds = zip(Rows.of(known).kinds, Rows(raw, known.raw_names).kinds, strict=True)
    if changed := [repr(name) for (name, old), (_, found) in kinds if old != found]:
        raise DataError(f"{path} holds another kind of value in {listed(changed)}.")
    notes = new.notes
    if n_extra := len(new.raw_names) - len(known.raw_names):
        notes += (f"Left out {n_extra:,} features that the first file does not have.",)
    if isinstance(raw, pd.DataFrame) and not isinstance(known.raw, pd.DataFrame):
        raw = raw.to_numpy(dtype=np.float64)
    return replace(new, raw=raw, raw_names=known.raw_names, notes=notes)
