"""Checking a config against the schema, and the ids in it against each other."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import ValidationError, best_match

from labelfold.data.catalog.entries import BUILTIN, CATALOG
from labelfold.errors import ConfigError, suggest
from labelfold.metrics.registry import METRICS
from labelfold.pipeline.config.study import REFERENCES, Study
from labelfold.pipeline.job import Settings
from labelfold.pipeline.locations import SCHEMA
from labelfold.pipeline.store.layout import LAYOUTS

_NUMBER = re.compile(r"[-+]?(0|[1-9]\d*)(\.\d*)?([eE][-+]?\d+)?")
_WORDS = {"true": True, "false": False, "null": None}
# Values under these top-level keys, or these keys of a method or study, are text as they stand.
_TEXT_KEYS = {"datasets", "mirror", "title", "description", "credit"}


def checked_config(raw: Mapping[str, Any]) -> Settings:
    """A normalised copy of the config. Raises ``ConfigError`` on the first mistake."""
    config = _normalise(json.loads(json.dumps(raw, default=str)))
    for key in ("run", "leave_out"):
        if isinstance(config.get(key), str):
            config[key] = [config[key]]
    _drop_null_entries(config)
    schema = yaml.safe_load(SCHEMA.read_bytes())
    if error := best_match(Draft202012Validator(schema).iter_errors(config)):
        raise ConfigError(_describe(error))
    _check_ids(config)
    _check_contradictions(config)
    return config


def _normalise(value: Any, in_params: bool = False) -> Any:
    """Read numbers that Snakemake leaves as text, such as 1e-3, and drop keys set to null."""
    if isinstance(value, list):
        return [_normalise(item, in_params) for item in value]
    if isinstance(value, dict):
        items = {
            key: item
            if key in _TEXT_KEYS and not in_params
            else _normalise(item, in_params or key == "params")
            for key, item in value.items()
        }
        # A parameter may be None; anywhere else null takes back what an earlier file set.
        return {key: item for key, item in items.items() if item is not None or in_params}
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    return _WORDS.get(value, value) if isinstance(value, str) else value


def _drop_null_entries(config: Settings) -> None:
    """The nulls that ``_normalise`` passes over, since they stand among text or parameters."""

    def mappings(section: object) -> list[Settings]:
        return (
            [v for v in section.values() if isinstance(v, dict)]
            if isinstance(section, dict)
            else []
        )

    sections = [config.get("datasets"), *mappings(config.get("datasets"))]
    sections += [study.get("params") for study in mappings(config.get("studies"))]
    for section in sections:
        if isinstance(section, dict):
            for key in [key for key, value in section.items() if value is None]:
                del section[key]


def _describe(error: ValidationError) -> str:
    place = ".".join(map(str, error.absolute_path)) or "the top level"
    if error.validator == "additionalProperties":
        valid = error.schema["properties"]
        unknown = next(key for key in error.instance if key not in valid)
        return f"Unknown key {unknown!r} in {place}. {suggest(unknown, valid)}"
    if error.validator == "enum":
        advice = suggest(str(error.instance), error.validator_value)
        return f"Unknown value {error.instance!r} for {place}. {advice}"
    if error.validator == "pattern":
        return f"{error.instance!r} in {place} is not {error.schema['description']}."
    return f"In {place}: {error.message}."


def _check_ids(config: Settings) -> None:
    datasets = {*CATALOG, *BUILTIN, *config.get("datasets", {})}
    _require("study", config["run"], config["studies"], "run")
    _require("budget", [config["budget"]], config["budgets"], "budget")
    _require("dataset", config["leave_out"], datasets, "leave_out")
    if taken := sorted(config["methods"].keys() & REFERENCES.keys()):
        raise ConfigError(f"The method id {taken[0]!r} is reserved. Choose another.")
    if taken := sorted(config["studies"].keys() & {"all", "unknown_study", *LAYOUTS}):
        raise ConfigError(f"The study id {taken[0]!r} is the name of a rule. Choose another.")
    for name, study in config["studies"].items():
        place = f"studies.{name}"
        _require("dataset", study["datasets"], datasets, f"{place}.datasets")
        _require("dataset", study.get("preprocess_dataset", {}), datasets, place)
        _require("method", study["methods"], config["methods"], f"{place}.methods")
        _require("method", study.get("params", {}), config["methods"], f"{place}.params")
        _require("metric", study["metrics"], METRICS, f"{place}.metrics")
        if control := study.get("tests", {}).get("control"):
            _require("method", [control], config["methods"], f"{place}.tests.control")
        if metric := study.get("tuning", {}).get("metric"):
            _require("metric", [metric], METRICS, f"{place}.tuning.metric")
            if METRICS[metric].takes.startswith("latent"):
                raise ConfigError(
                    f"{place}.tuning.metric cannot be {metric}: tuning never sees hidden labels."
                )


def _check_contradictions(config: Settings) -> None:
    for name, method in config["methods"].items():
        for key in sorted(method.get("params", {})):
            if key in method.get("grid", {}):
                rival, cleared = "grid", f"{{{key}: null}}"
            elif key == method.get("hidden_count"):
                rival, cleared = "hidden_count", "null"
            else:
                continue
            raise ConfigError(
                f"methods.{name}.params sets {key}, but {rival} does too. "
                f"To fix the value, add `{rival}: {cleared}`."
            )
    for name in config["studies"]:
        study = Study(name, config)
        if min(study.protocols.values()) == 1 and all(
            METRICS[m].is_latent for m in study["metrics"]
        ):
            raise ConfigError(
                f"The metrics of studies.{name} need hidden labels. Add a share below 1 to "
                "labels.known_shares."
            )


def _require(kind: str, names: Iterable[str], valid: Collection[str], place: str) -> None:
    for name in names:
        if name not in valid:
            raise ConfigError(f"Unknown {kind} {name!r} in {place}. {suggest(name, valid)}")
