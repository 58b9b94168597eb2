"""The datasets that are known by name. Imported while a workflow is planned, so it stays light."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from types import MappingProxyType
from typing import Any

from labelfold.errors import DataError, suggest


@dataclass(frozen=True)
class CatalogFile:
    """One file of a public dataset. ``size`` is in bytes."""

    name: str
    size: int
    sha256: str
    url: str


@dataclass(frozen=True)
class CatalogEntry:
    """A public dataset. ``options`` are those of ``read_dataset``, with bare file names."""

    domain: str
    description: str
    credit: str
    files: tuple[CatalogFile, ...]
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class BuiltinEntry:
    """A generated dataset. ``function`` is the dotted path of the function that returns it."""

    function: str
    description: str


def _read_catalog() -> dict[str, CatalogEntry]:
    text = files(__package__).joinpath("datasets.toml").read_text(encoding="utf-8")
    return {
        name: CatalogEntry(**{**entry, "files": tuple(CatalogFile(**f) for f in entry["files"])})
        for name, entry in tomllib.loads(text).items()
    }


CATALOG: Mapping[str, CatalogEntry] = MappingProxyType(_read_catalog())

BUILTIN: Mapping[str, BuiltinEntry] = MappingProxyType(
    {
        "digits": BuiltinEntry(
            "labelfold.data.catalog.builtin.digits.make_digits",
            "Generated overlays of one to three of scikit-learn's real handwritten digits. "
            "A source image occurs in several rows, but no two rows are made of the same images.",
        ),
        "topics": BuiltinEntry(
            "labelfold.data.catalog.builtin.topics.make_topics",
            "Generated word counts: each row mixes one to three planted topics with background "
            "words. It is not real text.",
        ),
    }
)


def catalog_entry(name: str) -> CatalogEntry:
    """The entry of a public dataset, or an error that offers the nearest name."""
    if name in BUILTIN:
        raise DataError(f"The dataset {name!r} is built in, and has no files.")
    if name not in CATALOG:
        raise DataError(f"There is no dataset {name!r}. {suggest(name, [*CATALOG, *BUILTIN])}")
    return CATALOG[name]
