"""One threshold rule for any estimator."""

from copy import deepcopy
from typing import Any, Self

import numpy as np

from labelfold.numerics.thresholds import tune_thresholds
from labelfold.selection.predictions import (
    SCORING_METHODS,
    fit,
    has_threshold_rules,
    last_step,
    predict,
    scoring_method,
)
from labelfold.selection.splits import split_rows
from labelfold.typing import Floats, Integers, Labels, Matrix, MatrixLike

_N_FOLDS = 3


def with_threshold(model: Any, rule: float | str | None, seed: int) -> Any:
    """The unfitted model, changed or wrapped so that it predicts by ``rule``, if there is one."""
    if rule is None:
        return model
    last = last_step(model)
    if has_threshold_rules(last) and "threshold" in last.get_params():
        last.set_params(threshold=rule)
        return model
    return Thresholded(model, rule, seed)


def threshold_rule(model: Any) -> str:
    """How a model turns scores into label sets, or "" if that is hidden in its own ``predict``."""
    last = last_step(model)
    if isinstance(last, Thresholded) or hasattr(last, "predict_grid"):
        rule = "" if last.threshold is None else last.threshold
    elif hasattr(last, "predict"):
        rule = ""
    else:
        rule = SCORING_METHODS[scoring_method(last)]
    return rule if isinstance(rule, str) else f"{rule:g}"


class Thresholded:
    """An estimator whose label sets come from its scores and a rule. All else is the estimator's.

    A rule that tunes sees out-of-fold scores, since a forest, say, is never wrong on its own rows.
    """

    def __init__(self, estimator: Any, threshold: float | str, seed: int) -> None:
        self.estimator = estimator
        self.threshold = threshold
        self.seed = seed

    def fit(
        self,
        X: MatrixLike,
        Y: Labels,
        groups: Integers | None = None,
        label_names: list[str] | None = None,
    ) -> Self:
        """Choose the thresholds, and fit the estimator on all rows."""
        X = _indexable(X)
        if isinstance(self.threshold, str):
            scores = np.empty(Y.shape)
            for train, test in split_rows(Y, _N_FOLDS, self.seed, groups=groups):
                model = deepcopy(self.estimator)
                own_groups = None if groups is None else groups[train]
                fit(model, X[train], Y[train], own_groups, label_names)
                scores[test] = predict(model, X[test], Y[train]).scores
            self.thresholds_ = tune_thresholds(self.threshold, Y, scores)
        else:
            self.thresholds_ = np.full(Y.shape[1], self.threshold)
        fit(self.estimator, X, Y, groups, label_names)
        self.seen_labels_ = Y.max(axis=0, keepdims=True)
        return self

    def predict_scores(self, X: MatrixLike) -> Floats:
        """The estimator's scores."""
        return predict(self.estimator, _indexable(X), self.seen_labels_).scores

    def predict(self, X: MatrixLike) -> Integers:
        """The labels whose scores exceed their thresholds, among those seen in training."""
        return ((self.predict_scores(X) > self.thresholds_) & (self.seen_labels_ > 0)).astype(int)

    def __getattr__(self, name: str) -> Any:
        # Unpickling looks for special methods before there is an estimator.
        if name == "estimator" or (name.startswith("__") and name != "__sklearn_tags__"):
            raise AttributeError(name)
        return getattr(self.estimator, name)


def _indexable(X: MatrixLike) -> Matrix:
    return np.array(X, dtype=object) if isinstance(X, list) else X
