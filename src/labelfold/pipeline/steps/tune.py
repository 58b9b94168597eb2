"""Choose a method's hyper-parameters on a split's validation rows, or by cross-validation."""

import json
import logging
import math
from typing import Any

import numpy as np

from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import Search
from labelfold.pipeline.steps.shared.cost import Cost
from labelfold.pipeline.steps.shared.training import Training
from labelfold.pipeline.store.records import write_records
from labelfold.pipeline.store.versions import write_json
from labelfold.selection.held_out import Parts
from labelfold.selection.search import count_failed, cross_validate, list_candidates
from labelfold.selection.seeds import derive_seed
from labelfold.selection.splits import split_rows

logger = logging.getLogger(__name__)


def run(job: Job[Search]) -> dict[str, Any]:
    """Write ``search.parquet`` and ``best.json``."""
    settings, training = job.settings, Training.of(job)
    grid, seed = settings.method.grid, derive_seed(settings.seed, "candidates")
    # This also imports the method, which is no part of its time.
    untuned = _has_defaults(training)
    candidates = list_candidates(grid, settings.tuning.candidates, seed, untuned=untuned)
    with Cost() as cost:
        folds = training.folds(_parts(training, settings.tuning.folds))
        values, best = cross_validate(
            training.model, candidates, folds, settings.metric, settings.threshold
        )
    logger.info("Best of %d candidates: %s", len(candidates), candidates[best])
    records = (
        {"candidate": index, "params": json.dumps(candidates[index]), "fold": fold, "value": value}
        for (index, fold), value in np.ndenumerate(values)
    )
    write_records(job.folder / "search.parquet", records)
    write_json(job.folder / "best.json", {"params": candidates[best]})
    return {
        "tune_seconds": cost.seconds,
        "tune_cpu_seconds": cost.cpu_seconds,
        "candidates": len(candidates),
        "grid_size": math.prod(map(len, grid.values())),
        "failed_candidates": count_failed(values),
    }


def mark_failed(job: Job[Search], cause: str) -> dict[str, Any]:
    """Write an empty search, for a study that goes on after a failure."""
    write_records(job.folder / "search.parquet", [])
    write_json(job.folder / "best.json", {"params": {}})
    return {"failure": f"In tuning: {cause}"}


def _has_defaults(training: Training) -> bool:
    """Whether the method can be constructed without the grid's parameters."""
    try:
        training.model({})
    except TypeError:
        return False
    return True


def _parts(training: Training, n_folds: int) -> Parts:
    seed = derive_seed(training.settings.seed, "folds")
    groups = training.groups(training.split.train)
    return training.split.validation_fold() or split_rows(training.Y, n_folds, seed, groups=groups)
