"""Estimators from their config entries: ``{class: dotted.path, params: {...}}``, nested freely."""

import inspect
from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import Any


def as_entry(value: Any) -> Any:
    """The entry that a record of an estimator stands for. Other values stay as they are."""
    is_estimator = getattr(value, "class_", "")
    return {"class": value.class_, "params": value.params} if is_estimator else value


def is_entry(value: object) -> bool:
    """Whether a config value describes an object to construct."""
    return isinstance(value, Mapping) and "class" in value


def entries_in(value: Any) -> Iterator[Mapping[str, Any]]:
    """Every entry in a config value or a record, at any depth."""
    if is_entry(entry := as_entry(value)):
        yield entry
    value = getattr(value, "__dict__", value)
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            if not isinstance(item, str | float | int | None):
                yield from entries_in(item)


def build(value: Any, seed: int, embedder: Any = None) -> Any:
    """Construct the entries in a config value.

    A ``random_state`` left unset gets ``seed``, and an ``embedder`` left unset the one given.
    """
    value = as_entry(value)
    if isinstance(value, list):
        items = [build(item, seed, embedder) for item in value]
        # scikit-learn wants the (name, estimator) steps of a pipeline as tuples.
        return tuple(items) if len(value) > 1 and _is_named_step(value) else items
    if not isinstance(value, Mapping):
        return value
    if not is_entry(value):
        # JSON has made text of the whole-number keys of a mapping such as class_weight.
        return {
            int(name) if name.removeprefix("-").isdecimal() else name: build(item, seed, embedder)
            for name, item in value.items()
        }
    constructor = resolve_name(value["class"])
    params = build(value.get("params", {}), seed, embedder)
    for name, parameter in inspect.signature(constructor).parameters.items():
        if name == "random_state":
            params.setdefault(name, seed)
        elif name == "embedder" and embedder is not None:
            params.setdefault(name, build(embedder, seed))
        elif isinstance(parameter.default, tuple) and isinstance(params.get(name), list):
            params[name] = tuple(params[name])
    nested = {name: params.pop(name) for name in sorted(params) if "__" in name}
    estimator = constructor(**params)
    return estimator.set_params(**nested) if nested else estimator


def with_params(estimator: Any, params: Mapping[str, Any]) -> dict[str, Any]:
    """The entry of an estimator's record, with some parameters replaced."""
    return {"class": estimator.class_, "params": {**estimator.params, **params}}


def _is_named_step(items: list[Any]) -> bool:
    return isinstance(items[0], str) and is_entry(items[1])
