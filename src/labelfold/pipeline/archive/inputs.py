"""What of the user's a study rests on: its part of the config, code, data and other files."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from labelfold.pipeline.cache.receipts import Receipt
from labelfold.pipeline.cache.snapshot import Snapshot
from labelfold.pipeline.cache.tracing import is_file_state
from labelfold.pipeline.config.study import Study
from labelfold.pipeline.locations import PACKAGE_ROOT, PUBLISHED
from labelfold.pipeline.plan import dataset_files

# A larger file that a method opened, and that the config does not name, is taken for data.
_MOST_BYTES = 10**7


class Input(NamedTuple):
    """A file, with its name in the archive or else the reason why it is left out."""

    path: str
    checksum: str
    packed_as: str | None = None
    left_out: str | None = None


def config_of(study: Study, raw: Mapping[str, Any]) -> dict[str, Any]:
    """The config as the study needs it. Other studies and the mirror are nobody else's business."""
    entry = study.entry
    named: dict[str, set[Any]] = {
        "studies": {study.name},
        "budgets": {study.config.budget},
        "methods": {*entry.methods, *entry.params, entry.tests.control},
        "metrics": {*entry.metrics, entry.tuning and entry.tuning.metric},
    }
    config = {key: value for key, value in raw.items() if key != "mirror"} | {"run": [study.name]}
    for section, names in named.items():
        config[section] = {k: v for k, v in raw.get(section, {}).items() if k in names}
    # A dataset may be named in many places, such as leave_out and per_dataset.
    words = set(_words({key: value for key, value in config.items() if key != "datasets"}))
    config["datasets"] = {k: v for k, v in raw.get("datasets", {}).items() if k in words}
    return {key: value for key, value in config.items() if value != {}}


def inputs_of(
    snapshot: Snapshot, study: Study, receipts: Iterable[Receipt], *, with_data: bool
) -> list[Input]:
    """Each file of the user's that the jobs of these receipts depend on."""
    opened: dict[str, str] = {}
    fingerprints: set[str] = set()
    for receipt in receipts:
        opened |= {path: state for path, state in receipt.paths.items() if is_file_state(state)}
        fingerprints |= receipt.code.keys()
    named = _files(snapshot, fingerprints)
    data = _files(snapshot, map(dataset_files, study.datasets))
    inputs = []
    for path, checksum in sorted((opened | named).items()):
        parts, is_code = Path(path).parts, path.endswith(".py")
        is_large = path not in named and Path(path).stat().st_size > _MOST_BYTES
        if parts[0] == os.pardir and is_code:
            inputs.append(Input(path, checksum, packed_as=_as_imported(Path(path).resolve())))
        elif parts[0] == os.pardir:
            inputs.append(Input(path, checksum, left_out="outside the project's folder"))
        elif path not in named and parts[-1].startswith("."):
            inputs.append(Input(path, checksum, left_out="hidden, so it may hold secrets"))
        elif (path in data or is_large) and not with_data:
            inputs.append(Input(path, checksum, left_out="data"))
        else:
            inputs.append(Input(path, checksum, packed_as=path))
    return inputs


def _files(snapshot: Snapshot, fingerprints: Iterable[str]) -> dict[str, str]:
    """Without labelfold's own, which its wheel holds."""
    return {
        os.path.relpath(path): checksum
        for name in fingerprints
        for path, checksum in snapshot.files[name].items()
        if not any(map(Path(path).resolve().is_relative_to, (PACKAGE_ROOT, PUBLISHED)))
    }


def _as_imported(module: Path) -> str:
    """Where a module from elsewhere is found again: the project's folder is on a job's path."""
    root = next(folder for folder in module.parents if not (folder / "__init__.py").is_file())
    return str(module.relative_to(root))


def _words(value: Any) -> Iterable[str]:
    if isinstance(value, Mapping):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return (word for item in value for word in _words(item))
    return [str(value)]
