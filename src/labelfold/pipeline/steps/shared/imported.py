"""Taking another program's scores as a method's output, on the terms that every method has."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score

from labelfold.data.dataset import Dataset
from labelfold.numerics.constant_labels import varying_labels, with_constant_labels
from labelfold.numerics.thresholds import tune_thresholds
from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import Import
from labelfold.pipeline.steps.shared.scoring import output_names
from labelfold.pipeline.store.dataset import read_stored_dataset
from labelfold.pipeline.store.score_files import read_scores
from labelfold.pipeline.store.split import Split
from labelfold.selection.held_out import gather_folds
from labelfold.selection.thresholded import label_thresholds
from labelfold.typing import Floats, Labels

# Scores in the wrong order have a mean AUC of about 0.5.
_CHANCE_AUC = 0.55


def imported_output(job: Job[Import]) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The arrays of ``predictions.npz``, and the facts about the run."""
    settings, rule = job.settings, job.settings.threshold
    dataset = read_stored_dataset(job.input("dataset", "dataset.npz"))
    split = Split.read(job.input("split", "split.npz"))
    names = [dataset.label_names[label] for label in split.known]
    given, has_rows = read_scores(Path(settings.scores), split.test, names, "test")

    Y = split.seen(dataset.Y)[1][: len(split.train)]
    varying, always = varying_labels(Y), Y.all(axis=0)
    scores = with_constant_labels(given[:, varying], varying, always)
    cuts = _tuned(settings, dataset, split, names) if isinstance(rule, str) else rule
    arrays = {"scores": scores, "predictions": scores > label_thresholds(cuts, Y)}
    if given.min() >= 0 and given.max() <= 1:
        arrays["probabilities"] = scores.clip(0, 1)
    caveats = _caveats(given, dataset.Y[np.ix_(split.test, split.known)], has_rows, rule)
    return arrays | output_names(dataset, split.test, names), {
        "params": json.dumps({"scores": settings.scores}),
        "threshold": rule if isinstance(rule, str) else f"{rule:g}",
        "caveat": " ".join(caveats) or None,
    }


def _tuned(settings: Import, dataset: Dataset, split: Split, names: list[str]) -> Floats:
    assert settings.held_out_scores is not None
    rule, (seen, Y) = str(settings.threshold), split.seen(dataset.Y)
    folds = split.threshold_folds(rule, Y, dataset.groups)
    held = [rows for _, rows in folds]
    path = Path(settings.held_out_scores)
    scores, _ = read_scores(path, seen[np.concatenate(held)], names, "held-out")
    by_fold = np.split(scores, np.cumsum([len(rows) for rows in held])[:-1])
    return tune_thresholds(rule, Y, gather_folds(Y, folds, by_fold))


def _caveats(scores: Floats, Y: Labels, has_rows: bool, rule: float | str) -> Iterator[str]:
    """Signs that a file is not what the config takes it for. They change no result."""
    if not has_rows and (varying := varying_labels(Y)).any():
        # Ranks, since scikit-learn refuses infinite scores.
        ranks = rankdata(scores[:, varying], axis=0)
        if roc_auc_score(Y[:, varying], ranks, average="weighted") < _CHANCE_AUC:
            yield "Its scores are about as good as chance: check their order, or add their rows."
    if rule == 0.5 and (np.median(scores) < -0.25 or np.median(scores) > 1):
        yield "Its scores are no probabilities, so the threshold of 0.5 may not suit them."
