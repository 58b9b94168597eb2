"""Store fitted objects as JSON and plain arrays.

Unlike a pickle, an archive cannot run code: reading it only sets attributes on new instances of
labelfold's own classes.
"""

import json
import zipfile
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from labelfold.errors import ArtifactError
from labelfold.files import atomic_path

_PACKAGES = tuple(f"labelfold.{name}." for name in ("features", "methods", "numerics", "tagging"))
_COLLECTIONS = {kind.__name__: kind for kind in (tuple, set, frozenset)}
_DAMAGE = (zipfile.BadZipFile, EOFError, ImportError, AttributeError, LookupError, TypeError)


def write_archive(path: Path, parts: Mapping[str, object]) -> None:
    """Write an ``.npz`` file with one JSON text for each part, and the arrays that these name."""
    arrays: dict[str, Any] = {}
    for name, part in parts.items():
        text = json.dumps(_Writer(arrays).write(part))
        arrays[f"{name}.json"] = np.frombuffer(text.encode(), np.uint8)
    with atomic_path(path) as partial:
        np.savez(partial, **arrays)


def read_archive(path: Path, *names: str) -> list[Any]:
    """The parts with these names."""
    try:
        with np.load(path, allow_pickle=False) as arrays:
            trees = (json.loads(arrays[f"{name}.json"].tobytes()) for name in names)
            return [_Reader(arrays).read(tree) for tree in trees]
    except (*_DAMAGE, ValueError, OSError) as error:
        raise ArtifactError(f"{path} is missing or damaged ({error}).") from error


class _Writer:
    """Turns a value into JSON, in which every object is ``{kind: content}``."""

    def __init__(self, arrays: dict[str, Any]) -> None:
        self._arrays = arrays
        self._numbers: dict[int, int] = {}

    def write(self, value: Any) -> Any:
        match value:
            case np.generic():
                return value.item()
            case None | bool() | int() | float() | str():
                return value
            case list():
                return [self.write(item) for item in value]
            case dict():
                return {"dict": [self.write(list(value)), self.write(list(value.values()))]}
            case np.dtype():
                return {"dtype": value.str}
            case np.ndarray() if value.dtype == object:
                return {"objects": self.write(value.tolist())}
            case np.ndarray():
                self._arrays[name := f"array{len(self._arrays)}"] = value
                return {"array": name}
            case sparse.csr_array() | sparse.csc_array():
                parts = [value.data, value.indices, value.indptr, list(value.shape)]
                return {value.format: self.write(parts)}
            case pd.Index():
                return {"index": self.write(value.tolist())}
            case pd.DataFrame():
                columns = [self._column(column) for _, column in value.items()]
                return {"frame": [list(value.columns), columns]}
        if type(value) in _COLLECTIONS.values():
            return {type(value).__name__: self.write(list(value))}
        return self._instance(value)

    def _column(self, column: pd.Series) -> Any:
        if isinstance(column.dtype, pd.CategoricalDtype):
            return {"categories": self.write([column.cat.codes.to_numpy(), column.cat.categories])}
        if pd.api.types.is_numeric_dtype(column):
            return self.write(column.to_numpy())
        return {"strings": column.fillna("").tolist()}

    def _instance(self, value: Any) -> Any:
        name = f"{type(value).__module__}:{type(value).__name__}"
        if not name.startswith(_PACKAGES):
            raise TypeError(f"{name} cannot be stored.")
        if isinstance(value, tuple):
            return {"record": [name, self.write(list(value))]}
        if id(value) in self._numbers:
            return {"same": self._numbers[id(value)]}
        self._numbers[id(value)] = len(self._numbers)
        return {"instance": [name, {key: self.write(item) for key, item in vars(value).items()}]}


class _Reader:
    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self._arrays = arrays
        self._instances: list[object] = []

    def read(self, tree: Any) -> Any:
        if isinstance(tree, list):
            return [self.read(item) for item in tree]
        if not isinstance(tree, dict):
            return tree
        ((kind, content),) = tree.items()
        match kind:
            case "dict":
                return dict(zip(*self.read(content), strict=True))
            case "dtype":
                return np.dtype(content)
            case "objects":
                return np.array(self.read(content), dtype=object)
            case "array":
                return self._arrays[content]
            case "csr" | "csc":
                *parts, shape = self.read(content)
                return getattr(sparse, f"{kind}_array")(tuple(parts), shape=tuple(shape))
            case "index":
                return pd.Index(content)
            case "frame":
                names, columns = self.read(content)
                return pd.DataFrame(dict(enumerate(columns))).set_axis(names, axis=1)
            case "categories":
                return pd.Categorical.from_codes(*self.read(content))
            case "strings":
                return pd.array(content, dtype="str")
            case "record":
                return tuple.__new__(_own_class(content[0]), self.read(content[1]))
            case "same":
                return self._instances[content]
            case "instance":
                self._instances.append(instance := object.__new__(_own_class(content[0])))
                vars(instance).update({key: self.read(item) for key, item in content[1].items()})
                return instance
        return _COLLECTIONS[kind](self.read(content))


def _own_class(name: str) -> Any:
    module, _, attribute = name.partition(":")
    if module.startswith(_PACKAGES):
        found = getattr(import_module(module), attribute)
        # A module also holds the classes that it has imported.
        if found.__module__.startswith(_PACKAGES):
            return found
    raise TypeError(f"{name} is not one of labelfold's classes")
