"""The baseline that ignores the features."""

import numpy as np
from sklearn.utils import Tags

from labelfold.methods.shared.base import MultiLabelClassifier
from labelfold.numerics.thresholds import Threshold
from labelfold.typing import Floats, Labels, Matrix, MatrixLike


class LabelFrequency(MultiLabelClassifier):
    """Scores each label by its share of the training rows. A method must beat this.

    Parameters
    ----------
    threshold : float, "global_f1" or "per_label_f1", default=0.5
        The default predicts each label's majority, which is best for Hamming loss. "global_f1"
        gives every row the most frequent labels, as many as is best for micro F1.
    """

    def __init__(self, *, threshold: Threshold = 0.5) -> None:
        self.threshold = threshold

    def predict_proba(self, X: MatrixLike) -> Floats:
        """The labels' shares for every row, of shape (n, q)."""
        return self.predict_scores(X).clip(0, 1)

    def _fit(self, X: Matrix, Y: Labels) -> None:
        self._shares = Y.mean(axis=0)

    def _predict_scores(self, X: Matrix) -> Floats:
        return np.tile(self._shares, (X.shape[0], 1))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags
