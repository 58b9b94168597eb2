"""One threshold rule for any estimator."""

from typing import Any

import numpy as np

from labelfold.numerics.constant_labels import CONSTANT_THRESHOLD, varying_labels
from labelfold.selection.fitting import Wrapper, unwrapped
from labelfold.selection.predictions import SCORING_METHODS, as_rows, predict, scoring_method
from labelfold.selection.wrappers import is_ours, last_step
from labelfold.typing import Floats, Integers, Labels, MatrixLike


def threshold_rule(model: Any) -> str:
    """How a model turns scores into label sets, or "" if that is hidden in its own ``predict``."""
    last = model if isinstance(model, Thresholded) else last_step(unwrapped(model))
    if isinstance(last, Thresholded) or is_ours(last):
        rule = "" if last.threshold is None else last.threshold
    elif hasattr(last, "predict"):
        rule = ""
    else:
        rule = SCORING_METHODS[scoring_method(last)]
    return rule if isinstance(rule, str) else f"{rule:g}"


def label_thresholds(cuts: float | Floats, Y_train: Labels) -> Floats:
    """A threshold for each label, such that the constant ones stay constant."""
    return np.where(varying_labels(Y_train), cuts, CONSTANT_THRESHOLD)


class Thresholded(Wrapper):
    """A fitted estimator whose label sets are its scores above the ``cuts`` that a rule gave."""

    def __init__(
        self, estimator: Any, threshold: float | str, cuts: float | Floats, Y_train: Labels
    ) -> None:
        self.estimator = estimator
        self.threshold = threshold
        self.thresholds_ = label_thresholds(cuts, Y_train)
        self.seen_labels_ = Y_train.max(axis=0, keepdims=True)

    def predict_scores(self, X: MatrixLike) -> Floats:
        """The estimator's scores."""
        return predict(self.estimator, as_rows(X), self.seen_labels_).scores

    def decision_function(self, X: MatrixLike) -> Floats:
        """Scores minus thresholds."""
        return self.predict_scores(X) - self.thresholds_

    def predict(self, X: MatrixLike) -> Integers:
        """The labels whose scores exceed their thresholds, among those seen in training."""
        return ((self.decision_function(X) > 0) & (self.seen_labels_ > 0)).astype(int)
