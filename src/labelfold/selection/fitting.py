"""Fitting any estimator on the same terms, so that how it is wrapped does not change its result."""

from collections.abc import Callable, Iterable
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from labelfold.numerics.constant_labels import varying_labels, widen, with_constant_labels
from labelfold.selection.held_out import of_learnt_labels
from labelfold.selection.predictions import as_matrix, as_rows, fit, predict, probabilities
from labelfold.selection.wrappers import is_ours, last_step
from labelfold.typing import Floats, Integers, Labels, Matrix, MatrixLike


class Fold(NamedTuple):
    """Rows to fit on, with their groups, and rows to judge by."""

    X_train: Matrix
    Y_train: Labels
    X_valid: Matrix
    Y_valid: Labels
    groups: Integers | None = None
    label_names: list[str] | None = None


def fitted(
    model: Any,
    X: Matrix,
    Y: Labels,
    groups: Integers | None = None,
    label_names: list[str] | None = None,
) -> Any:
    """The fitted model. Labels that are constant in ``Y`` are set aside, as our methods do."""
    varying = varying_labels(Y)
    if varying.all() or is_ours(model):
        fit(model, X, Y, groups, label_names)
        return model
    if varying.any() or hasattr(last_step(model), "predict_latent"):
        fit(model, X, Y[:, varying], groups, label_names and list(compress(label_names, varying)))
    return WithConstantLabels(model, Y)


def fit_fold(model: Any, fold: Fold) -> Any:
    """The model, fitted on the training rows of a fold."""
    return fitted(model, fold.X_train, fold.Y_train, fold.groups, fold.label_names)


def score_folds(fit_to: Callable[[Fold], Any], folds: Iterable[Fold]) -> tuple[Labels, Floats]:
    """The labels of all held-out rows, and their scores from the models of their folds."""
    labels, scores = [], []
    for fold in folds:
        output = predict(fit_to(fold), fold.X_valid, fold.Y_train)
        scores.append(of_learnt_labels(output.scores, fold.Y_train))
        labels.append(fold.Y_valid)
    return np.vstack(labels), np.vstack(scores)


class Wrapper:
    """Offers whatever else its fitted ``estimator`` has."""

    estimator: Any

    def __getattr__(self, name: str) -> Any:
        # Unpickling looks for special methods before there is an estimator.
        if name == "estimator" or (name.startswith("__") and name != "__sklearn_tags__"):
            raise AttributeError(name)
        return getattr(self.estimator, name)


def unwrapped(model: Any) -> Any:
    """The estimator as the config describes it."""
    return unwrapped(model.estimator) if isinstance(model, Wrapper) else model


class WithConstantLabels(Wrapper):
    """An estimator that was fitted on the varying labels of ``Y``, and answers for all."""

    def __init__(self, estimator: Any, Y: Labels) -> None:
        self.estimator = estimator
        self.varying_labels_ = varying_labels(Y)
        self._always = Y.all(axis=0)

    def predict_scores(self, X: MatrixLike) -> Floats:
        """The estimator's scores. A label that never occurred ranks last."""
        scores = self._ask(lambda *given: predict(*given).scores, X)
        return with_constant_labels(scores, self.varying_labels_, self._always)

    def predict(self, X: MatrixLike) -> Integers:
        """The estimator's label sets, with the labels that always occurred."""
        predictions = self._ask(lambda *given: predict(*given).predictions, X)
        return widen(predictions, self.varying_labels_, self._always).astype(int)

    def __getattr__(self, name: str) -> Any:
        found = super().__getattr__(name)
        if name == "predict_proba":
            return lambda X: widen(self._ask(probabilities, X), self.varying_labels_, self._always)
        if name == "decision_function":
            signs = np.where(self._always, 1, -1)
            return lambda X: widen(self._ask(_margins, X), self.varying_labels_, signs)
        return found

    def _ask(self, output: Callable[[Any, Matrix, Labels], Any], X: MatrixLike) -> Any:
        X, count = as_rows(X), self.varying_labels_.sum()
        if not count:
            return np.empty((X.shape[0], 0))
        return output(self.estimator, X, np.ones((1, count), np.int8))


def _margins(model: Any, X: Matrix, Y_train: Labels) -> Floats:
    return as_matrix(model, "decision_function", X, Y_train)
