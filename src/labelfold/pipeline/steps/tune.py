"""Choose a method's hyper-parameters by cross-validation on the training rows of a split."""

import json
import logging
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from labelfold.pipeline.config.estimators import build, resolve
from labelfold.pipeline.job import Job
from labelfold.pipeline.steps.shared.training import Training
from labelfold.pipeline.store.records import write_records
from labelfold.pipeline.store.versions import write_json
from labelfold.selection.search import Criterion, Fold, cross_validate, list_candidates
from labelfold.selection.seeds import derive_seed
from labelfold.selection.splits import split_rows

logger = logging.getLogger(__name__)


def run(job: Job) -> dict[str, Any]:
    """Write ``search.parquet`` and ``best.json``."""
    settings, training = job.settings, Training.of(job)
    metric, seed = settings["metric"], settings["seed"]
    function = partial(resolve(metric["function"]), **metric["options"])
    candidates = list_candidates(
        settings["grid"], settings["candidates"], derive_seed(seed, "candidates")
    )
    # Importing the method is no part of its time.
    resolve(settings["estimator"]["class"])
    started = time.perf_counter()
    values, best = cross_validate(
        lambda params: build(training.entry(params), seed),
        build(candidates, seed),
        _folds(training),
        Criterion(function, metric["takes"], metric["higher_is_better"]),
    )
    seconds = time.perf_counter() - started
    logger.info("Best of %d candidates: %s", len(candidates), candidates[best])
    write_records(
        job.folder / "search.parquet",
        (
            {
                "candidate": index,
                "params": json.dumps(candidates[index]),
                "fold": fold,
                "value": value,
            }
            for (index, fold), value in np.ndenumerate(values)
        ),
    )
    write_json(job.folder / "best.json", {"params": candidates[best]})
    return {"seconds": seconds}


def _folds(training: Training) -> Iterator[Fold]:
    n_folds, rows, Y = training.settings["folds"], training.train, training.Y
    for kept, held in split_rows(Y, n_folds, derive_seed(training.settings["seed"], "folds")):
        features, _ = training.features(rows[kept], rows[held], Y[kept])
        yield Fold(features.train, Y[kept], features.test, Y[held])
