"""Precision, recall, F1 and Jaccard of each label, of each row, or of all cells."""

from typing import NamedTuple, Self

import numpy as np

from labelfold.metrics.inputs import labels_and_predictions
from labelfold.typing import Floats, Integers, MatrixLike


class Counts(NamedTuple):
    """How many positives are true, predicted, and both.

    Recall is NaN where none is true, and the others where none is true or predicted. To predict
    nothing where there is something to find has precision 0, so that abstaining gains nothing.
    """

    true: Integers
    predicted: Integers
    hits: Integers

    @classmethod
    def of(cls, Y: MatrixLike, predictions: MatrixLike, axis: int | None) -> Self:
        """Count per label (axis 0), per row (axis 1), or over all cells."""
        truth, predicted = labels_and_predictions(Y, predictions)
        return cls(*(np.asarray(each.sum(axis)) for each in (truth, predicted, truth & predicted)))

    def precision(self) -> Floats:
        """The share of predicted positives that are true."""
        return self._share(self.hits, self.predicted)

    def recall(self) -> Floats:
        """The share of true positives that are predicted."""
        return np.where(self.true > 0, self._share(self.hits, self.true), np.nan)

    def f1(self) -> Floats:
        """The harmonic mean of precision and recall."""
        return self._share(2 * self.hits, self.true + self.predicted)

    def jaccard(self) -> Floats:
        """The intersection of true and predicted positives over their union."""
        return self._share(self.hits, self.true + self.predicted - self.hits)

    def _share(self, part: Integers, whole: Integers) -> Floats:
        return np.where(self.true + self.predicted > 0, part / np.maximum(whole, 1), np.nan)
