"""Choosing hyper-parameters by cross-validation."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from labelfold.errors import LabelfoldError
from labelfold.metrics.metric import ARGUMENTS, Metric
from labelfold.numerics.thresholds import tune_thresholds
from labelfold.selection.fitting import Fold, fit_fold
from labelfold.selection.held_out import of_learnt_labels
from labelfold.selection.predictions import predict, predicts_by_thresholds, probabilities
from labelfold.selection.thresholded import label_thresholds
from labelfold.selection.wrappers import for_scores_only
from labelfold.typing import Booleans, Floats

logger = logging.getLogger(__name__)

Candidate: TypeAlias = dict[str, Any]


def list_candidates(
    grid: Mapping[str, Sequence[Any]], most: int | None, seed: int, *, untuned: bool = True
) -> list[Candidate]:
    """The whole grid or, if it exceeds ``most``, the untuned setting and a random sample.

    The untuned setting takes part so that a method whose grid is mostly poor is not judged by a
    few unlucky draws. A method that requires one of the grid's parameters has no ``untuned`` one.
    """
    names = sorted(grid)
    shape = [len(grid[name]) for name in names]
    size = math.prod(shape)
    candidates: list[Candidate] = []
    points = np.arange(size)
    if most is not None and size > most:
        candidates += [{}] * untuned
        points = np.sort(np.random.default_rng(seed).choice(size, most - untuned, replace=False))
    for positions in zip(*np.unravel_index(points, shape), strict=True):
        candidates.append({name: grid[name][at] for name, at in zip(names, positions, strict=True)})
    return candidates


def cross_validate(
    build: Callable[[Candidate], Any],
    candidates: Sequence[Candidate],
    folds: Iterable[Fold],
    metric: Metric,
    rule: float | str | None = None,
) -> tuple[Floats, int]:
    """The metric for each candidate and fold, and the index of the best candidate.

    A candidate that raises or diverges on a fold gets NaN there and loses. Ties go to the earlier.
    A threshold ``rule`` replaces the candidates' own. If it tunes, it does so on each fold's
    held-out rows, which flatters all candidates alike and costs no fit.
    """
    errors: list[Exception] = []
    judged = (_judge(build, candidates, fold, metric, rule, errors) for fold in folds)
    values = np.array([list(each) for each in judged]).T
    totals = _informative(values).sum(axis=1)
    if np.isnan(values).all() or np.isnan(totals).all():
        if errors:
            cause = f"{type(errors[0]).__name__}: {errors[0]}"
            raise LabelfoldError(f"No candidate could be judged. The first failed with {cause}")
        raise LabelfoldError(
            f"No candidate could be judged: {metric.name} is undefined on every fold. Change the "
            "tuning metric."
        )
    return values, int(np.nanargmax(totals if metric.higher_is_better else -totals))


def count_failed(values: Floats) -> int:
    """The number of candidates that lost for lack of a value, in a result of ``cross_validate``."""
    return int(np.isnan(_informative(values)).any(axis=1).sum())


def _informative(values: Floats) -> Floats:
    """A fold on which the metric is undefined, say for lack of positives, says nothing."""
    return values[:, ~np.isnan(values).all(axis=0)]


def _judge(
    build: Callable[[Candidate], Any],
    candidates: Sequence[Candidate],
    fold: Fold,
    metric: Metric,
    rule: float | str | None,
    errors: list[Exception],
) -> Iterator[float]:
    takes = ARGUMENTS[metric.takes][1]
    wanted = "scores" if takes == "predictions" and rule is not None else takes
    shared = _shared_outputs(build, candidates, fold, wanted)
    for candidate in candidates:
        try:
            output = next(shared, None)
            if output is None:
                output = _separate_output(build(candidate), fold, wanted)
            if not np.isfinite(output).all():
                raise FloatingPointError("Its scores are not finite.")
        except Exception as error:
            logger.warning("Candidate %s loses the search.", candidate, exc_info=error)
            errors.append(error.with_traceback(None))
            yield math.nan
        else:
            if rule is not None and wanted != takes:
                output = _label_sets(output, rule, fold)
            yield metric.measure({"Y": fold.Y_valid, "Y_train": fold.Y_train, takes: output})


def _label_sets(scores: Floats, rule: float | str, fold: Fold) -> Booleans:
    learnt = of_learnt_labels(scores, fold.Y_train)
    cuts = tune_thresholds(rule, fold.Y_valid, learnt) if isinstance(rule, str) else rule
    return scores > label_thresholds(cuts, fold.Y_train)


def _shared_outputs(
    build: Callable[[Candidate], Any], candidates: Sequence[Candidate], fold: Fold, takes: str
) -> Iterator[np.ndarray]:
    """The first candidates' outputs, for as long as the method can share work between them."""
    # A parameter that every candidate sets may be one that the constructor requires.
    model = build({k: v for k, v in candidates[0].items() if all(k in each for each in candidates)})
    # ``predict_grid`` knows no probabilities or label names, which go with texts.
    on_texts = len(fold.X_train.shape) == 1
    if takes == "probabilities" or on_texts or not predicts_by_thresholds(model):
        return
    as_sets = takes == "predictions"
    grouped = {"groups": fold.groups} if as_sets and fold.groups is not None else {}
    try:
        for scores, thresholds in model.predict_grid(
            fold.X_train, fold.Y_train, fold.X_valid, candidates, with_thresholds=as_sets, **grouped
        ):
            yield scores > thresholds if as_sets and np.isfinite(scores).all() else scores
    except Exception:
        # The fault may be any candidate's. Fitted one by one, only that one loses.
        return


def _separate_output(model: Any, fold: Fold, takes: str) -> np.ndarray:
    model = fit_fold(model if takes == "predictions" else for_scores_only(model), fold)
    if takes == "probabilities":
        return probabilities(model, fold.X_valid, fold.Y_train)
    return getattr(predict(model, fold.X_valid, fold.Y_train), takes)
