"""labelfold's scores and metrics for scikit-learn's pipelines and model selection."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from labelfold.errors import ConfigError
from labelfold.metrics.metric import ARGUMENTS, Metric
from labelfold.metrics.registry import find_metric
from labelfold.selection.wrappers import innermost
from labelfold.typing import Floats, MatrixLike


def predict_scores(model: Any, X: MatrixLike) -> Floats:
    """The scores by which a fitted model ranks labels, of shape (n, q).

    A ``Pipeline`` or ``GridSearchCV`` offers only ``decision_function``, in which thresholds tuned
    per label reorder a row's labels. This reaches the method inside. Of other estimators it takes
    ``predict_proba``, or else ``decision_function``.
    """
    model, X = innermost(model, X)
    if hasattr(model, "predict_scores"):
        return model.predict_scores(X)
    if hasattr(model, "predict_proba"):
        return _probabilities(model, X)
    margins = model.decision_function(X)
    return margins.reshape(len(margins), -1)


def scorer(metric: str, **params: Any) -> Callable[[Any, MatrixLike, MatrixLike], float]:
    """One of labelfold's metrics, as the ``scoring`` of ``GridSearchCV`` or ``cross_validate``.

    Ranking metrics get `predict_scores`. Losses are negated, as scikit-learn maximises.

    Parameters
    ----------
    metric : str
        A name as in a study's ``metrics``, such as "average_precision" or "micro_f1".
    **params
        Keywords of the metric's function, such as ``empty_rows``.
    """
    record = find_metric(metric)
    if record.takes not in OUTPUTS:
        needs = ", ".join(ARGUMENTS[record.takes])
        raise ConfigError(f"{metric} takes {needs}, but a scorer sees only the test rows' X and Y.")
    return partial(_score, replace(record, params=record.params | params))


def _score(metric: Metric, model: Any, X: MatrixLike, y: MatrixLike) -> float:
    value = metric.measure({"Y": y, metric.takes: OUTPUTS[metric.takes](model, X)})
    return value if metric.higher_is_better else -value


def _predictions(model: Any, X: MatrixLike) -> np.ndarray:
    predicted = model.predict(X)
    return predicted.reshape(predicted.shape[0], -1)


def _probabilities(model: Any, X: MatrixLike) -> Floats:
    """scikit-learn's estimators give a label one column for each class that they saw."""
    tables, classes = model.predict_proba(X), model.classes_
    if not isinstance(tables, list):
        is_one_target = np.ndim(classes) == 1 and len(classes) <= 2 and model.predict(X).ndim == 1
        if not is_one_target:
            return tables
        tables, classes = [tables], [classes]
    pairs = zip(tables, classes, strict=True)
    return np.column_stack([table[:, -1] * (seen[-1] == 1) for table, seen in pairs])


OUTPUTS = {"scores": predict_scores, "predictions": _predictions, "probabilities": _probabilities}
