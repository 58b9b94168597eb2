"""Reading the scores that another program has written, and checking them against a split."""

from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from labelfold.errors import DataError
from labelfold.typing import Floats, Integers

_ROW_COLUMN = "row"


class _Scores(NamedTuple):
    values: Any
    rows: Any = None
    labels: list[str] | None = None


def read_scores(path: Path, rows: Integers, labels: list[str], part: str) -> tuple[Floats, bool]:
    """The scores of these rows and labels in their order, and whether the file names its rows."""
    try:
        found = _read_arrays(path) if path.suffix in (".npy", ".npz") else _read_table(path, labels)
        values = np.asarray(found.values, dtype=float)
    except DataError:
        raise
    except (ValueError, EOFError, BadZipFile) as error:
        raise DataError(f"{path} holds no matrix of numbers: {error}") from error
    values = values[:, None] if values.ndim == 1 and len(labels) == 1 else values
    if values.shape != (len(rows), len(labels)):
        raise DataError(
            f"{path} has scores of shape {values.shape}, but the split has {len(rows)} {part} rows "
            f"and {len(labels)} labels."
        )
    if not np.isfinite(values).all():
        place = np.argwhere(~np.isfinite(values))[0] + 1
        raise DataError(f"{path}: score {place[1]} of row {place[0]} is missing or infinite.")
    if found.rows is not None:
        values = values[_places(path, np.ravel(found.rows).tolist(), rows.tolist(), f"{part} row")]
    if found.labels is not None:
        values = values[:, _places(path, found.labels, labels, "label")]
    return values, found.rows is not None


def _places(path: Path, given: list[Any], wanted: list[Any], what: str) -> list[int]:
    places = {each: place for place, each in enumerate(given)}
    if len(given) != len(wanted):
        raise DataError(f"{path} names {len(given)} {what}s, and has scores of {len(wanted)}.")
    if missing := [each for each in wanted if each not in places]:
        raise DataError(
            f"{path} lacks {len(missing)} of the {len(wanted)} {what}s, such as {missing[0]!r}. "
            "Was it computed for another split? Rows count from 0, as in split.json."
        )
    return [places[each] for each in wanted]


def _read_arrays(path: Path) -> _Scores:
    loaded = np.load(path, allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return _Scores(loaded)
    with loaded:
        if "scores" not in loaded or set(loaded) - {"scores", "rows", "labels"}:
            raise DataError(
                f"{path} must hold the array scores, and may hold rows and labels. It has "
                f"{', '.join(loaded)}."
            )
        labels = loaded["labels"].astype(str).tolist() if "labels" in loaded else None
        return _Scores(loaded["scores"], loaded.get("rows"), labels)


def _read_table(path: Path, labels: list[str]) -> _Scores:
    """A table with a header, which keeps its columns from being taken for one another."""
    # Imported here, since arrays need none of the readers.
    from labelfold.data.options import ReadOptions
    from labelfold.data.tables.containers.opening import open_table
    from labelfold.data.tables.numbers import NumberReader

    table = open_table([path], [_ROW_COLUMN], ReadOptions())
    numbers = NumberReader(table, None)

    def column(name: str) -> Floats:
        found = [each for each in table.columns if each.name == name]
        found = found or [each for each in table.columns if each.name.casefold() == name.casefold()]
        if len(found) != 1:
            raise DataError(
                f"{path} has {len(found)} columns named {name!r}. Its header must name "
                f"{_ROW_COLUMN!r} and each label once."
            )
        return numbers.read(found[0])

    rows = column(_ROW_COLUMN)
    return _Scores(np.column_stack(list(map(column, labels))), rows)
