"""Importing the classes that a config names, to catch mistakes before any job starts."""

import inspect
import pkgutil
import sys
from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any

from labelfold.errors import ConfigError, suggest
from labelfold.metrics.metric import ARGUMENTS
from labelfold.pipeline.config.estimators import build, entries_in, with_params
from labelfold.pipeline.config.schema import OwnMetric, Recipe
from labelfold.pipeline.config.study import Study
from labelfold.pipeline.config.study_checks import check_inputs
from labelfold.selection.predictions import SCORING_METHODS
from labelfold.selection.wrappers import last_step


def check_classes(study: Study) -> None:
    """Raise ``ConfigError`` unless the study's inputs, estimators and metrics can be used."""
    for key in ("preprocess", "preprocess_dataset", "ceiling"):
        _check_entries(getattr(study.entry, key), f"studies.{study.name}.{key}")
    for name in {*study.entry.metrics, *([study.tuning.metric] if study.tuning else [])}:
        if name in study.config.metrics:
            _check_metric(study.config.metrics[name], f"metrics.{name}")
    check_inputs(study)
    for name, method in study.methods.items():
        if method.scores or method.conda:
            # There is no class, or its packages are those of another environment.
            continue
        place = f"methods.{name.partition('.')[0]} (in the study {study.name})"
        alike = [each for each in study.datasets if each not in method.per_dataset]
        for dataset in (*alike[:1], *method.per_dataset):
            where = f"{place} on {dataset}" if dataset in method.per_dataset else place
            _check_method(study, study.recipe(name, dataset), where)


def _check_method(study: Study, method: Recipe, place: str) -> None:
    _check_entries([method.params, method.grid, method.preprocess], place)
    varied = {key: values[0] for key, values in method.grid.items()}
    if method.hidden_count:
        varied[method.hidden_count] = 1
    estimator = _construct(with_params(method, varied), place)
    scores = any(hasattr(last_step(estimator), name) for name in SCORING_METHODS)
    if not hasattr(estimator, "fit") or not scores:
        raise ConfigError(
            f"{method.class_} in {place} needs fit, and one of {', '.join(SCORING_METHODS)}."
        )
    metric = study.tuning_metric
    on_probabilities = method.grid and metric and metric.takes == "probabilities"
    if metric and on_probabilities and not hasattr(estimator, "predict_proba"):
        raise ConfigError(
            f"{method.class_} in {place} has no predict_proba, so it cannot be tuned on "
            f"{metric.name}. Choose another tuning metric, or take its grid back."
        )


def _check_metric(metric: OwnMetric, place: str) -> None:
    function = _import_callable(metric.function, place, "function")
    arguments = ARGUMENTS[metric.takes]
    try:
        inspect.signature(function).bind(*arguments, **metric.params)
    except TypeError as error:
        call = ", ".join([*arguments, *(f"{name}=..." for name in metric.params)])
        raise ConfigError(
            f"{place} cannot be called as {metric.function}({call}): {error}."
        ) from error


def _check_entries(value: Any, place: str) -> None:
    # Innermost first, so that the message names the entry at fault.
    for entry in reversed(list(entries_in(value))):
        _check_names("key", entry, ["class", "params"], f"{entry['class']} in {place}")
        _construct(entry, place)


def _construct(entry: Mapping[str, Any], place: str) -> Any:
    source = f"{entry['class']} in {place}"
    parameters = inspect.signature(_import_callable(str(entry["class"]), place)).parameters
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


def _import_callable(dotted_path: str, place: str, kind: str = "class") -> Any:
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
        is_named_so = str.isupper if kind == "class" else str.islower
        names = [each for each in dir(module) if is_named_so(each[:1])]
        file = getattr(module, "__file__", module_name)
        raise ConfigError(
            f"Unknown {kind} {dotted_path!r} in {place}: {file} has no {name}. "
            f"{suggest(name, names)}"
        )
    return getattr(module, name)


def _check_names(kind: str, names: Iterable[str], valid: Iterable[str], source: str) -> None:
    choices = set(valid)
    for name in sorted(set(names) - choices):
        raise ConfigError(f"Unknown {kind} {name!r} of {source}. {suggest(name, choices)}")
