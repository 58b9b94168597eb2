"""From tables to a dataset."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from labelfold.data.dataset import Dataset
from labelfold.data.limits import format_suffix
from labelfold.data.options import ReadOptions
from labelfold.data.parts import join_parts, join_validation, share_labels, with_partitions
from labelfold.data.sources import PLAIN_TEXT, dataset_name
from labelfold.data.tables.cells import listed
from labelfold.data.tables.containers.opening import open_table
from labelfold.data.tables.features import FEATURE_KINDS, note_repeats, read_features
from labelfold.data.tables.items import (
    Items,
    note_unjoined,
    parse_conditions,
    read_keys,
    select_lines,
)
from labelfold.data.tables.kinds import Kind, infer_kind
from labelfold.data.tables.labels.added import added_columns
from labelfold.data.tables.labels.read import TableLabels, read_labels
from labelfold.data.tables.new_rows import read_features_like
from labelfold.data.tables.roles import assign_roles, unnamed_columns, wanted_names
from labelfold.data.tables.table import Column, Table
from labelfold.data.tables.vectors import read_vectors
from labelfold.errors import DataError
from labelfold.typing import Integers


@dataclass(frozen=True)
class OwnTable:
    """A user's table, untouched, the dataset that it gave, and what links the two.

    Attributes
    ----------
    rows : ndarray
        For each line of the table, its row of the dataset, or -1 if ``where`` left it out.
    keys : dict
        Each row's value in the columns of ``groups`` and ``folds``, where those are set.
    """

    table: Table
    data: Dataset
    rows: Integers
    labels: TableLabels
    label_columns: list[Column]
    keys: dict[str, list[str]]
    settings: ReadOptions

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of ``read_dataset`` with which it was read."""
        return self.settings.given()


def read_tables(
    paths: list[Path],
    tests: list[Path],
    options: ReadOptions,
    *,
    validation: list[Path] | None = None,
    needs_labels: bool = True,
) -> OwnTable:
    """Read tables and those of the test part, if any. With ``labels=[]`` there are no labels."""
    if options.labels is None and format_suffix(paths[0]) in PLAIN_TEXT and not options.columns:
        # Only fastText lines come here, and their columns are known.
        options = options.model_copy(update={"labels": "labels", "text": "text"})
    if options.labels is None and needs_labels:
        raise DataError(
            f"{paths[0]}: set `labels` to the column of tags, or to the columns of 0 and 1."
        )
    train = _read(paths, options, None)
    data, keys = train.data, train.keys
    for files, join in ((validation, join_validation), (tests, join_parts)):
        if files:
            part = _read(files, options, train)
            data = join(*share_labels(data, part.data), files[0])
            keys = {option: values + part.keys[option] for option, values in keys.items()}
    data = replace(data, notes=(*data.notes, *note_repeats(data.texts)))
    return replace(train, data=with_partitions(data, paths[0], **keys))


def _read(paths: list[Path], options: ReadOptions, train: OwnTable | None) -> OwnTable:
    conditions = parse_conditions(options.where)
    filtered = [condition.column for condition in conditions]
    whole = lines = open_table(paths, wanted_names(options) + filtered, options)
    kept: slice | list[int] = slice(None)
    if conditions:
        whole.refuse_uncomputed(whole.find_all(filtered))
        lines = whole.take(kept := select_lines(whole, conditions))
    roles = assign_roles(lines, options)
    used = [column for role in roles if role != "ignore" for column in roles[role]]
    lines.refuse_uncomputed(used)
    named = used + roles["ignore"] + lines.find_all(filtered)
    others = unnamed_columns(lines, named + added_columns(lines.columns))
    items = Items(lines, roles["id"], roles["labels"])
    labels = read_labels(
        lines, roles["labels"], items.numbers, options, train.labels if train else None
    )

    def gather(columns: list[Column]) -> list[Column]:
        return list(map(items.gather, columns))

    vectors = read_vectors(items.table, gather(roles["vectors"]), options.decimal)
    if train:
        # The training part decides which columns are features, and of which kind.
        raw_names = train.data.raw_names
        raw = read_features_like(
            items.table, train.data, options, lambda name: gather(lines.find_all([name])), vectors
        )
    else:
        kinds = _choose_features(lines, roles, others)
        lines.refuse_uncomputed(c for c, kind in kinds.items() if kind in FEATURE_KINDS)
        if items.ids is None:
            texts = [column for column, kind in kinds.items() if kind is Kind.TEXT]
            note_unjoined(lines, labels.Y, roles["labels"], texts, others)
        kinds = {items.gather(c) if k in FEATURE_KINDS else c: k for c, k in kinds.items()}
        raw, raw_names = read_features(items.table, kinds, vectors, options.decimal)
    items.note_joins(others)
    keys = {
        option: values
        for option in ("groups", "folds")
        if (values := read_keys(items.table, option, gather(roles[option])))
    }
    data = Dataset(
        dataset_name(paths),
        raw,
        raw_names,
        labels.Y,
        labels.names,
        row_ids=items.ids,
        notes=tuple(lines.notes),
        vectors=vectors,
        from_model=labels.from_model,
    )
    rows = np.full(len(whole.places), -1)
    rows[kept] = items.numbers
    return OwnTable(whole, data, rows, labels, roles["labels"], keys, options)


def _choose_features(
    table: Table, roles: dict[str, list[Column]], others: list[Column]
) -> dict[Column, Kind]:
    kinds = {column: infer_kind(column, chosen=True) for column in roles["features"]}
    kinds |= dict.fromkeys(roles["text"], Kind.TEXT)
    kinds |= dict.fromkeys(roles["categories"], Kind.CATEGORY)
    for column, kind in kinds.items():
        if kind in (Kind.DATE, Kind.LIST):
            options = "'categories', 'text' or 'vectors'"
            cause = f"{kind.value} are not features. Name it under {options} instead."
            raise table.error(column, column.distinct[0], cause)
    if not roles["text"] and not roles["features"] and not roles["vectors"]:
        kinds |= {column: infer_kind(column) for column in others}
    elif others:
        names = listed(repr(column.name) if column.name else column for column in others)
        table.notes.append(f"Left out, as neither 'text' nor 'features' names them: {names}.")
    if roles["ignore"]:
        table.notes.append(f"Left out as asked: {listed(repr(c.name) for c in roles['ignore'])}.")
    # Features keep the file's order, but texts take each other's places: the start weighs most.
    in_file = sorted(kinds, key=lambda column: column.position)
    texts = (c for c in dict.fromkeys(roles["text"] + in_file) if kinds[c] is Kind.TEXT)
    ordered = [next(texts) if kinds[column] is Kind.TEXT else column for column in in_file]
    return {column: kinds[column] for column in ordered}
