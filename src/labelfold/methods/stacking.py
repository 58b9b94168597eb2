"""Stacked binary relevance: a second level that sees the first level's scores."""

import numpy as np

from labelfold.methods.binary_relevance import fit_per_label
from labelfold.methods.shared.columns import append_columns
from labelfold.methods.shared.confidence import positive_confidences
from labelfold.methods.shared.members import Classifier, Trainer
from labelfold.methods.shared.meta import MetaClassifier
from labelfold.methods.shared.parameters import check_integer
from labelfold.numerics.thresholds import Threshold
from labelfold.selection.splits import split_rows
from labelfold.typing import Floats, Labels, Matrix, Seed


class StackedRelevance(MetaClassifier):
    """Two levels of binary relevance (Godbole and Sarawagi, 2004). Scores lie in [0, 1].

    The second level is trained on the features and the first level's out-of-fold scores, so that
    it learns how far those scores can be trusted on new rows.

    Parameters
    ----------
    n_folds : int
        The number of random folds, or the number of rows if that is smaller.
    estimator, threshold, random_state, n_jobs
        See `MetaClassifier`. Both levels use ``estimator``.

    Attributes
    ----------
    first_level_, second_level_ : list
        One fitted classifier per varying label.
    """

    def __init__(
        self,
        estimator: Classifier = None,
        *,
        n_folds: int = 5,
        threshold: Threshold = 0.5,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(estimator, threshold=threshold, random_state=random_state, n_jobs=n_jobs)
        self.n_folds = n_folds

    def _check_params(self) -> None:
        super()._check_params()
        check_integer("n_folds", self.n_folds, 2)

    def _fit_members(self, X: Matrix, Y: Labels, trainer: Trainer) -> None:
        out_of_fold = np.empty(Y.shape)
        for train, held_out in split_rows(Y, min(self.n_folds, len(Y)), trainer.random):
            members = fit_per_label(X[train], Y[train], trainer)
            out_of_fold[held_out] = positive_confidences(members, X[held_out])
        self.first_level_ = fit_per_label(X, Y, trainer)
        self.second_level_ = fit_per_label(append_columns(X, out_of_fold), Y, trainer)

    def _combine_members(self, X: Matrix) -> Floats:
        extended = append_columns(X, positive_confidences(self.first_level_, X))
        return positive_confidences(self.second_level_, extended)
