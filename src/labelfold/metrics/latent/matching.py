"""Pairing discovered labels with hidden ones."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from labelfold.errors import DataError
from labelfold.metrics.inputs import label_matrix
from labelfold.numerics import overlap
from labelfold.typing import Floats, Integers, MatrixLike

Pairwise: TypeAlias = Callable[[MatrixLike, MatrixLike], Floats]


def pairwise_f1(hidden: MatrixLike, discovered: MatrixLike) -> Floats:
    """F1 of each pair, of shape (n_hidden, n_discovered). Two empty labels have F1 0."""
    return overlap.pairwise_f1(*_on_the_same_rows(hidden, discovered))


def pairwise_mcc(hidden: MatrixLike, discovered: MatrixLike) -> Floats:
    """The Matthews correlation of each pair. It is 0 if either label is constant."""
    truth, found = (each.astype(np.float64) for each in _on_the_same_rows(hidden, discovered))
    n_rows, sizes, found_sizes = len(truth), truth.sum(axis=0), found.sum(axis=0)
    excess = n_rows * (truth.T @ found) - np.outer(sizes, found_sizes)
    variances = np.outer(sizes * (n_rows - sizes), found_sizes * (n_rows - found_sizes))
    return excess / np.sqrt(np.maximum(variances, 1))


def match_labels(
    hidden: MatrixLike, discovered: MatrixLike, measure: Pairwise = pairwise_f1
) -> tuple[Integers, Integers]:
    """The one-to-one pairs with the greatest total, as hidden and discovered column indices.

    Labels are paired only if their measure is positive, as only their order would decide a tie.
    """
    # Imported here because scipy.optimize takes longer to load than most scoring takes to run.
    from scipy.optimize import linear_sum_assignment

    values = np.maximum(measure(hidden, discovered), 0)
    hidden_indices, discovered_indices = linear_sum_assignment(values, maximize=True)
    shared = values[hidden_indices, discovered_indices] > 0
    return hidden_indices[shared], discovered_indices[shared]


def matched_mean(
    measure: Pairwise,
    hidden: MatrixLike,
    discovered: MatrixLike,
    hidden_train: MatrixLike,
    discovered_train: MatrixLike,
) -> float:
    """The mean over hidden labels of the test rows' measure, for pairs from the training rows."""
    values = measure(hidden, discovered)
    truth = label_matrix(hidden_train, "hidden_train")
    found = label_matrix(discovered_train, "discovered_train")
    if values.shape != (truth.shape[1], found.shape[1]):
        raise DataError(
            f"The test rows have {values.shape[0]} hidden and {values.shape[1]} discovered labels, "
            f"but the training rows have {truth.shape[1]} and {found.shape[1]}."
        )
    if len(values) == 0:
        return float("nan")
    return float(values[match_labels(truth, found, measure)].sum() / len(values))


def _on_the_same_rows(hidden: MatrixLike, discovered: MatrixLike) -> tuple[np.ndarray, np.ndarray]:
    truth, found = label_matrix(hidden, "hidden"), label_matrix(discovered, "discovered")
    if len(truth) != len(found):
        raise DataError(f"hidden has {len(truth)} rows, but discovered has {len(found)}.")
    return truth, found
