"""Calibrated label ranking: labels ranked by pairwise votes, and split at a virtual label."""

import numpy as np
from scipy import sparse

from labelfold.methods.binary_relevance import fit_per_label
from labelfold.methods.shared.confidence import confidence_blocks, positive_confidences
from labelfold.methods.shared.members import Classifier, Trainer
from labelfold.methods.shared.meta import MetaClassifier
from labelfold.numerics.thresholds import Threshold
from labelfold.typing import Floats, Integers, Labels, Matrix, Seed


class CalibratedLabelRanking(MetaClassifier):
    """CLR: one classifier per pair of labels, and one per label (Fürnkranz et al., 2008).

    The score is a label's votes minus the virtual label's, plus a fraction from 1/4 to 3/4 that
    breaks ties by the label's own confidence. So it is positive when the label has at least the
    virtual label's votes. Time and memory grow with the square of the number of labels.

    Parameters
    ----------
    estimator, threshold, random_state, n_jobs
        See `MetaClassifier`.

    Attributes
    ----------
    pairs_ : ndarray of shape (n_pairs, 2)
        The columns of Y in each pair.
    pair_estimators_ : list
        For each pair, a classifier whose class 1 means that the first label wins.
    estimators_ : list
        For each varying label, its classifier against the virtual label.
    """

    def __init__(
        self,
        estimator: Classifier = None,
        *,
        threshold: Threshold = 0.0,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(estimator, threshold=threshold, random_state=random_state, n_jobs=n_jobs)

    def _fit_members(self, X: Matrix, Y: Labels, trainer: Trainer) -> None:
        columns = np.ascontiguousarray(Y.T)

        def problem(pair: list[int]) -> tuple[Matrix, Integers]:
            first, second = pair
            rows = np.flatnonzero(columns[first] != columns[second])
            return X[rows], columns[first, rows]

        self._pairs = np.column_stack(np.triu_indices(Y.shape[1], k=1))
        self.pairs_ = np.flatnonzero(self.varying_labels_)[self._pairs]
        self.estimators_ = fit_per_label(X, Y, trainer)
        self.pair_estimators_ = trainer.fit_all(problem, self._pairs.tolist())

    def _combine_members(self, X: Matrix) -> Floats:
        relevance = positive_confidences(self.estimators_, X)
        against_virtual = _vote(relevance)
        virtual_votes = (1 - against_virtual).sum(axis=1, keepdims=True)
        votes = against_virtual + self._pair_votes(X)
        return votes - virtual_votes + 0.25 + relevance / 2

    def _pair_votes(self, X: Matrix) -> Floats:
        n_labels = len(self.estimators_)
        # The second label of a pair starts with the vote, and the first may take it away.
        votes = np.tile(np.arange(n_labels, dtype=float), (X.shape[0], 1))
        for block, confidences in confidence_blocks(self.pair_estimators_, X):
            labels, places = np.unique(self._pairs[block], return_inverse=True)
            identity = sparse.eye_array(len(labels), format="csr")
            transfer = identity[places[:, 0]] - identity[places[:, 1]]
            votes[:, labels] += _vote(confidences) @ transfer
        return votes


def _vote(confidences: Floats) -> Floats:
    """1 for a win and 0 for a loss. A draw is split, so that the order of labels is immaterial."""
    return (np.sign(confidences - 0.5) + 1) / 2
