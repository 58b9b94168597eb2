"""What a study needs of its datasets and imported scores, checked before any job starts."""

from pathlib import Path

from labelfold.data.catalog.entries import CATALOG
from labelfold.data.limits import format_suffix
from labelfold.data.sources import expand
from labelfold.errors import ConfigError, DataError
from labelfold.pipeline.config.schema import LocalDataset
from labelfold.pipeline.config.study import Study
from labelfold.selection.own_parts import check_own_parts


def check_inputs(study: Study) -> None:
    """Raise ``ConfigError`` unless each dataset can be split, and each import read, as asked."""
    for name in study.datasets:
        local, scheme = study.config.datasets.get(name), study.entry.splits.of(name)
        try:
            if scheme.kind in ("predefined", "column"):
                check_own_parts(name, scheme.kind, scheme.folds, *_own_parts(name, local))
            if local and local.tag_list:
                from labelfold.data.tag_list import read_tag_list

                read_tag_list(Path(local.tag_list))
        except DataError as error:
            raise ConfigError(f"In studies.{study.name}: {error}") from error
    for name, method in study.methods.items():
        if method.scores:
            _check_import(study, name)


def _own_parts(name: str, local: LocalDataset | None) -> tuple[bool, int]:
    """Whether a dataset has a test part, and its number of folds. It is read only if need be."""
    if local is None:
        return name in CATALOG and "test" in CATALOG[name].options, 0
    if not local.folds and (local.test or format_suffix(expand(local.path)[0]) != ".mat"):
        return bool(local.test), 0
    from labelfold.data.read import read_dataset

    data = read_dataset(local.path, **local.given())
    return data.test_rows is not None, 0 if data.folds is None else int(data.folds.max()) + 1


def _check_import(study: Study, name: str) -> None:
    method, place = study.methods[name], f"methods.{name.partition('.')[0]}"
    if method.params.keys() - {"threshold"} or isinstance(method.params.get("threshold"), str):
        raise ConfigError(
            f"{place} reads scores from another program, so the study {study.name} can set only "
            "its threshold, to a number."
        )
    if study.tuned_threshold and not method.held_out_scores:
        raise ConfigError(
            f"The study {study.name} tunes every method's threshold on held-out scores, and "
            f"{place} has none. Give it `held_out_scores`, or the study a number as `threshold`."
        )
    users: dict[str, tuple[str, dict[str, str]]] = {}
    for run in study.runs():
        for key, path in study.score_files(name, **run).items():
            if (first := users.setdefault(path, (key, run))) != (key, run):
                ours, theirs = study.placeholders(**run), study.placeholders(**first[1])
                differing = [f"{{{each}}}" for each in ours if ours[each] != theirs[each]]
                advice = f"Put {differing[0]} in it." if differing else "Name another."
                raise ConfigError(f"{place}.{key} names the file {path} twice. {advice}")
