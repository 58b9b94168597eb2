"""Score the references of discovery: trivial baselines, and a model shown the hidden labels."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from labelfold.data.dataset import Dataset
from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import References
from labelfold.pipeline.steps.shared.scoring import measure, metric_arguments
from labelfold.pipeline.steps.shared.training import Training
from labelfold.pipeline.store.dataset import read_stored_dataset
from labelfold.pipeline.store.records import write_records
from labelfold.pipeline.store.split import Split
from labelfold.selection.baselines import random_labels
from labelfold.selection.fitting import fitted
from labelfold.selection.predictions import predict
from labelfold.typing import Booleans


def run(job: Job[References]) -> None:
    """Write ``metrics.parquet``."""
    settings = job.settings
    dataset = read_stored_dataset(job.input("dataset", "dataset.npz"))
    records = []
    for name, seed, need in zip(settings.splits, settings.seeds, job.needs["split"], strict=True):
        split = Split.read(need.folder / "split.npz")
        for method, train, test in _references(dataset, split, job, seed):
            arguments = metric_arguments(dataset.Y, split, {"latent": test, "latent_train": train})
            run_ids = {**settings.ids, "method": method, "split": name}
            records += [{**run_ids, **value} for value in measure(settings.metrics, arguments)]
    write_records(job.folder / "metrics.parquet", records)


def _references(
    dataset: Dataset, split: Split, job: Job[References], seed: int
) -> Iterator[tuple[str, Booleans, Booleans]]:
    """Each reference's id, and its labels for the training and the test rows."""
    n_hidden = len(split.hidden)
    counts = {"random_1": 1, "random_2": 2, "random_3": 3, "all_positive": n_hidden}
    for method, per_row in counts.items():
        labels = random_labels(len(dataset.Y), n_hidden, per_row, seed)
        yield method, labels[split.train], labels[split.test]
    if ceiling := job.settings.ceiling:
        training = Training.on(replace(ceiling, seed=seed), dataset, split, job.needs["embed"])
        features, _ = training.features(split.train, split.test, training.Y)
        # The one place where hidden labels are fitted: that is what makes this a ceiling.
        hidden = dataset.Y[np.ix_(split.train, split.hidden)]
        names = [dataset.label_names[label] for label in split.hidden]
        model = fitted(
            training.model({}), features.train, hidden, training.groups(split.train), names
        )
        on_train, on_test = (predict(model, X, hidden) for X in (features.train, features.test))
        yield "ceiling", on_train.predictions, on_test.predictions
