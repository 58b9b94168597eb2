"""Embed a dataset's texts once, for all its splits, methods and studies."""

import numpy as np

from labelfold.pipeline.config.estimators import build
from labelfold.pipeline.config.schema import Estimator
from labelfold.pipeline.job import Job
from labelfold.pipeline.store.arrays import write_arrays
from labelfold.pipeline.store.dataset import read_stored_dataset


def run(job: Job[Estimator]) -> None:
    """Write ``vectors.npz``. This also fills the cache in which methods' embedders look first."""
    dataset = read_stored_dataset(job.input("dataset", "dataset.npz"))
    if dataset.vectors is not None:
        vectors = dataset.vectors
    elif dataset.texts is None:
        # A study that embeds may mix texts with datasets of numbers.
        vectors = np.empty((len(dataset.Y), 0), np.float32)
    else:
        vectors = build(job.settings, seed=0).transform(dataset.texts)
    write_arrays(job.folder / "vectors.npz", {"vectors": vectors})
