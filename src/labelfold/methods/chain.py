"""Classifier chains: each label is predicted from the features and the labels before it."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.special import expit

from labelfold.methods.shared.columns import append_columns, first_columns
from labelfold.methods.shared.confidence import class_confidences, linear_weights
from labelfold.methods.shared.members import Classifier, Trainer
from labelfold.methods.shared.meta import MetaClassifier
from labelfold.numerics.thresholds import Threshold
from labelfold.typing import Floats, Integers, Labels, Matrix, MatrixLike, Seed


class ClassifierChain(MetaClassifier):
    """A chain of one classifier per label (Read et al., 2011). Scores lie in [0, 1].

    A link sees the true earlier labels in training, and afterwards those whose score exceeds 0.5,
    whatever the ``threshold``. Output columns keep the order of Y.

    Parameters
    ----------
    order : sequence of int, "random" or None
        Every column of Y once, in the order of the chain. None keeps the order of Y.
    estimator, threshold, random_state, n_jobs
        See `MetaClassifier`.

    Attributes
    ----------
    order_ : ndarray
        The column of Y that each link predicts. Constant labels have no link.
    estimators_ : list
        The links.
    """

    def __init__(
        self,
        estimator: Classifier = None,
        *,
        order: Sequence[int] | Literal["random"] | None = None,
        threshold: Threshold = 0.5,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(estimator, threshold=threshold, random_state=random_state, n_jobs=n_jobs)
        self.order = order

    def _prepare(self, X: MatrixLike, y: MatrixLike) -> tuple[Matrix, Labels]:
        prepared = super()._prepare(X, y)
        if self.order is None or (isinstance(self.order, str) and self.order == "random"):
            return prepared
        order = np.asarray(self.order)
        is_indices = order.ndim == 1 and order.dtype.kind in "iu"
        if not is_indices or not np.array_equal(np.sort(order), range(self.n_labels_)):
            raise ValueError(
                f"order must be None, 'random' or each of 0 to {self.n_labels_ - 1} once, "
                f"not {self.order!r}."
            )
        return prepared

    def _fit_members(self, X: Matrix, Y: Labels, trainer: Trainer) -> None:
        if isinstance(self.order, str):
            order = trainer.random.permutation(self.n_labels_)
        else:
            order = np.arange(self.n_labels_) if self.order is None else np.asarray(self.order)
        self.order_ = order[np.isin(order, np.flatnonzero(self.varying_labels_))]
        self.estimators_ = fit_links(X, self._widen(Y)[:, self.order_], trainer)

    def _combine_members(self, X: Matrix) -> Floats:
        return link_confidences(self.estimators_, X)[:, np.argsort(self.order_)]


def fit_links(X: Matrix, Y: Labels, trainer: Trainer) -> list[Classifier]:
    """The links of a chain through the columns of ``Y``, from left to right."""
    extended = append_columns(X, Y)

    def problem(link: int) -> tuple[Matrix, Integers]:
        return first_columns(extended, X.shape[1] + link), Y[:, link]

    return trainer.fit_all(problem, range(Y.shape[1]))


def link_confidences(links: Sequence[Classifier], X: Matrix) -> Floats:
    """Shape (n, links): each link's confidence, given the decisions of those before it."""
    n_rows, n_features = X.shape
    confidences = np.empty((n_rows, len(links)), order="F")
    decisions = np.empty_like(confidences)
    for position, link in enumerate(links):
        earlier = decisions[:, :position]
        if linear := linear_weights(link):
            # A linear link needs no extended copy of X.
            weights, intercept = linear
            margins = X @ weights[:n_features] + earlier @ weights[n_features:] + intercept
            confidences[:, position] = expit(margins)
        else:
            confidences[:, position] = class_confidences(link, append_columns(X, earlier), 2)[:, 1]
        decisions[:, position] = confidences[:, position] > 0.5
    return confidences
