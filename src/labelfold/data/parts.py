"""The parts of a dataset: its training and test files, and its groups and folds."""

from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import issparse

from labelfold.data.dataset import Dataset
from labelfold.data.formats.matrices import stack_rows
from labelfold.data.sources import natural_order
from labelfold.errors import DataError
from labelfold.typing import Integers, Labels

_VALIDATION = ("validation", "valid", "val", "dev", "development")


def join_parts(train: Dataset, test: Dataset, test_path: Path, title: str = "Test part") -> Dataset:
    """One dataset whose ``test_rows`` are those of ``test``. The columns must be the same."""
    if train.test_rows is not None or test.test_rows is not None:
        raise DataError(f"{test_path}: one of the two files already holds a test part.")
    _check_same_names("feature", train.raw_names, test.raw_names, test_path)
    _check_same_names("label", train.label_names, test.label_names, test_path)
    Y = np.vstack([train.Y, test.Y])
    return replace(
        train,
        raw=_stack_features(train, test, test_path),
        Y=Y,
        test_rows=np.arange(len(train.Y), len(Y)),
        row_ids=train.row_ids + test.row_ids if train.row_ids and test.row_ids else None,
        vectors=None if train.vectors is None else np.vstack([train.vectors, test.vectors]),  # type: ignore[list-item]
        from_model=_stack_from_model(train, test),
        notes=(*train.notes, *(f"{title}: {n}" for n in test.notes if n not in train.notes)),
    )


def join_validation(train: Dataset, validation: Dataset, path: Path) -> Dataset:
    """One dataset whose ``validation_rows`` are those of ``validation``."""
    joined = join_parts(train, validation, path, "Validation part")
    return replace(joined, test_rows=None, validation_rows=joined.test_rows)


def share_labels(train: Dataset, test: Dataset) -> tuple[Dataset, Dataset]:
    """Both parts with the labels of either, matched by name in any case.

    A table lists the tags that occur in it, so two parts rarely list the same.
    """
    if train.label_names == test.label_names:
        return train, test
    names: dict[str, str] = {}
    for name in train.label_names + test.label_names:
        names.setdefault(name.casefold(), name)
    positions = {key: position for position, key in enumerate(names)}

    def widened(part: Dataset) -> Dataset:
        columns = [positions[name.casefold()] for name in part.label_names]
        Y = np.zeros((len(part.Y), len(names)), dtype=np.int8)
        Y[:, columns] = part.Y
        from_model = None
        if part.from_model is not None:
            from_model = np.zeros_like(Y)
            from_model[:, columns] = part.from_model
        own = {name.casefold(): name for name in part.label_names}
        notes = part.notes
        if absent := [repr(name) for key, name in names.items() if key not in own]:
            notes += (f"Only the other part has the labels {', '.join(absent)}; here they are 0.",)
        if merged := [f"{name!r} as {names[k]!r}" for k, name in own.items() if name != names[k]]:
            notes += (f"Labels are spelled as in the training part: {', '.join(merged)}.",)
        label_names = list(names.values())
        return replace(part, Y=Y, label_names=label_names, notes=notes, from_model=from_model)

    return widened(train), widened(test)


def with_partitions(
    data: Dataset, path: Path, groups: list[str] | None = None, folds: list[str] | None = None
) -> Dataset:
    """The dataset with each row's group and fold, given as the values of the user's columns."""
    if groups:
        values, numbers = _number(groups)
        data = replace(data, groups=numbers, notes=(*data.notes, f"Groups: {len(values):,}."))
    if not folds:
        return data
    values, numbers = _number([fold.casefold() for fold in folds])
    if len(values) < 2:
        raise DataError(f"{path}: 'folds' needs two or more values, and has only {folds[0]!r}.")
    if "test" not in values or not {"train", "training"} & set(values):
        return replace(data, folds=numbers, notes=(*data.notes, f"Folds: {len(values):,}."))
    if data.test_rows is not None:
        raise DataError(f"{path}: both 'test' and 'folds' give a test part. Set only one.")
    test_rows = np.flatnonzero(numbers == values.index("test"))
    held = [index for index, value in enumerate(values) if value in _VALIDATION]
    if held:
        rows = np.flatnonzero(np.isin(numbers, held))
        note = f"The validation part is the {len(rows):,} rows marked {values[held[0]]!r}."
        data = replace(data, validation_rows=rows, notes=(*data.notes, note))
    others = ", ".join(repr(value) for value in values if value not in ("test", *_VALIDATION))
    note = f"The test part is the {len(test_rows):,} rows marked 'test'; {others} is for training."
    return replace(data, test_rows=test_rows, notes=(*data.notes, note))


def _number(keys: list[str]) -> tuple[list[str], Integers]:
    """The distinct keys in order, and the position of each key among them."""
    index = {key: i for i, key in enumerate(sorted(dict.fromkeys(keys), key=natural_order))}
    return list(index), np.array([index[key] for key in keys])


def _check_same_names(what: str, ours: list[str], theirs: list[str], path: Path) -> None:
    for number, names in enumerate(zip_longest(ours, theirs), start=1):
        if names[0] != names[1]:
            expected, found = ("absent" if name is None else repr(name) for name in names)
            raise DataError(
                f"{path}: {what} {number} is {found}, but in the training part it is {expected}."
            )


def _stack_from_model(*parts: Dataset) -> Labels | None:
    if all(part.from_model is None for part in parts):
        return None
    return np.vstack([0 * p.Y if p.from_model is None else p.from_model for p in parts])


def _stack_features(train: Dataset, test: Dataset, path: Path) -> Any:
    if not hasattr(train.raw, "iloc") and not hasattr(test.raw, "iloc"):
        return stack_rows([train.raw, test.raw])

    import pandas as pd

    raws: list[Any] = [train.raw, test.raw]
    tables = (raw.toarray() if issparse(raw) else raw for raw in raws)
    ours, theirs = (pd.DataFrame(table, columns=train.raw_names) for table in tables)
    for name in ours:
        if ours[name].dtype.name != theirs[name].dtype.name:
            raise DataError(
                f"{path}: {name!r} holds other kinds of values than in the training part."
            )
    joined = pd.concat([ours, theirs], ignore_index=True)
    return joined.astype(dict.fromkeys(ours.select_dtypes("category"), "category"))
