"""Scores and label sets from any estimator, whichever prediction methods it offers."""

import inspect
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from labelfold.errors import LabelfoldError
from labelfold.selection.wrappers import innermost, is_ours, last_step
from labelfold.typing import Booleans, Floats, Integers, Labels, Matrix, MatrixLike

# In order of preference, each with the threshold that applies if the estimator has no ``predict``.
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
    """Whether ``predict_grid`` stands for the model, whose label sets follow ``thresholds_``."""
    mirrored = ("fit", "predict", "predict_scores", "decision_function")
    unchanged = 0 <= _depth(model, "predict_grid") <= min(_depth(model, name) for name in mirrored)
    return unchanged and _depth(model, "decision_function") >= _depth(model, "predict")


def declares(estimator: Any, tag: str) -> bool:
    """Whether an estimator sets one of scikit-learn's input tags, such as "sparse"."""
    try:
        return getattr(estimator.__sklearn_tags__().input_tags, tag)
    except AttributeError:
        return False


def as_accepted(estimator: Any, X: Matrix) -> Matrix:
    """A copy of ``X``, dense if that is affordable and the estimator does not declare sparse input.

    It is a copy since an estimator may change its input, which others read after it.
    """
    if not sparse.issparse(X):
        return X.tolist() if getattr(X, "dtype", None) == np.dtype(object) else _copy(X)
    too_large = X.shape[0] * X.shape[1] > MOST_DENSE_CELLS
    return X.copy() if too_large or declares(estimator, "sparse") else _dense(X)


def fit(
    model: Any,
    X: Matrix,
    Y: Labels,
    groups: Integers | None = None,
    label_names: list[str] | None = None,
) -> None:
    """Fit any estimator. It gets the rows' groups and the labels' names if its ``fit`` asks."""
    last, prefix = model, ""
    while hasattr(last, "named_steps") and not hasattr(last, "predict_scores"):
        name, last = last.steps[-1]
        prefix += f"{name}__"
    asked = set(inspect.signature(last.fit).parameters)
    if hasattr(last, "refit") and hasattr(last, "estimator"):
        # A search hands the groups to its splitter.
        asked.add("groups")
    offered = {"groups": groups, "label_names": label_names}
    extras = {prefix + k: deepcopy(v) for k, v in offered.items() if k in asked and v is not None}
    target: Any = Y.astype(int)
    if label_names and len(X.shape) == 1 and is_ours(last):
        # Our methods on texts read the names from the columns.
        import pandas as pd

        target = pd.DataFrame(target, columns=label_names)
    model.fit(as_accepted(model, X), target, **extras)


def predict(model: Any, X: Matrix, Y_train: Labels) -> Output:
    """The scores and label sets of a model fitted to ``Y_train``, checked for shape and NaN."""
    if last_step(model) is not model and hasattr(last_step(model), "predict_scores"):
        model, X = opened(model, X)
    name = scoring_method(model)
    scores = as_matrix(model, name, X, Y_train)
    if predicts_by_thresholds(model):
        return Output(scores, scores > model.thresholds_)
    if name != "predict" and hasattr(model, "predict"):
        return Output(scores, as_matrix(model, "predict", X, Y_train) > 0.5)
    return Output(scores, scores > SCORING_METHODS[name])


def probabilities(model: Any, X: Matrix, Y_train: Labels) -> Floats:
    """Each label's probability, from a model that has ``predict_proba``."""
    return as_matrix(model, "predict_proba", X, Y_train)


def scoring_method(model: Any) -> str:
    """The name of the method whose values rank the labels."""
    return next(name for name in SCORING_METHODS if hasattr(model, name))


def opened(model: Any, X: Matrix) -> tuple[Any, Matrix]:
    """The fitted ``last_step``, and ``X`` as it reaches that one."""
    inner, X = innermost(model, as_accepted(model, X))
    return inner, as_rows(X)


def as_rows(X: MatrixLike) -> Matrix:
    """``X`` with a shape, which a list of texts lacks."""
    return np.array(X, dtype=object) if isinstance(X, list) else X


def as_matrix(model: Any, name: str, X: Matrix, Y_train: Labels) -> Floats:
    """What a prediction method returns, with a column for each label."""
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


def _positive_class(tables: Any, Y_train: Labels) -> Any:
    """Undo scikit-learn's habit of giving each label a column for every class that it saw."""
    if Y_train.shape[1] == 1 and not isinstance(tables, list):
        tables = [_dense(tables).reshape(tables.shape[0], -1)]
    if not isinstance(tables, list) or np.ndim(tables[0]) != 2:
        return tables
    columns = [
        table[:, -1] * (seen or table.shape[1] > 1)
        for table, seen in zip(tables, Y_train.sum(axis=0) > 0, strict=True)
    ]
    return np.column_stack(columns)


def _dense(values: Any) -> np.ndarray:
    return np.asarray(values.toarray() if sparse.issparse(values) else values)


def _depth(model: Any, name: str) -> int:
    """How far up the model's classes a method is defined, or -1."""
    return next((i for i, cls in enumerate(type(model).__mro__) if name in vars(cls)), -1)


def _copy(X: Any) -> Any:
    return X.copy() if isinstance(X, np.ndarray) else deepcopy(X)
