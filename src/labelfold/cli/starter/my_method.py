"""An example to replace with your own method. Editing this file reruns its jobs only."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.preprocessing import normalize


class CentroidClassifier(BaseEstimator):
    """Predict a label when a row is nearer to the mean of its positives than of its negatives.

    A method needs ``fit(X, Y)``, with Y a 0/1 matrix, and any one of ``predict_proba``,
    ``decision_function`` and ``predict``.
    """

    def __init__(self, shrinkage: float = 10) -> None:
        self.shrinkage = shrinkage

    def fit(self, X: np.ndarray, Y: np.ndarray) -> Self:
        X = normalize(X)
        positive, negative = self._centroids(X, Y), self._centroids(X, 1 - Y)
        self.coef_ = positive - negative
        self.intercept_ = ((negative**2).sum(axis=1) - (positive**2).sum(axis=1)) / 2
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return normalize(X) @ self.coef_.T + self.intercept_

    def _centroids(self, X: np.ndarray, members: np.ndarray) -> np.ndarray:
        # The mean of few rows is pulled towards the mean of all.
        totals = members.T @ X + self.shrinkage * X.mean(axis=0)
        return totals / np.maximum(members.sum(axis=0) + self.shrinkage, 1)[:, None]
