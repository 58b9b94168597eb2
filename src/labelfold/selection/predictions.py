"""Scores and label sets from any estimator, whichever prediction methods it offers."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from labelfold.errors import LabelfoldError
from labelfold.typing import Booleans, Floats, Matrix

# In order of preference, each with the cut that applies if the estimator has no ``predict``.
SCORING_METHODS = {
    "predict_scores": 0.5,
    "predict_proba": 0.5,
    "decision_function": 0.0,
    "predict": 0.5,
}
# A dense copy of more cells than this would take over 2 GB.
MOST_DENSE_CELLS = 250_000_000


class Output(NamedTuple):
    """What a method says about some rows. The field names are those that metrics ask for."""

    scores: Floats
    predictions: Booleans


def as_accepted(estimator: Any, X: Matrix) -> Matrix:
    """``X``, made dense if that is affordable and the estimator does not declare sparse input."""
    if not sparse.issparse(X) or X.shape[0] * X.shape[1] > MOST_DENSE_CELLS:
        return X
    try:
        takes_sparse = estimator.__sklearn_tags__().input_tags.sparse
    except AttributeError:
        takes_sparse = False
    return X if takes_sparse else _dense(X)


def predict(model: Any, X: Matrix, n_labels: int) -> Output:
    """The scores and label sets of a fitted model, checked for shape and finiteness."""
    name = next(name for name in SCORING_METHODS if hasattr(model, name))
    scores = _as_matrix(model, name, X, n_labels)
    if name == "predict_scores" and hasattr(model, "thresholds_"):
        return Output(scores, scores > model.thresholds_)
    if name != "predict" and hasattr(model, "predict"):
        return Output(scores, _as_matrix(model, "predict", X, n_labels) > 0.5)
    return Output(scores, scores > SCORING_METHODS[name])


def _as_matrix(model: Any, name: str, X: Matrix, n_labels: int) -> Floats:
    values = getattr(model, name)(X)
    if name == "predict_proba":
        values = _positive_class(model, values, n_labels)
    values = _dense(values)
    values = values[:, None] if values.ndim == 1 else values
    source = f"{type(model).__name__}.{name}"
    if values.shape != (X.shape[0], n_labels):
        raise LabelfoldError(
            f"{source} returned shape {values.shape} for {X.shape[0]} rows and {n_labels} labels."
        )
    values = values if values.dtype == np.float32 else values.astype(float, copy=False)
    if not np.isfinite(values).all():
        raise FloatingPointError(f"{source} returned NaN or infinity.")
    return values


def _positive_class(model: Any, probabilities: Any, n_labels: int) -> Any:
    """Undo scikit-learn's habit of giving each label a column for every class that it saw."""
    classes = getattr(model, "classes_", None)
    if n_labels == 1 and not isinstance(probabilities, list):
        if np.shape(probabilities)[1:] != (2,):
            return probabilities
        probabilities = [probabilities]
    if not isinstance(probabilities, list) or np.ndim(probabilities[0]) != 2:
        return probabilities
    if not isinstance(classes, list):
        classes = [[0, 1]] * len(probabilities)
    columns = [
        table[:, np.asarray(seen) == 1].sum(axis=1)
        for table, seen in zip(probabilities, classes, strict=True)
    ]
    return np.column_stack(columns)


def _dense(values: Any) -> np.ndarray:
    return np.asarray(values.toarray() if sparse.issparse(values) else values)
