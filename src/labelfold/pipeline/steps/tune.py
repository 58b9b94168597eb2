"""Choose a method's hyper-parameters by cross-validation on the training rows of a split."""

import json
import logging
import time
from collections.abc import Iterator
from pkgutil import resolve_name
from typing import Any

import numpy as np

from labelfold.pipeline.config.estimators import build
from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import Search
from labelfold.pipeline.steps.shared.training import Training
from labelfold.pipeline.store.records import write_records
from labelfold.pipeline.store.versions import write_json
from labelfold.selection.search import Fold, cross_validate, list_candidates
from labelfold.selection.seeds import derive_seed
from labelfold.selection.splits import split_rows

logger = logging.getLogger(__name__)


def run(job: Job[Search]) -> dict[str, Any]:
    """Write ``search.parquet`` and ``best.json``."""
    settings, training = job.settings, Training.of(job)
    seed, most = settings.seed, settings.tuning.candidates
    candidates = list_candidates(settings.method.grid, most, derive_seed(seed, "candidates"))
    # Importing the method is no part of its time.
    resolve_name(settings.method.class_)
    started = time.perf_counter()
    values, best = cross_validate(
        lambda params: build(training.entry(params), seed),
        build(candidates, seed),
        _folds(training, settings.tuning.folds),
        settings.metric,
    )
    seconds = time.perf_counter() - started
    logger.info("Best of %d candidates: %s", len(candidates), candidates[best])
    records = (
        {"candidate": index, "params": json.dumps(candidates[index]), "fold": fold, "value": value}
        for (index, fold), value in np.ndenumerate(values)
    )
    write_records(job.folder / "search.parquet", records)
    write_json(job.folder / "best.json", {"params": candidates[best]})
    return {"seconds": seconds}


def _folds(training: Training, n_folds: int) -> Iterator[Fold]:
    rows, Y = training.train, training.Y
    for kept, held in split_rows(Y, n_folds, derive_seed(training.settings.seed, "folds")):
        features, _ = training.features(rows[kept], rows[held], Y[kept])
        yield Fold(features.train, Y[kept], features.test, Y[held])
