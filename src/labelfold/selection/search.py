"""Choosing hyper-parameters by cross-validation."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from labelfold.errors import LabelfoldError
from labelfold.metrics.metric import Metric
from labelfold.selection.predictions import fit, predict, predicts_by_thresholds
from labelfold.typing import Floats, Labels, Matrix

logger = logging.getLogger(__name__)

Candidate: TypeAlias = dict[str, Any]


class Fold(NamedTuple):
    """Rows to fit on and rows to judge by."""

    X_train: Matrix
    Y_train: Labels
    X_valid: Matrix
    Y_valid: Labels


def list_candidates(
    grid: Mapping[str, Sequence[Any]], most: int | None, seed: int
) -> list[Candidate]:
    """The whole grid or, if it exceeds ``most``, the untuned setting and a random sample.

    The untuned setting takes part so that a method whose grid is mostly poor is not judged by a
    few unlucky draws.
    """
    names = sorted(grid)
    shape = [len(grid[name]) for name in names]
    size = math.prod(shape)
    candidates: list[Candidate] = []
    points = np.arange(size)
    if most is not None and size > most:
        candidates.append({})
        points = np.sort(np.random.default_rng(seed).choice(size, most - 1, replace=False))
    for positions in zip(*np.unravel_index(points, shape), strict=True):
        candidates.append({name: grid[name][at] for name, at in zip(names, positions, strict=True)})
    return candidates


def cross_validate(
    build: Callable[[Candidate], Any],
    candidates: Sequence[Candidate],
    folds: Iterable[Fold],
    metric: Metric,
) -> tuple[Floats, int]:
    """The metric for each candidate and fold, and the index of the best candidate.

    A candidate that diverges on a fold gets NaN there and loses. Ties go to the earlier.
    """
    values = np.array([list(_judge(build, candidates, fold, metric)) for fold in folds]).T
    # A fold on which the metric is undefined, say for lack of positives, says nothing.
    informative = ~np.isnan(values).all(axis=0)
    totals = values[:, informative].sum(axis=1)
    if not informative.any() or np.isnan(totals).all():
        raise LabelfoldError(
            "No candidate could be judged: each diverged, or the tuning metric is undefined on "
            "every fold. Change the grid or the tuning metric."
        )
    return values, int(np.nanargmax(totals if metric.higher_is_better else -totals))


def _judge(
    build: Callable[[Candidate], Any],
    candidates: Sequence[Candidate],
    fold: Fold,
    metric: Metric,
) -> Iterator[float]:
    if predicts_by_thresholds(model := build({})):
        outputs = _shared_outputs(model, candidates, fold, metric.takes)
    else:
        outputs = (_separate_output(build(each), fold, metric.takes) for each in candidates)
    truth = {"Y": fold.Y_valid, "Y_train": fold.Y_train}
    for candidate, output in zip(candidates, outputs, strict=True):
        if output is None:
            logger.warning("Candidate %s diverged, and loses the search.", candidate)
        yield math.nan if output is None else metric.measure({**truth, metric.takes: output})


def _shared_outputs(
    model: Any, candidates: Sequence[Candidate], fold: Fold, takes: str
) -> Iterator[np.ndarray | None]:
    needs_cuts = takes == "predictions"
    for scores, thresholds in model.predict_grid(
        fold.X_train, fold.Y_train, fold.X_valid, candidates, with_thresholds=needs_cuts
    ):
        if not np.isfinite(scores).all():
            yield None
        else:
            yield scores > thresholds if needs_cuts else scores


def _separate_output(model: Any, fold: Fold, takes: str) -> np.ndarray | None:
    try:
        fit(model, fold.X_train, fold.Y_train)
        output = predict(model, fold.X_valid, fold.Y_train)
    except (FloatingPointError, np.linalg.LinAlgError):
        return None
    return getattr(output, takes)
