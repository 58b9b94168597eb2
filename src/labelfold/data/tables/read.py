"""From a table to a dataset: which column plays which part."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pandas as pd

from labelfold.data.dataset import Dataset
from labelfold.data.limits import without_compression
from labelfold.data.options import ReadOptions, as_list
from labelfold.data.parts import join_parts, share_labels
from labelfold.data.tables.cells import as_text, fold, listed, shown
from labelfold.data.tables.containers import open_table
from labelfold.data.tables.features import read_features
from labelfold.data.tables.kinds import Kind, infer_kind
from labelfold.data.tables.labels import read_labels
from labelfold.data.tables.table import Column, Table
from labelfold.errors import DataError

_ROLES = ("labels", "id", "text", "categories", "features")


def read_tables(path: Path, test: Path | None, options: ReadOptions) -> Dataset:
    """Read a table and, if given, its test part. With ``labels=[]`` there are no labels."""
    if options.labels is None:
        raise DataError(
            f"{path}: set `labels` to the column of tags, or to the columns of 0 and 1."
        )
    train = _read_table(path, options)
    if test is None:
        return train
    # The training part decides which columns are features, and of which kind.
    raw = read_table_like(test, train, options).raw
    held_out = replace(_read_table(test, options), raw=raw, raw_names=train.raw_names)
    return join_parts(*share_labels(train, held_out), test)


def _read_table(path: Path, options: ReadOptions) -> Dataset:
    named = {role: as_list(getattr(options, role)) for role in _ROLES}
    table = open_table(path, [name for names in named.values() for name in names], options)
    roles = _assign_roles(table, named, as_list(options.ignore))
    Y, label_names = read_labels(table, roles["labels"], options.tag_separator)
    row_ids = _read_ids(table, roles["id"])
    raw, raw_names = read_features(table, _choose_features(table, roles), options.decimal)
    name = without_compression(path).stem
    return Dataset(name, raw, raw_names, Y, label_names, row_ids=row_ids, notes=tuple(table.notes))


def read_table_like(path: Path, like: Dataset, options: ReadOptions) -> Dataset:
    """Read new rows, without labels, into the feature columns of ``like``, found by name."""
    table = open_table(path, [*like.raw_names, *as_list(options.id)], options)
    columns = table.find_all(like.raw_names)
    table.refuse_namesakes(columns)
    if len(columns) != len(like.raw_names):
        raise DataError(
            f"{path} must have one column for each of {listed(map(repr, like.raw_names))}."
        )
    dtypes = like.raw.dtypes if isinstance(like.raw, pd.DataFrame) else [float] * len(columns)
    kinds = {
        column: _kind_for(column, dtype) for column, dtype in zip(columns, dtypes, strict=True)
    }
    raw, _ = read_features(table, kinds, options.decimal)
    if isinstance(raw, pd.DataFrame):
        raw = _with_spellings_of(like.raw, raw.set_axis(like.raw_names, axis=1))
    Y, _ = read_labels(table, [], None)
    row_ids = _read_ids(table, table.find_all(as_list(options.id)))
    name = without_compression(path).stem
    return Dataset(name, raw, like.raw_names, Y, [], row_ids=row_ids, notes=tuple(table.notes))


def _assign_roles(
    table: Table, named: dict[str, list[str]], ignore: list[str]
) -> dict[str, list[Column]]:
    """The columns of each role. A column named in full is left out of every pattern."""
    named = named | {"ignore": ignore}
    in_full = {
        role: table.find_all(name for name in names if "*" not in name)
        for role, names in named.items()
    }
    for (role, columns), (other, others) in combinations(in_full.items(), 2):
        shared = set(columns) & set(others)
        if shared and not (other == "features" and role in ("text", "categories")):
            column = min(shared, key=lambda column: column.position)
            raise DataError(f"{table.path}: {column} is named under both {role!r} and {other!r}.")
    taken = {column for columns in in_full.values() for column in columns}
    roles = {}
    for role in ("ignore", *named):
        if role not in roles:
            free = set(table.columns) - taken | set(in_full[role])
            roles[role] = [column for column in table.find_all(named[role]) if column in free]
            taken.update(roles[role])
            if named[role] and not roles[role]:
                raise DataError(
                    f"{table.path}: other options take all columns that {role!r} names."
                )
    return roles


def _choose_features(table: Table, roles: dict[str, list[Column]]) -> dict[Column, Kind]:
    kinds = {column: infer_kind(column, chosen=True) for column in roles["features"]}
    kinds |= dict.fromkeys(roles["text"], Kind.TEXT)
    kinds |= dict.fromkeys(roles["categories"], Kind.CATEGORY)
    for column, kind in kinds.items():
        if kind in (Kind.DATE, Kind.LIST):
            cause = f"{kind.value} are not features. Name it under 'categories' or 'text' instead."
            raise table.error(column, column.distinct[0], cause)
    taken = {column for columns in roles.values() for column in columns}
    others = [column for column in table.columns if column not in taken]
    if not roles["text"] and not roles["features"]:
        kinds |= {column: infer_kind(column) for column in others}
    elif others:
        names = listed(repr(column.name) if column.name else column for column in others)
        table.notes.append(f"Left out, as neither 'text' nor 'features' names them: {names}.")
    if roles["ignore"]:
        table.notes.append(f"Left out as asked: {listed(repr(c.name) for c in roles['ignore'])}.")
    return dict(sorted(kinds.items(), key=lambda item: item[0].position))


def _read_ids(table: Table, columns: list[Column]) -> list[str] | None:
    if not columns:
        return None
    if len(columns) > 1:
        raise DataError(f"{table.path}: 'id' must name one column, not {listed(columns)}.")
    column = columns[0]
    if "" in column.cells:
        raise table.error(column, "", "the id is blank.")
    places: dict[str, int] = {}
    for place, cell in zip(table.places, column.cells, strict=True):
        if (first := places.setdefault(as_text(cell), place)) != place:
            raise DataError(
                f"{table.path}, {table.unit} {place}, {column}: "
                f"the id {shown(cell)} is also that of {table.unit} {first}."
            )
    return list(places)


def _kind_for(column: Column, dtype: object) -> Kind:
    if isinstance(dtype, pd.CategoricalDtype):
        return Kind.CATEGORY
    if not pd.api.types.is_numeric_dtype(dtype):
        return Kind.TEXT
    return Kind.TRUTH if infer_kind(column, chosen=True) is Kind.TRUTH else Kind.NUMBER


def _with_spellings_of(known: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    for name in new.select_dtypes("category"):
        spelling = {fold(str(value)): value for value in known[name].cat.categories}
        values = new[name].cat.categories
        new[name] = new[name].cat.rename_categories([spelling.get(fold(v), v) for v in values])
    return new
