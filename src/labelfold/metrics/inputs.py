"""Checking what a metric is given."""

import numpy as np

from labelfold.errors import DataError
from labelfold.numerics.labels import as_labels
from labelfold.typing import Booleans, Floats, MatrixLike


def label_matrix(values: MatrixLike, name: str) -> Booleans:
    """Labels in any of their usual codings, as booleans."""
    return as_labels(_as_matrix(values, name), name).view(bool)


def labels_and_predictions(Y: MatrixLike, predictions: MatrixLike) -> tuple[Booleans, Booleans]:
    """True and predicted labels of one shape."""
    truth, predicted = label_matrix(Y, "Y"), label_matrix(predictions, "predictions")
    _check_shapes(truth, predicted, "predictions")
    return truth, predicted


def labels_and_scores(Y: MatrixLike, scores: MatrixLike) -> tuple[Booleans, Floats]:
    """True labels and scores of one shape."""
    truth, values = label_matrix(Y, "Y"), _as_matrix(scores, "scores")
    _check_shapes(truth, values, "scores")
    if values.dtype.kind != "f":
        values = values.astype(np.float64)
    if np.isnan(values.min()):
        raise DataError("scores holds NaN, which has no rank.")
    return truth, values


def labels_and_probabilities(Y: MatrixLike, probabilities: MatrixLike) -> tuple[Booleans, Floats]:
    """True labels and probabilities of one shape."""
    truth, values = label_matrix(Y, "Y"), _as_matrix(probabilities, "probabilities")
    _check_shapes(truth, values, "probabilities")
    low, high = values.min(), values.max()
    # A mean of votes can pass 1 by rounding.
    if not -1e-6 <= low <= high <= 1 + 1e-6:
        raise DataError(f"probabilities must be from 0 to 1, but they go from {low} to {high}.")
    return truth, values.astype(np.float64)


def check_count(value: int, name: str) -> None:
    """Refuse what is not a whole number from 1."""
    if not isinstance(value, int | np.integer) or value < 1:
        raise ValueError(f"{name} must be a whole number from 1, not {value!r}.")


def _as_matrix(values: MatrixLike, name: str) -> np.ndarray:
    matrix = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    if matrix.ndim != 2:
        raise DataError(f"{name} must be rows by labels, but its shape is {matrix.shape}.")
    if matrix.dtype.kind in "biuf":
        return matrix
    try:
        return matrix.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise DataError(f"{name} must hold numbers: {error}") from error


def _check_shapes(truth: Booleans, output: np.ndarray, name: str) -> None:
    if truth.shape != output.shape:
        raise DataError(f"Y has shape {truth.shape}, but {name} has shape {output.shape}.")
    if truth.size == 0:
        raise DataError(f"Y needs at least one row and one label, but its shape is {truth.shape}.")
