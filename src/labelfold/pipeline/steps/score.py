"""Measure one method on all splits of one dataset, from its stored predictions."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from labelfold.data.dataset import Dataset
from labelfold.metrics.bipartition.counts import Counts
from labelfold.metrics.latent.matching import match_labels, pairwise_f1
from labelfold.metrics.ranking.auc import row_auc
from labelfold.pipeline.cache.receipts import facts_of
from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import Scoring
from labelfold.pipeline.steps.shared.scoring import jackknife, measure, metric_arguments, omissions
from labelfold.pipeline.store.arrays import read_arrays
from labelfold.pipeline.store.dataset import read_stored_dataset
from labelfold.pipeline.store.layout import LAYOUTS
from labelfold.pipeline.store.records import Record, write_records
from labelfold.pipeline.store.split import Split
from labelfold.selection.labels import imbalance_ratios


def run(job: Job[Scoring]) -> None:
    """Write the metrics, what they left out, each label's scores, discoveries and provenance."""
    settings = job.settings
    dataset = read_stored_dataset(job.input("dataset", "dataset.npz"))
    tables: dict[str, list[Record]] = {Path(name).stem: [] for name in LAYOUTS["score"].outputs}
    runs = zip(settings.splits, job.needs["split"], job.needs["fit"], strict=True)
    for index, (name, split_job, fit_job) in enumerate(runs):
        split, facts = Split.read(split_job.folder / "split.npz"), facts_of(fit_job)
        hidden = [dataset.label_names[label] for label in split.hidden]
        sizes = {"train_rows": len(split.train), "test_rows": len(split.test)}
        about = {**facts, **sizes, "hidden_labels": hidden}
        found: dict[str, Iterable[Record]] = {"runs": [about]}
        if not facts.get("failure"):
            output = read_arrays(fit_job.folder / "predictions.npz")
            arrays = metric_arguments(dataset.Y, split, output)
            if split.test_parts is not None:
                about["jackknife"] = json.dumps(
                    jackknife(settings.metrics, arrays, split.test_parts)
                )
            found |= {
                "metrics": measure(settings.metrics, arrays),
                "omissions": omissions(settings.metrics, arrays),
                "labels": _labels(dataset, split, arrays),
                # Discovered labels differ between splits and cannot be averaged.
                "discoveries": _discoveries(dataset, split, output) if index == 0 else [],
            }
        for table, records in found.items():
            tables[table] += [{**settings.ids, "split": name, **record} for record in records]
    for table, records in tables.items():
        write_records(job.folder / f"{table}.parquet", records)


def _labels(dataset: Dataset, split: Split, arrays: dict[str, np.ndarray]) -> Iterator[Record]:
    known, counts = dataset.Y[:, split.known], Counts.of(arrays["Y"], arrays["predictions"], axis=0)
    columns = {
        "imbalance_ratio": imbalance_ratios(known),
        "positives": known.sum(axis=0),
        "support": counts.true,
        "precision": counts.precision(),
        "recall": counts.recall(),
        "f1": counts.f1(),
        "auc": row_auc(arrays["Y"].T == 1, np.ascontiguousarray(arrays["scores"].T)),
    }
    for index, label in enumerate(split.known):
        yield {"label": dataset.label_names[label]} | {k: v[index] for k, v in columns.items()}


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
            "name": str(output["latent_names"][latent]) if "latent_names" in output else None,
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
    """Each discovered label's closest hidden label, and its partner in the one-to-one matching.

    Both are chosen on the training rows, and their F1 is that on the test rows.
    """
    if not len(split.hidden):
        return {}
    hidden = dataset.Y[:, split.hidden]
    on_train = pairwise_f1(hidden[split.train], output["latent_train"])
    on_test = pairwise_f1(hidden[split.test], output["latent"])
    matches = {
        latent: {
            "hidden_label": dataset.label_names[split.hidden[best]],
            "f1": on_test[best, latent],
        }
        for latent, best in enumerate(on_train.argmax(axis=0))
        if on_train[best, latent] > 0
    }
    pairs = match_labels(hidden[split.train], output["latent_train"])
    for partner, latent in zip(*pairs, strict=True):
        name = dataset.label_names[split.hidden[partner]]
        matches[latent] |= {"partner": name, "partner_f1": on_test[partner, latent]}
    return matches


def _images(dataset: Dataset, split: Split, members: np.ndarray) -> list[list[list[float]]]:
    """The ink that each discovered label adds to a picture. Its rows' plain mean is a blur."""
    if dataset.image_shape is None:
        return [[] for _ in members.T]
    known = dataset.Y[np.ix_(split.train, split.known)]
    labels = np.column_stack([members, known, np.ones(len(known))])
    ink = np.linalg.pinv(labels)[: members.shape[1]] @ dataset.X[split.train]
    return np.maximum(ink, 0).reshape(-1, *dataset.image_shape).tolist()
