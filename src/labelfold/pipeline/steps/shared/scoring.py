"""Applying the metrics that a job's settings name."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from labelfold.data.dataset import Dataset
from labelfold.metrics.metric import Metric
from labelfold.pipeline.store.records import Record
from labelfold.pipeline.store.split import Split
from labelfold.typing import Integers, Labels

_OF_TEST_ROWS = {"Y", "scores", "predictions", "probabilities", "hidden", "latent"}


def metric_arguments(
    Y: Labels, split: Split, output: Mapping[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """A method's output beside the true labels, under the names that metrics ask for."""
    train, test = Y[split.train], Y[split.test]
    arrays = {**output, "Y": test[:, split.known], "Y_train": train[:, split.known]}
    if len(split.hidden):
        arrays |= {"hidden": test[:, split.hidden], "hidden_train": train[:, split.hidden]}
    return arrays


def output_names(dataset: Dataset, rows: Integers, label_names: list[str]) -> dict[str, np.ndarray]:
    """The arrays that name the rows and columns of a method's output."""
    ids = [dataset.row_ids[row] if dataset.row_ids else row for row in rows]
    return {"row_ids": np.array(ids, str), "label_names": np.array(label_names, str)}


def jackknife(
    metrics: list[Metric], arrays: Mapping[str, np.ndarray], parts: Integers
) -> dict[str, list[float]]:
    """Each metric that applies, measured once without each part of the test rows."""
    values: dict[str, list[float]] = {}
    for part in np.unique(parts) if parts.any() else ():
        rest = {name: arrays[name][parts != part] for name in _OF_TEST_ROWS & arrays.keys()}
        for record in measure(metrics, {**arrays, **rest}):
            values.setdefault(record["metric"], []).append(record["value"])
    return values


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
