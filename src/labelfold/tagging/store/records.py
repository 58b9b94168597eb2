"""Store a value as ``NAME.json``, with its arrays in ``NAME.npz``. Reading runs no stored code."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from labelfold.errors import ArtifactError
from labelfold.features.texts import TEXT
from labelfold.files import atomic_path
from labelfold.tagging.store.schema import CLASSES, FIELDS

DAMAGE = (zipfile.BadZipFile, EOFError, LookupError, TypeError, ValueError, FileNotFoundError)
_KINDS = {cls: kind for kind, cls in CLASSES.items()}
_PLAIN = (str, int, float, bool, type(None))
_ITEMS_PER_PIECE = 10_000


def write_record(path: Path, value: object) -> None:
    """``path`` has no suffix."""
    writer = _Writer()
    with atomic_path(path.with_suffix(".json")) as partial, partial.open("w") as file:
        file.writelines(_as_json(writer.write(value, path.name)))
    with atomic_path(path.with_suffix(".npz")) as partial:
        np.savez(partial, **writer.arrays)


def read_record(path: Path) -> Any:
    try:
        with np.load(path.with_suffix(".npz"), allow_pickle=False) as arrays:
            return _Reader(arrays).read(
                json.loads(path.with_suffix(".json").read_bytes()), path.name
            )
    except DAMAGE as error:
        raise ArtifactError(f"{path}.json or .npz is missing or damaged ({error}).") from error


def _as_json(tree: Any) -> Iterator[str]:
    """What ``json.dumps`` gives, in pieces, since a table's texts may fill much of the memory."""
    if isinstance(tree, dict):
        for index, (key, item) in enumerate(tree.items()):
            yield f"{', ' if index else '{'}{json.dumps(key)}: "
            yield from _as_json(item)
        yield "}"
    elif isinstance(tree, list) and tree:
        step = 1 if isinstance(tree[0], dict) else _ITEMS_PER_PIECE
        for start in range(0, len(tree), step):
            yield ", " if start else "["
            items = tree[start : start + step]
            yield from _as_json(items[0]) if step == 1 else [json.dumps(items)[1:-1]]
        yield "]"
    else:
        yield json.dumps(tree)


class _Writer:
    """Each JSON object has a ``kind``. An array is named by its place, as in ``rows.vectors``."""

    def __init__(self) -> None:
        self.arrays: dict[str, Any] = {}
        self._places: dict[int, str] = {}

    def write(self, value: Any, place: str) -> Any:
        def node(kind: str, /, **fields: Any) -> dict[str, Any]:
            return {"kind": kind} | {k: self.write(v, f"{place}.{k}") for k, v in fields.items()}

        if kind := _KINDS.get(type(value)):
            if id(value) in self._places:
                return node("same", place=self._places[id(value)])
            self._places[id(value)] = place
            return node(kind, **_fields_of(value, kind))
        match value:
            case np.generic():
                return value.item()
            case None | bool() | int() | float() | str():
                return value
            case list():
                return [
                    item if type(item) in _PLAIN else self.write(item, f"{place}.{index}")
                    for index, item in enumerate(value)
                ]
            case tuple():
                return node("tuple", items=list(value))
            case dict():
                return node("map", keys=list(value), values=list(value.values()))
            case np.dtype():
                return node("dtype", name=value.str)
            case np.ndarray() if value.dtype == object:
                return node("names", items=value.tolist())
            case np.ndarray():
                self.arrays[place] = value
                return node("array", name=place)
            case sparse.csr_array() | sparse.csc_array():
                parts = {name: getattr(value, name) for name in ("data", "indices", "indptr")}
                return node(value.format, shape=list(value.shape), **parts)
            case pd.DataFrame():
                return node("table", names=list(value), columns=[c for _, c in value.items()])
            case pd.Series(dtype=pd.CategoricalDtype()):
                codes, names = value.cat.codes.to_numpy(), value.cat.categories.tolist()
                return node("category_column", codes=codes, names=names)
            case pd.Series() if pd.api.types.is_numeric_dtype(value):
                return self.write(value.to_numpy(), place)
            case pd.Series():
                return node("text_column", items=value.fillna("").tolist())
        raise TypeError(f"The schema has no kind for {type(value).__name__}, at {place}.")


def _fields_of(value: Any, kind: str) -> dict[str, Any]:
    held = value._asdict() if hasattr(value, "_asdict") else vars(value)
    for name in held.keys() - FIELDS[kind].values():
        if not isinstance(getattr(type(value), name, None), cached_property):
            raise TypeError(f"The schema has no field for {name!r} in {kind!r}.")
    return {stored: held[name] for stored, name in FIELDS[kind].items() if name in held}


class _Reader:
    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self._arrays = arrays
        self._records: dict[str, object] = {}

    def read(self, tree: Any, place: str) -> Any:
        if isinstance(tree, list):
            return [
                item if type(item) in _PLAIN else self.read(item, f"{place}.{index}")
                for index, item in enumerate(tree)
            ]
        if not isinstance(tree, dict):
            return tree
        held = {name: self.read(item, f"{place}.{name}") for name, item in tree.items()}
        match kind := held.pop("kind"):
            case "same":
                return self._records[held["place"]]
            case "tuple":
                return tuple(held["items"])
            case "map":
                return dict(zip(held["keys"], held["values"], strict=True))
            case "dtype":
                return np.dtype(held["name"])
            case "names":
                return np.array(held["items"], dtype=object)
            case "array":
                return self._arrays[held["name"]]
            case "csr" | "csc":
                parts = held["data"], held["indices"], held["indptr"]
                return getattr(sparse, f"{kind}_array")(parts, shape=tuple(held["shape"]))
            case "table":
                frame = pd.DataFrame(dict(enumerate(held["columns"])))
                return frame.set_axis(held["names"], axis=1)
            case "category_column":
                return pd.Categorical.from_codes(held["codes"], held["names"])
            case "text_column":
                return pd.array(held["items"], dtype=TEXT)
        self._records[place] = record = build(kind, {FIELDS[kind][k]: v for k, v in held.items()})
        return record


def build(kind: str, attributes: dict[str, Any]) -> Any:
    """A record of the schema. An attribute that it was stored without has its class's default."""
    cls = CLASSES[kind]
    if issubclass(cls, tuple):
        return cls(**attributes)
    record: Any = object.__new__(cls)
    getattr(record, "__setstate__", vars(record).update)(attributes)
    return record
