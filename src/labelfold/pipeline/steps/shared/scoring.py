"""Applying the metrics that a job's settings name."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from labelfold.metrics.metric import Metric
from labelfold.pipeline.store.records import Record
from labelfold.pipeline.store.split import Split
from labelfold.typing import Labels


def metric_arguments(
    Y: Labels, split: Split, output: Mapping[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """A method's output beside the true labels, under the names that metrics ask for."""
    train, test = Y[split.train], Y[split.test]
    arrays = {**output, "Y": test[:, split.known], "Y_train": train[:, split.known]}
    if len(split.hidden):
        arrays |= {"hidden": test[:, split.hidden], "hidden_train": train[:, split.hidden]}
    return arrays


def measure(metrics: Iterable[Metric], arrays: Mapping[str, np.ndarray]) -> Iterator[Record]:
    """The name and value of each metric that applies."""
    for metric in metrics:
        if metric.applies_to(arrays):
            yield {"metric": metric.name, "value": metric.measure(arrays)}


def omissions(metrics: Iterable[Metric], arrays: Mapping[str, np.ndarray]) -> Iterator[Record]:
    """What each metric that applies leaves out."""
    for metric in metrics:
        if metric.applies_to(arrays) and (omitted := metric.left_out(arrays)):
            yield {"metric": metric.name, **omitted}
