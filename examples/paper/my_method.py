"""The paper's own method."""

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from labelfold.methods import MultiLabelClassifier
from labelfold.typing import Floats, Labels, Matrix


class SmoothedRidge(MultiLabelClassifier):
    """Ridge regression on labels that lend a share of their weight to their usual companions."""

    def __init__(
        self, penalty: float = 10, smoothing: float = 0.25, threshold: float | str = 0.5
    ) -> None:
        self.penalty = penalty
        self.smoothing = smoothing
        self.threshold = threshold

    def _fit(self, X: Matrix, Y: Labels) -> None:
        together = Y.T.astype(float) @ Y
        companions = together / together.sum(axis=1, keepdims=True)
        targets = (1 - self.smoothing) * Y + self.smoothing * Y @ companions
        self.model_ = make_pipeline(StandardScaler(with_mean=False), Ridge(self.penalty))
        self.model_.fit(X, targets)

    def _predict_scores(self, X: Matrix) -> Floats:
        return np.reshape(self.model_.predict(X), (X.shape[0], -1))
