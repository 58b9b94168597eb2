"""RELIAB: learning from the relative importance of each row's labels."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial
from typing import Literal, Self

import numpy as np

from labelfold.methods.shared.base import GridScores, MultiLabelClassifier
from labelfold.methods.shared.parameters import check_choice, check_integer, check_number
from labelfold.numerics.reliab.importance_fit import ImportanceLoss, minimize_loss, ranking_costs
from labelfold.numerics.reliab.propagation import propagate, propagation_matrix
from labelfold.numerics.scaling import CentredDesign
from labelfold.numerics.thresholds import Threshold
from labelfold.typing import Floats, Labels, Matrix

# The full graph of this many rows takes 200 MB while it is built.
MOST_ROWS_FULLY_CONNECTED = 5000
AUTO_NEIGHBORS = 50


class RELIAB(MultiLabelClassifier):
    """Label importance is estimated by propagation, and a softmax model f is fitted to it.

    The labels, and a virtual label that parts relevant from irrelevant ones, spread over a graph
    of the training rows. Each row is then normalised to a distribution μ, and L-BFGS minimises

        Σ_rows KL(μ ‖ f) + β V_emp + (penalty / 2) ‖Θ‖²,

    where V_emp is a ranking loss. A label's score is log(f_j / f_0), with f_0 the virtual label's.

    Parameters
    ----------
    virtual_importance : float
        What the virtual label starts with in every row, where a relevant label has 1 (τ).
    ranking_weight : float
        β.
    penalty : float
        Zero gives the published objective, which only ``max_iter`` keeps from overfitting.
    propagation : float
        The share of a row's importance that comes from the other rows (α), below 1.
    bandwidth : float
        The width of the Gaussian weights (σ).
    n_neighbors : int, "auto" or None
        Join each row to this many nearest, or with None to all. "auto" is None for up to 5,000
        rows and 50 beyond.
    scale_features : bool
        Whether each feature is first scaled to a range of one.
    max_iter : int
    tol : float
        Stop when a step lowers the objective by less than this share.
    threshold : float, "global_f1" or "per_label_f1"

    Attributes
    ----------
    label_importance_ : ndarray of shape (n_training_rows, n_labels)
        μ. What a row lacks to sum to 1 belongs to the virtual label. Constant labels take no part
        and have 0.
    coef_ : ndarray of shape (n_labels, n_features)
    intercept_ : ndarray of shape (n_labels,)
        The score as a function of the features as given. Zero for constant labels.
    n_iter_ : int
    objective_history_ : ndarray of shape (n_iter_,)
    converged_ : bool
    """

    _fits_without_labels = True

    def __init__(
        self,
        *,
        virtual_importance: float = 0.3,
        ranking_weight: float = 1.0,
        penalty: float = 1.0,
        propagation: float = 0.5,
        bandwidth: float = 1.0,
        n_neighbors: int | Literal["auto"] | None = "auto",
        scale_features: bool = True,
        max_iter: int = 100,
        tol: float = 1e-5,
        threshold: Threshold = 0.0,
    ) -> None:
        self.virtual_importance = virtual_importance
        self.ranking_weight = ranking_weight
        self.penalty = penalty
        self.propagation = propagation
        self.bandwidth = bandwidth
        self.n_neighbors = n_neighbors
        self.scale_features = scale_features
        self.max_iter = max_iter
        self.tol = tol
        self.threshold = threshold

    def _check_params(self) -> None:
        check_number("virtual_importance", self.virtual_importance, strict=True)
        check_number("ranking_weight", self.ranking_weight)
        check_number("penalty", self.penalty)
        check_number("propagation", self.propagation, 0, 0.999)
        check_number("bandwidth", self.bandwidth, strict=True)
        if self.n_neighbors not in (None, "auto"):
            check_integer("n_neighbors", self.n_neighbors, 1)
        check_choice("scale_features", self.scale_features, (True, False))
        check_integer("max_iter", self.max_iter, 1)
        check_number("tol", self.tol)

    def _fit(self, X: Matrix, Y: Labels) -> None:
        self._fit_softmax(*self._propagate(X, Y), Y)

    def _predict_scores(self, X: Matrix) -> Floats:
        return (X @ self.coef_.T + self.intercept_)[:, self.varying_labels_]

    def _grid_scores(
        self, X: Matrix, Y: Labels, X_new: Matrix, models: Sequence[Self]
    ) -> Iterator[GridScores | None]:
        propagated = {}
        for template in models:
            model = copy(template)
            model.n_labels_, model.varying_labels_ = self.n_labels_, self.varying_labels_
            graph = model.scale_features, model.bandwidth, model.n_neighbors, model.propagation
            if graph not in propagated:
                propagated[graph] = model._propagate(X, Y)
            try:
                model._fit_softmax(*propagated[graph], Y)
            except FloatingPointError:
                yield None
            else:
                yield GridScores(model._predict_scores(X_new), partial(model._predict_scores, X))

    def _propagate(self, X: Matrix, Y: Labels) -> tuple[CentredDesign, Floats]:
        """The design, and F for τ = 1. F is linear in Φ, so that serves every τ."""
        design = CentredDesign(X, self.scale_features)
        n_neighbors = self.n_neighbors
        if isinstance(n_neighbors, str):
            n_neighbors = AUTO_NEIGHBORS if len(Y) > MOST_ROWS_FULLY_CONNECTED else None
        P = propagation_matrix(design.rows, self.bandwidth, n_neighbors)
        seeds = np.pad(Y, ((0, 0), (0, 1)), constant_values=1)
        return design, propagate(P, seeds, self.propagation)

    def _fit_softmax(self, design: CentredDesign, propagated: Floats, Y: Labels) -> None:
        importance = propagated.copy()
        importance[:, -1] *= self.virtual_importance
        importance /= importance.sum(axis=1, keepdims=True)
        costs = self.ranking_weight * ranking_costs(Y)
        loss = ImportanceLoss(design, importance, costs, self.penalty)
        weights, history, self.converged_ = minimize_loss(loss, self.max_iter, self.tol)
        self.objective_history_, self.n_iter_ = history, len(history)
        self.label_importance_ = self._widen(importance[:, :-1])
        against_virtual = self._widen(weights[:, :-1] - weights[:, -1:])
        self.coef_, self.intercept_ = design.for_raw_features(against_virtual)
