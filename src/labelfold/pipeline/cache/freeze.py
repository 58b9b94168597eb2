"""Taking the snapshot: check the config, find the files it names, fingerprint the code."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

from labelfold.data.catalog.entries import BUILTIN, CATALOG
from labelfold.data.sources import source_files
from labelfold.errors import ConfigError, DataError, suggest
from labelfold.files import sha256_of
from labelfold.pipeline.cache.fingerprints import Fingerprint, Fingerprinter
from labelfold.pipeline.cache.snapshot import Snapshot
from labelfold.pipeline.config.checks import checked_config
from labelfold.pipeline.config.estimators import entries_in
from labelfold.pipeline.config.schema import Config
from labelfold.pipeline.config.study import Study
from labelfold.pipeline.job import digest
from labelfold.pipeline.launch.worker import cause_of
from labelfold.pipeline.locations import PACKAGE_ROOT, PUBLISHED
from labelfold.pipeline.plan import (
    EMBEDDER,
    TEMPLATES,
    conda_file,
    dataset_files,
    depended_file,
    imported_files,
    published_files,
    step_module,
)
from labelfold.pipeline.settings import Source
from labelfold.pipeline.store.layout import LAYOUTS, STATE


def freeze(raw_config: Mapping[str, Any]) -> Snapshot:
    """Take the snapshot of a run and save it for its jobs."""
    of_code = Fingerprinter(STATE / "syntax.json")
    snapshot = take_snapshot(raw_config, of_code)
    of_code.save_cache()
    snapshot.save()
    return snapshot


def take_snapshot(raw_config: Mapping[str, Any], of_code: Callable[[str], Fingerprint]) -> Snapshot:
    """Check the config and take its fingerprints. Raises ``ConfigError`` on the first mistake.

    A file that is missing or broken is only noted, since not every study needs it.
    """
    config = checked_config(raw_config)
    studies = [Study(name, config) for name in config.studies]
    used = {name for study in studies for name in study.datasets}
    datasets = {name: _dataset(name, config) for name in sorted(used)}
    metrics = [each for study in studies for each in (*study.metrics, study.tuning_metric) if each]

    code = {EMBEDDER, *map(step_module, LAYOUTS)}
    code |= {path for metric in metrics for path in metric.code}
    code |= {source.reader for source, _ in datasets.values()}
    code |= {str(entry["class"]) for entry in entries_in(config)}
    takers: dict[str, Callable[[], Fingerprint]] = {name: partial(of_code, name) for name in code}
    takers[TEMPLATES] = partial(_of_files, sorted((PACKAGE_ROOT / "report").rglob("*.html")))
    for name in datasets:
        takers[dataset_files(name)] = partial(_of_files, _local_files(name, config))
    for study in studies:
        takers[published_files(study.name)] = partial(_of_files, _published(study))
    for path, place in _depended(config):
        takers[depended_file(path)] = partial(_of_depended, Path(path), place)

    prints, problems = {}, {}
    for name in sorted(takers):
        try:
            prints[name] = takers[name]()
        except (ConfigError, OSError) as error:
            problems[name] = str(error)
        except SyntaxError as error:
            problems[name] = f"{error.filename}, line {error.lineno}: {error.msg}."
    prints |= dict.fromkeys(problems, Fingerprint("", {}))
    return Snapshot(
        config=config,
        datasets={name: source for name, (source, _) in datasets.items()},
        descriptions={name: description for name, (_, description) in datasets.items()},
        published={name: list(prints[published_files(name)].files) for name in config.studies},
        fingerprints={name: each.digest for name, each in prints.items()},
        files={name: each.files for name, each in prints.items()},
        problems=problems,
    )


def check_study(snapshot: Snapshot, name: str) -> None:
    """Raise ``ConfigError`` unless the study's classes and functions can be imported and used."""
    # Importing them takes seconds, so a pass is remembered.
    passed = STATE / f"passed-{digest([name, snapshot.config, snapshot.fingerprints])}"
    if not passed.exists():
        from labelfold.pipeline.config.class_checks import check_classes

        # The user's module may change the current folder or the path, but not for the whole run.
        path = list(sys.path)
        with chdir(Path.cwd()):
            try:
                check_classes(Study(name, snapshot.config))
            except SystemExit as stop:
                raise ConfigError(f"While importing for {name}: {cause_of(stop)}") from stop
            finally:
                sys.path[:] = path
        passed.touch()


def _dataset(name: str, config: Config) -> tuple[Source, str]:
    if entry := config.datasets.get(name):
        arguments = {"path": entry.path, **entry.given()}
        return Source("labelfold.data.read.read_dataset", arguments), entry.description
    if builtin := BUILTIN.get(name):
        return Source(builtin.function, {}), builtin.description
    listed, reader = CATALOG[name], "labelfold.data.catalog.reader.read_catalog_dataset"
    checksums = {file.name: file.sha256 for file in listed.files}
    source = Source(reader, {"name": name}, checksums, dict(listed.options))
    return source, f"{listed.description} {listed.credit}"


def _local_files(name: str, config: Config) -> Iterator[Path]:
    entry = config.datasets.get(name)
    try:
        paths = source_files(entry.path, **entry.given()) if entry else []
    except DataError as error:
        raise ConfigError(f"In datasets.{name}: {error}") from error
    for path in paths:
        yield from _files_under(path, f"datasets.{name}")


def _published(study: Study) -> Iterator[Path]:
    for name in study.entry.published.files if study.entry.published else []:
        path = Path(name) if Path(name).is_file() else PUBLISHED / name
        if not path.is_file():
            advice = suggest(name, [each.name for each in PUBLISHED.glob("*.csv")])
            raise ConfigError(f"No file {name} for studies.{study.name}.published. {advice}")
        yield path


def _depended(config: Config) -> Iterator[tuple[str, str]]:
    """Each further file or folder that the config names, and where it does."""
    for section in ("methods", "metrics"):
        for name, entry in getattr(config, section).items():
            yield from ((path, f"{section}.{name}.depends") for path in entry.depends)
    for name, dataset in config.datasets.items():
        if isinstance(dataset.embed, str) and Path(dataset.embed).is_dir():
            yield dataset.embed, f"datasets.{name}.embed"
        if dataset.tag_list:
            yield dataset.tag_list, f"datasets.{name}.tag_list"
    for name, method in config.methods.items():
        yield from ((path, f"methods.{name}.conda") for path in conda_file(method))
    for study in (Study(name, config) for name in config.studies):
        yield from imported_files(study)


def _files_under(path: Path, place: str) -> Iterator[Path]:
    if path.is_dir():
        for each in sorted(path.iterdir()):
            # What Python, git and editors leave in a folder is no part of it.
            if not each.name.startswith((".", "__pycache__")):
                yield from _files_under(each, place)
    elif path.is_file():
        yield path
    else:
        nearby = [each.name for each in path.parent.glob("*")]
        raise ConfigError(f"No file {path} for {place}. {suggest(path.name, nearby)}")


def _of_depended(path: Path, place: str) -> Fingerprint:
    """Within a folder, the names count too."""
    files = _of_files(_files_under(path, place)).files
    return Fingerprint(digest(files), files)


def _of_files(paths: Iterable[Path]) -> Fingerprint:
    checksums = {str(path): sha256_of(path) for path in paths}
    return Fingerprint(digest(list(checksums.values())), checksums)
