"""Importing the classes that a config names, to catch mistakes before any job starts."""

import inspect
import pkgutil
import sys
from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any

from labelfold.errors import ConfigError, suggest
from labelfold.pipeline.config.estimators import build, entries_in, with_params
from labelfold.pipeline.config.study import Study
from labelfold.selection.predictions import SCORING_METHODS


def check_classes(study: Study) -> None:
    """Raise ``ConfigError`` unless every estimator of the study can be constructed and used."""
    for key in ("preprocess", "preprocess_dataset", "ceiling"):
        _check_entries(getattr(study.entry, key), f"studies.{study.name}.{key}")
    for name, method in study.methods.items():
        place = f"methods.{name.partition('.')[0]} (in the study {study.name})"
        _check_entries([method.params, method.grid, method.preprocess], place)
        varied = {key: values[0] for key, values in method.grid.items()}
        if method.hidden_count:
            varied[method.hidden_count] = 1
        estimator = _construct(with_params(method, varied), place)
        if any(hasattr(step, "predict_scores") for _, step, *_ in getattr(estimator, "steps", [])):
            raise ConfigError(
                f"A pipeline hides the scores and discovered labels of the method in {place}. Name "
                "the method as the class, and the transformers under `preprocess`."
            )
        if not hasattr(estimator, "fit") or not any(hasattr(estimator, m) for m in SCORING_METHODS):
            raise ConfigError(
                f"{method.class_} in {place} needs fit, and one of {', '.join(SCORING_METHODS)}."
            )


def _check_entries(value: Any, place: str) -> None:
    # Innermost first, so that the message names the entry at fault.
    for entry in reversed(list(entries_in(value))):
        _check_names("key", entry, ["class", "params"], f"{entry['class']} in {place}")
        _construct(entry, place)


def _construct(entry: Mapping[str, Any], place: str) -> Any:
    source = f"{entry['class']} in {place}"
    parameters = inspect.signature(_import_class(str(entry["class"]), place)).parameters
    params = entry.get("params", {})
    plain = {name: value for name, value in params.items() if "__" not in name}
    if not any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        _check_names("parameter", plain, parameters, source)
    try:
        estimator = build({"class": entry["class"], "params": plain}, seed=0)
        # labelfold's methods can check their values without data.
        getattr(estimator, "_check_all_params", lambda: None)()
        reachable = estimator.get_params() if plain != params else {}
    except Exception as error:
        raise ConfigError(f"Cannot construct {source}: {error}") from error
    _check_names("parameter", params.keys() - plain.keys(), reachable, source)
    return estimator


def _import_class(dotted_path: str, place: str) -> Any:
    module_name, _, name = dotted_path.rpartition(".")
    try:
        module = import_module(module_name)
    except Exception as error:
        advice = ""
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(
            f"{error.name}."
        ):
            parent, _, child = str(error.name).rpartition(".")
            folders = getattr(sys.modules[parent], "__path__", []) if parent else None
            advice = suggest(child, [found.name for found in pkgutil.iter_modules(folders)])
        raise ConfigError(f"Cannot import {dotted_path} in {place}: {error!r}. {advice}") from error
    if not callable(getattr(module, name, None)):
        classes = [each for each in dir(module) if each[:1].isupper()]
        raise ConfigError(
            f"Unknown class {dotted_path!r} in {place}: {getattr(module, '__file__', module_name)} "
            f"has no {name}. {suggest(name, classes)}"
        )
    return getattr(module, name)


def _check_names(kind: str, names: Iterable[str], valid: Iterable[str], source: str) -> None:
    choices = set(valid)
    for name in sorted(set(names) - choices):
        raise ConfigError(f"Unknown {kind} {name!r} of {source}. {suggest(name, choices)}")
