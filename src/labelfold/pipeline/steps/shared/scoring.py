"""Applying the metrics that a job's settings name."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from labelfold.pipeline.config.estimators import resolve
from labelfold.pipeline.job import Settings
from labelfold.pipeline.store.split import Split
from labelfold.typing import Labels


def metric_arguments(
    Y: Labels, split: Split, output: Mapping[str, np.ndarray]
) -> dict[str, tuple[np.ndarray, ...]]:
    """The arguments for each kind of metric that a method's output allows."""
    known = Y[np.ix_(split.test, split.known)]
    arguments: dict[str, tuple[np.ndarray, ...]] = {
        kind: (known, output[kind]) for kind in ("scores", "predictions") if kind in output
    }
    if "latent" in output and len(split.hidden):
        arguments["latent"] = Y[np.ix_(split.test, split.hidden)], output["latent"]
        training = Y[np.ix_(split.train, split.hidden)], output["latent_train"]
        arguments["latent_with_training"] = (*arguments["latent"], *training)
    return arguments


def measure(
    metrics: list[Settings], arguments: Mapping[str, tuple[np.ndarray, ...]]
) -> Iterator[dict[str, Any]]:
    """The name and value of each metric that applies."""
    for metric in metrics:
        if metric["takes"] in arguments:
            value = resolve(metric["function"])(*arguments[metric["takes"]], **metric["options"])
            yield {"metric": metric["name"], "value": float(value)}
