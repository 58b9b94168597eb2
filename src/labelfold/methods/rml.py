"""RML: reverse multi-label learning, which optimises each label's F1 directly."""

import numpy as np

from labelfold.methods.shared.base import MultiLabelClassifier
from labelfold.methods.shared.parameters import check_choice, check_integer, check_number
from labelfold.numerics.rml.bundle import minimize_risk
from labelfold.numerics.rml.f1_loss import most_violating
from labelfold.numerics.scaling import CentredDesign
from labelfold.numerics.solution import Solution
from labelfold.numerics.thresholds import Threshold
from labelfold.typing import Booleans, Floats, Labels, Matrix


class RML(MultiLabelClassifier):
    """A linear model per label, fitted to a convex bound on 1 − F1 (Petterson and Caetano, 2010).

    With y the label's column, θ minimises

        (λ/2) ‖θ‖² + max over z in {0, 1}ⁿ of [1 − F1(y, z) + (z − y)ᵀXθ],

    where X is centred and has a column of ones. The margins this asks for shrink with the number
    P of positives, so λ is ``penalty`` times P and the score is P xᵀθ.

    Parameters
    ----------
    penalty : float
        λ / P.
    scale_features : bool
        Whether each feature is first scaled to a range of one.
    max_iter : int
        The most cutting planes per label.
    tol : float
        The duality gap at which to stop. The objective is 1 at θ = 0.
    threshold : float, "global_f1" or "per_label_f1"

    Attributes
    ----------
    coef_ : ndarray of shape (n_labels, n_features)
    intercept_ : ndarray of shape (n_labels,)
        The score as a function of the features as given. Zero for constant labels.
    n_iter_ : int
        The steps of the label that took most.
    objective_history_ : ndarray of shape (n_iter_,)
        The least objective so far, summed over the labels.
    converged_ : bool
        Whether every label reached ``tol``.
    """

    _fits_without_labels = True

    def __init__(
        self,
        *,
        penalty: float = 1.0,
        scale_features: bool = True,
        max_iter: int = 500,
        tol: float = 0.01,
        threshold: Threshold = 0.0,
    ) -> None:
        self.penalty = penalty
        self.scale_features = scale_features
        self.max_iter = max_iter
        self.tol = tol
        self.threshold = threshold

    def _check_params(self) -> None:
        check_number("penalty", self.penalty, strict=True)
        check_choice("scale_features", self.scale_features, (True, False))
        check_integer("max_iter", self.max_iter, 1)
        check_number("tol", self.tol)

    def _fit(self, X: Matrix, Y: Labels) -> None:
        design = CentredDesign(X, self.scale_features)
        results = [self._fit_label(design, y == 1) for y in Y.T]
        self.n_iter_ = max((len(result.history) for result in results), default=0)
        self.converged_ = all(result.converged for result in results)
        self.objective_history_ = np.zeros(self.n_iter_)
        weights = np.empty((design.n_weights, Y.shape[1]))
        for label, (found, history, _) in enumerate(results):
            weights[:, label] = found * Y[:, label].sum()
            self.objective_history_ += np.pad(history, (0, self.n_iter_ - len(history)), "edge")
        self.coef_, self.intercept_ = design.for_raw_features(self._widen(weights))

    def _fit_label(self, design: CentredDesign, y: Booleans) -> Solution:
        def plane_at(weights: Floats) -> tuple[Floats, float]:
            z, loss = most_violating(y, design.dot(weights))
            return design.transposed_dot(np.subtract(z, y, dtype=float)), loss

        penalty = self.penalty * int(y.sum())
        return minimize_risk(plane_at, design.n_weights, penalty, self.max_iter, self.tol)

    def _predict_scores(self, X: Matrix) -> Floats:
        return (X @ self.coef_.T + self.intercept_)[:, self.varying_labels_]
