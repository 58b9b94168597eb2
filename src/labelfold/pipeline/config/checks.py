"""Checking a config against the schema, and the ids in it against each other."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from pydantic import ValidationError

from labelfold.data.catalog.entries import BUILTIN, CATALOG
from labelfold.errors import ConfigError, suggest
from labelfold.pipeline.config.schema import DOTTED_PATH, ID, RESOURCE, Config
from labelfold.pipeline.config.study import REFERENCES, Study
from labelfold.pipeline.store.layout import LAYOUTS

_NUMBER = re.compile(r"[-+]?(0|[1-9]\d*)(\.\d*)?([eE][-+]?\d+)?")
_WORDS = {"true": True, "false": False, "null": None}
# Values under these top-level keys, or these keys of a method or study, are text as they stand.
_TEXT_KEYS = {"datasets", "mirror", "title", "latex_title", "description", "credit", "depends"}
_PLACEHOLDERS = ("dataset", "split", "setting", "study")
_PATTERNS = {
    ID: "an id, which is a letter followed by letters, digits, _ or -",
    RESOURCE: "the name of a resource, such as gpu or slurm_partition",
    DOTTED_PATH: "a dotted path such as my_module.MyClass",
}


def checked_config(raw: Mapping[str, Any]) -> Config:
    """The config as records. Raises ``ConfigError`` on the first mistake."""
    given = _normalise(json.loads(json.dumps(raw, default=str)))
    for key in ("run", "leave_out"):
        if isinstance(given.get(key), str):
            given[key] = [given[key]]
    try:
        config = Config.model_validate(given)
    except ValidationError as error:
        raise ConfigError(_describe(error.errors()[0], given)) from error
    _check_ids(config)
    _check_contradictions(config)
    return config


def _normalise(value: Any, path: tuple[str, ...] = ()) -> Any:
    """Read numbers that Snakemake leaves as text, such as 1e-3, and drop keys set to null."""
    # A study's ``params`` lists methods, whose parameters stand one level down.
    in_params = "params" in path and not (path[0] == "studies" and path[2:] == ("params",))
    if isinstance(value, list):
        return [_normalise(item, path) for item in value]
    if isinstance(value, dict):
        items = {key: _normalise(item, (*path, key)) for key, item in value.items()}
        # A parameter may be None; anywhere else null takes back what an earlier file set.
        return {key: item for key, item in items.items() if item is not None or in_params}
    is_text = not in_params and _TEXT_KEYS.intersection(path) and path[2:] != ("embed",)
    if is_text or not isinstance(value, str):
        return value
    if _NUMBER.fullmatch(value):
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    return _WORDS.get(value, value)


def _describe(error: Any, given: Any) -> str:
    value, details, place = error["input"], error.get("ctx", {}), ""
    # Pydantic's location goes on with the missing key, or with the member of a union.
    for key in error["loc"][: -2 if error["loc"][-1:] == ("[key]",) else None]:
        if isinstance(key, int) or (isinstance(given, dict) and key in given):
            given, place = given[key], f"{place}.{key}"
    place = place[1:] or "the top level"
    match error["type"]:
        case "key":
            return f"Unknown key {details['key']!r} in {place}. {details['advice']}"
        case "literal_error":
            advice = suggest(str(value), re.findall("'(.+?)'", details["expected"]))
            return f"Unknown value {value!r} for {place}. {advice}"
        case "string_pattern_mismatch":
            return f"{value!r} in {place} is not {_PATTERNS[details['pattern']]}."
        case "missing":
            return f"In {place}: the key {error['loc'][-1]!r} is required."
        case "model_type" | "dict_type":
            return f"In {place}: {value!r} should be a mapping of keys to values."
    problem = re.sub(r"^(Input|List|Value)(?= should)", lambda _: repr(value), error["msg"])
    return f"In {place}: {details.get('error', problem.partition(' after validation')[0])}."


def _check_ids(config: Config) -> None:
    datasets = {*CATALOG, *BUILTIN, *config.datasets}
    _require("study", config.run, config.studies, "run")
    _require("budget", [config.budget], config.budgets, "budget")
    _require("dataset", config.leave_out, datasets, "leave_out")
    if taken := sorted(config.methods.keys() & REFERENCES.keys()):
        raise ConfigError(f"The method id {taken[0]!r} is reserved. Choose another.")
    if taken := sorted(
        config.studies.keys() & {"all", "unknown_study", "table_or_figure", *LAYOUTS}
    ):
        raise ConfigError(f"The study id {taken[0]!r} is the name of a rule. Choose another.")
    for name, method in config.methods.items():
        _require("dataset", method.per_dataset, datasets, f"methods.{name}.per_dataset")
        for key in ("scores", "held_out_scores"):
            _check_pattern(getattr(method, key) or "", f"methods.{name}.{key}")
    for name, study in config.studies.items():
        place = f"studies.{name}"
        _require("dataset", study.datasets, datasets, f"{place}.datasets")
        _require("dataset", study.preprocess_dataset, datasets, place)
        _require("dataset", study.splits.per_dataset, datasets, f"{place}.splits.per_dataset")
        if isinstance(study.tests.rope, dict):
            _require("metric", study.tests.rope, study.metrics, f"{place}.tests.rope")
        _require("method", study.methods, config.methods, f"{place}.methods")
        _require("method", study.params, config.methods, f"{place}.params")
        if study.tests.control:
            _require("method", [study.tests.control], config.methods, f"{place}.tests.control")


def _check_pattern(pattern: str, place: str) -> None:
    _require("placeholder", re.findall(r"{(.*?)}", pattern), _PLACEHOLDERS, place)
    if set("{}") & set(re.sub(r"{\w+}", "", pattern)):
        raise ConfigError(f"In {place}: {pattern!r} has a brace without a partner.")


def _check_contradictions(config: Config) -> None:
    for name, method in config.methods.items():
        for dataset, variant in method.per_dataset.items():
            for key in sorted(variant.params.keys() & variant.grid.keys()):
                place = f"methods.{name}.per_dataset.{dataset}"
                raise ConfigError(f"{place} has {key} in both params and grid. Choose one.")
        for key in sorted(method.params.keys() & {*method.grid, method.hidden_count}):
            rival = "grid" if key in method.grid else "hidden_count"
            cleared = f"{{{key}: null}}" if key in method.grid else "null"
            raise ConfigError(
                f"methods.{name}.params sets {key}, but {rival} does too. "
                f"To fix the value, add `{rival}: {cleared}`."
            )
    for study in (Study(name, config) for name in config.studies):
        place = f"studies.{study.name}"
        if all(each.is_latent for each in study.metrics) and not study.hides_labels:
            raise ConfigError(
                f"The metrics of {place} need hidden labels. Add a share below 1 to "
                "labels.known_shares."
            )
        swept = [
            axis.parameter for panel in study.entry.sweep for axis in (panel, panel.by) if axis
        ]
        if study.entry.threshold is not None and "threshold" in swept:
            raise ConfigError(f"{place} both fixes the threshold and sweeps it. Choose one.")
        if (metric := study.tuning_metric) and metric.is_latent:
            raise ConfigError(
                f"{place}.tuning.metric cannot be {metric.name}: tuning never sees hidden labels."
            )


def _require(kind: str, names: Iterable[str], valid: Collection[str], place: str) -> None:
    for name in names:
        if name not in valid:
            raise ConfigError(f"Unknown {kind} {name!r} in {place}. {suggest(name, valid)}")
