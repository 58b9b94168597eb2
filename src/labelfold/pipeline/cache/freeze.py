"""Taking the snapshot: check the config, find the files it names, fingerprint the code."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

from labelfold.data.catalog.entries import BUILTIN, CATALOG
from labelfold.data.sources import source_files
from labelfold.errors import ConfigError, DataError, suggest
from labelfold.files import sha256_of
from labelfold.pipeline.cache.fingerprints import Fingerprint, fingerprint
from labelfold.pipeline.cache.snapshot import Snapshot
from labelfold.pipeline.config.checks import checked_config
from labelfold.pipeline.config.estimators import entries_in
from labelfold.pipeline.config.schema import Config
from labelfold.pipeline.config.study import Study
from labelfold.pipeline.job import digest
from labelfold.pipeline.locations import PACKAGE_ROOT, PUBLISHED
from labelfold.pipeline.plan import EMBEDDER, TEMPLATES, dataset_files, published_files, step_module
from labelfold.pipeline.settings import Source
from labelfold.pipeline.store.layout import LAYOUTS


def freeze(raw_config: Mapping[str, Any]) -> Snapshot:
    """Check the config and save its snapshot. Raises ``ConfigError`` on the first mistake."""
    config = checked_config(raw_config)
    studies = [Study(name, config) for name in config.studies]
    used = {name for study in studies for name in study.datasets}
    datasets = {name: _dataset(name, config) for name in sorted(used)}
    published = {study.name: _published(study) for study in studies}
    metrics = [each for study in studies for each in (*study.metrics, study.tuning_metric) if each]

    code = {EMBEDDER, *map(step_module, LAYOUTS)}
    code |= {path for metric in metrics for path in metric.code}
    code |= {source.reader for source, _ in datasets.values()}
    code |= {str(entry["class"]) for entry in entries_in(config)}
    prints = {name: _of_code(name) for name in sorted(code)}
    prints[TEMPLATES] = _of_files(sorted((PACKAGE_ROOT / "report").rglob("*.html")))
    prints |= {dataset_files(name): _of_files(_local_files(name, config)) for name in datasets}
    prints |= {published_files(name): _of_files(paths) for name, paths in published.items()}

    snapshot = Snapshot(
        config=config,
        datasets={name: source for name, (source, _) in datasets.items()},
        descriptions={name: description for name, (_, description) in datasets.items()},
        published=published,
        fingerprints={name: each.digest for name, each in prints.items()},
        files={name: each.files for name, each in prints.items()},
    )
    # A saved snapshot has passed, and importing every class takes seconds.
    if not snapshot.path.exists():
        from labelfold.pipeline.config.class_checks import check_classes

        for study in studies:
            check_classes(study)
    snapshot.save()
    return snapshot


def _dataset(name: str, config: Config) -> tuple[Source, str]:
    if entry := config.datasets.get(name):
        arguments = {"path": entry.path, **entry.given()}
        return Source("labelfold.data.read.read_dataset", arguments), entry.description
    if builtin := BUILTIN.get(name):
        return Source(builtin.function, {}), builtin.description
    listed, reader = CATALOG[name], "labelfold.data.catalog.reader.read_catalog_dataset"
    checksums = {file.name: file.sha256 for file in listed.files}
    return Source(reader, {"name": name}, checksums), f"{listed.description} {listed.credit}"


def _local_files(name: str, config: Config) -> list[str]:
    entry = config.datasets.get(name)
    try:
        paths = source_files(entry.path, **entry.given()) if entry else []
    except DataError as error:
        raise ConfigError(f"In datasets.{name}: {error}") from error
    for path in paths:
        if not path.is_file():
            nearby = [each.name for each in path.parent.glob("*") if each.is_file()]
            raise ConfigError(f"No file {path} for datasets.{name}. {suggest(path.name, nearby)}")
    return [str(path) for path in paths]


def _published(study: Study) -> list[str]:
    paths = []
    for name in study.entry.published.files if study.entry.published else []:
        path = Path(name) if Path(name).is_file() else PUBLISHED / name
        if not path.is_file():
            advice = suggest(name, [each.name for each in PUBLISHED.glob("*.csv")])
            raise ConfigError(f"No file {name} for studies.{study.name}.published. {advice}")
        paths.append(str(path))
    return paths


def _of_code(dotted_path: str) -> Fingerprint:
    try:
        found = fingerprint(dotted_path)
    except SyntaxError as error:
        raise ConfigError(f"{error.filename}, line {error.lineno}: {error.msg}.") from error
    for path in found.files:
        # Python trusts its cache by size and time, which an edited copy can share.
        if not Path(path).is_relative_to(PACKAGE_ROOT):
            with suppress(OSError):
                Path(cache_from_source(path)).unlink()
    return found


def _of_files(paths: Iterable[Path | str]) -> Fingerprint:
    checksums = {str(path): sha256_of(Path(path)) for path in paths}
    return Fingerprint(digest(list(checksums.values())), checksums)
