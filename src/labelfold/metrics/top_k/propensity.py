"""Precision, recall and nDCG at k, in which a rare label is worth more than a frequent one.

A hit on a label with n of N training rows is worth 1 + (log N - 1) ((B + 1) / (n + B))^A, the
inverse propensity of Jain, Prabhu and Varma (KDD 2016). The total over the rows is divided by that
of the best ranking, so a row with no true label has no effect.
"""

import numpy as np

from labelfold.errors import DataError
from labelfold.metrics.inputs import label_matrix, labels_and_scores
from labelfold.metrics.top_k.gains import Gains, top_gains
from labelfold.typing import Floats, MatrixLike

# The usual values for data other than Wikipedia's and Amazon's.
A, B = 0.55, 1.5


def psprecision_at_k(
    Y: MatrixLike, scores: MatrixLike, Y_train: MatrixLike, k: int, *, a: float = A, b: float = B
) -> float:
    """Propensity-scored precision at ``k``, as a share of the best possible. Higher is better.

    Parameters
    ----------
    Y, scores : array-like of shape (n_rows, n_labels)
    Y_train : array-like of shape (n_training_rows, n_labels)
    k : int
    a, b : float
        A and B of the propensity model.
    """
    truth, scores = labels_and_scores(Y, scores)
    weights = _inverse_propensities(Y_train, truth.shape[1], a, b)
    gains = top_gains(truth, scores, k, discount=False, weights=weights)
    return _share_of_ideal(gains, np.ones(len(truth)))


def psrecall_at_k(
    Y: MatrixLike, scores: MatrixLike, Y_train: MatrixLike, k: int, *, a: float = A, b: float = B
) -> float:
    """Propensity-scored recall at ``k``, as a share of the best possible. Higher is better.

    Parameters
    ----------
    Y, scores : array-like of shape (n_rows, n_labels)
    Y_train : array-like of shape (n_training_rows, n_labels)
    k : int
    a, b : float
        A and B of the propensity model.
    """
    truth, scores = labels_and_scores(Y, scores)
    weights = _inverse_propensities(Y_train, truth.shape[1], a, b)
    gains = top_gains(truth, scores, k, discount=False, weights=weights)
    return _share_of_ideal(gains, truth.sum(axis=1))


def psndcg_at_k(
    Y: MatrixLike, scores: MatrixLike, Y_train: MatrixLike, k: int, *, a: float = A, b: float = B
) -> float:
    """Propensity-scored nDCG at ``k``, as a share of the best possible. Higher is better.

    Parameters
    ----------
    Y, scores : array-like of shape (n_rows, n_labels)
    Y_train : array-like of shape (n_training_rows, n_labels)
    k : int
    a, b : float
        A and B of the propensity model.
    """
    truth, scores = labels_and_scores(Y, scores)
    weights = _inverse_propensities(Y_train, truth.shape[1], a, b)
    gains = top_gains(truth, scores, k, discount=True, weights=weights)
    return _share_of_ideal(gains, top_gains(truth, scores, k, discount=True).ideal)


def _inverse_propensities(Y_train: MatrixLike, n_labels: int, a: float, b: float) -> Floats:
    if not (a >= 0 and b > 0):
        raise ValueError(f"The propensity model needs a >= 0 and b > 0, not a={a} and b={b}.")
    train = label_matrix(Y_train, "Y_train")
    if train.shape[1] != n_labels or not len(train):
        raise DataError(f"Y has {n_labels} labels, but Y_train has shape {train.shape}.")
    # With under three rows the model would give propensities above 1.
    return 1 + max(np.log(len(train)) - 1, 0) * ((b + 1) / (train.sum(axis=0) + b)) ** a


def _share_of_ideal(gains: Gains, divisors: Floats) -> float:
    reached, ideal = (np.sum(each / np.maximum(divisors, 1)) for each in gains)
    return float(reached / ideal) if ideal else np.nan
