"""Scores and label sets from any estimator, whichever prediction methods it offers."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from labelfold.errors import LabelfoldError
from labelfold.typing import Booleans, Floats, Labels, Matrix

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


def predicts_by_thresholds(model: Any) -> bool:
    """Whether the model has ``predict_grid``, and no subclass has changed what that stands for."""

    def depth(name: str) -> int:
        return next((i for i, cls in enumerate(type(model).__mro__) if name in vars(cls)), -1)

    mirrored = ("fit", "predict", "predict_scores", "decision_function")
    return 0 <= depth("predict_grid") <= min(map(depth, mirrored))


def as_accepted(estimator: Any, X: Matrix) -> Matrix:
    """A copy of ``X``, dense if that is affordable and the estimator does not declare sparse input.

    It is a copy since an estimator may change its input, which others read after it.
    """
    if not sparse.issparse(X) or X.shape[0] * X.shape[1] > MOST_DENSE_CELLS:
        return X.copy()
    try:
        takes_sparse = estimator.__sklearn_tags__().input_tags.sparse
    except AttributeError:
        takes_sparse = False
    return X.copy() if takes_sparse else _dense(X)


def fit(model: Any, X: Matrix, Y: Labels) -> None:
    """Fit any estimator."""
    model.fit(as_accepted(model, X), Y.astype(int))


def predict(model: Any, X: Matrix, Y_train: Labels) -> Output:
    """The scores and label sets of a model fitted to ``Y_train``, checked for shape and NaN."""
    name = next(name for name in SCORING_METHODS if hasattr(model, name))
    scores = _as_matrix(model, name, X, Y_train)
    if predicts_by_thresholds(model):
        return Output(scores, scores > model.thresholds_)
    if name != "predict" and hasattr(model, "predict"):
        return Output(scores, _as_matrix(model, "predict", X, Y_train) > 0.5)
    return Output(scores, scores > SCORING_METHODS[name])


def _as_matrix(model: Any, name: str, X: Matrix, Y_train: Labels) -> Floats:
    values = getattr(model, name)(as_accepted(model, X))
    if name == "predict_proba":
        values = _positive_class(values, Y_train)
    values = _dense(values)
    values = values[:, None] if values.ndim == 1 else values
    source, n_labels = f"{type(model).__name__}.{name}", Y_train.shape[1]
    if values.shape != (X.shape[0], n_labels):
        raise LabelfoldError(
            f"{source} returned shape {values.shape} for {X.shape[0]} rows and {n_labels} labels."
        )
    values = values if values.dtype == np.float32 else values.astype(float, copy=False)
    if not np.isfinite(values).all():
        raise FloatingPointError(f"{source} returned NaN or infinity.")
    return values


def _positive_class(probabilities: Any, Y_train: Labels) -> Any:
    """Undo scikit-learn's habit of giving each label a column for every class that it saw."""
    if Y_train.shape[1] == 1 and not isinstance(probabilities, list):
        probabilities = [_dense(probabilities).reshape(probabilities.shape[0], -1)]
    if not isinstance(probabilities, list) or np.ndim(probabilities[0]) != 2:
        return probabilities
    columns = [
        table[:, -1] * (seen or table.shape[1] > 1)
        for table, seen in zip(probabilities, Y_train.sum(axis=0) > 0, strict=True)
    ]
    return np.column_stack(columns)


def _dense(values: Any) -> np.ndarray:
    return np.asarray(values.toarray() if sparse.issparse(values) else values)
