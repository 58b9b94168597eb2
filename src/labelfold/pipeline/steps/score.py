"""Measure one method on all splits of one dataset, from its stored predictions."""

import json
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from labelfold.data.dataset import Dataset
from labelfold.metrics.bipartition.per_label import label_f1
from labelfold.metrics.latent.matching import pairwise_f1
from labelfold.pipeline.cache.receipts import facts_of
from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import Scoring
from labelfold.pipeline.steps.shared.scoring import measure, metric_arguments, omissions
from labelfold.pipeline.store.arrays import read_arrays
from labelfold.pipeline.store.dataset import read_stored_dataset
from labelfold.pipeline.store.records import Record, write_records
from labelfold.pipeline.store.split import Split
from labelfold.selection.labels import imbalance_ratios


def run(job: Job[Scoring]) -> None:
    """Write the metrics, what they left out, F1 per label, discovered labels and provenance."""
    settings = job.settings
    dataset = read_stored_dataset(job.input("dataset", "dataset.npz"))
    tables: dict[str, list[Record]] = defaultdict(list)
    runs = zip(settings.splits, job.needs["split"], job.needs["fit"], strict=True)
    for index, (name, split_job, fit_job) in enumerate(runs):
        split = Split.read(split_job.folder / "split.npz")
        output = read_arrays(fit_job.folder / "predictions.npz")
        arguments = metric_arguments(dataset.Y, split, output)
        found = {
            "metrics": measure(settings.metrics, arguments),
            "omissions": omissions(settings.metrics, arguments),
            "labels": _labels(dataset, split, label_f1(arguments["Y"], output["predictions"])),
            # Discovered labels differ between splits and cannot be averaged.
            "discoveries": _discoveries(dataset, split, output) if index == 0 else [],
            "runs": [facts_of(fit_job)],
        }
        for table, records in found.items():
            tables[table] += [{**settings.ids, "split": name, **record} for record in records]
    for table, records in tables.items():
        write_records(job.folder / f"{table}.parquet", records)


def _labels(dataset: Dataset, split: Split, f1: np.ndarray) -> Iterator[Record]:
    ratios = imbalance_ratios(dataset.Y[:, split.known])
    for label, ratio, value in zip(split.known, ratios, f1, strict=True):
        yield {"label": dataset.label_names[label], "imbalance_ratio": ratio, "f1": value}


def _discoveries(dataset: Dataset, split: Split, output: dict[str, np.ndarray]) -> Iterator[Record]:
    if "latent" not in output:
        return
    members = output["latent_train"]
    matches = _best_matches(dataset, split, output)
    top_features = json.loads(output["top_features"].item()) if "top_features" in output else None
    confidences = output.get("latent_confidence")
    for latent, image in enumerate(_images(dataset, split, members)):
        top = top_features[latent] if top_features else []
        yield {
            "latent": latent,
            "size": members[:, latent].sum(),
            "confidence": None if confidences is None else confidences[latent],
            "features": [name for name, _ in top],
            "weights": [weight for _, weight in top],
            "image": image,
            **matches.get(latent, {}),
        }


def _best_matches(
    dataset: Dataset, split: Split, output: dict[str, np.ndarray]
) -> dict[int, Record]:
    """Each discovered label's closest hidden label in training, and their F1 on the test rows."""
    if not len(split.hidden):
        return {}
    hidden = dataset.Y[:, split.hidden]
    on_train = pairwise_f1(hidden[split.train], output["latent_train"])
    on_test = pairwise_f1(hidden[split.test], output["latent"])
    return {
        latent: {
            "hidden_label": dataset.label_names[split.hidden[best]],
            "f1": on_test[best, latent],
        }
        for latent, best in enumerate(on_train.argmax(axis=0))
        if on_train[best, latent] > 0
    }


def _images(dataset: Dataset, split: Split, members: np.ndarray) -> list[list[list[float]]]:
    """The ink that each discovered label adds to a picture. Its rows' plain mean is a blur."""
    if dataset.image_shape is None:
        return [[] for _ in members.T]
    known = dataset.Y[np.ix_(split.train, split.known)]
    labels = np.column_stack([members, known, np.ones(len(known))])
    ink = np.linalg.pinv(labels)[: members.shape[1]] @ dataset.X[split.train]
    return np.maximum(ink, 0).reshape(-1, *dataset.image_shape).tolist()
