"""A softmax model fitted to degrees of label importance and to a ranking loss."""

import numpy as np
from scipy.optimize import OptimizeResult, minimize
from scipy.special import xlogy

from labelfold.numerics.scaling import CentredDesign
from labelfold.numerics.solution import Solution
from labelfold.typing import Floats, Labels


def ranking_costs(Y: Labels) -> Floats:
    """C such that V_emp = Σ C ∘ f, with the virtual label f_0 in the last column.

    V_emp = −Σ_rows [Σ_relevant (f_j − f_0) + r Σ_irrelevant (f_0 − f_j)], where r is the ratio of
    a row's relevant to its irrelevant labels. So f_0 cancels, unless every label is relevant.
    """
    n_relevant = Y.sum(axis=1, keepdims=True)
    ratio = n_relevant / np.maximum(Y.shape[1] - n_relevant, 1)
    costs = np.where(Y, -1.0, ratio)
    return np.column_stack([costs, -costs.sum(axis=1)])


class ImportanceLoss:
    """Σ_rows KL(μ ‖ f) + Σ costs ∘ f + (penalty / 2) ‖Θ‖², where f is the softmax of XΘ.

    The intercepts, in the last row of Θ, are not penalised.
    """

    def __init__(
        self, design: CentredDesign, importance: Floats, costs: Floats, penalty: float
    ) -> None:
        self.shape = design.n_weights, importance.shape[1]
        self._design, self._costs, self._penalty = design, costs, penalty
        self._negative_entropy = xlogy(importance, importance).sum()
        # The cross-entropy is linear in Θ apart from log Z, so μ is needed only once.
        self._moments = design.transposed_dot(importance)

    def __call__(self, flat_weights: Floats) -> tuple[float, Floats]:
        """The loss and its gradient."""
        weights = flat_weights.reshape(self.shape)
        f = self._design.dot(weights)
        log_partitions = _softmax_in_place(f)
        row_costs = np.einsum("ij,ij->i", f, self._costs)
        divergence = self._negative_entropy + log_partitions.sum() - np.vdot(self._moments, weights)
        size = np.vdot(weights[:-1], weights[:-1])
        f *= self._costs + (1 - row_costs)[:, np.newaxis]
        gradient = self._design.transposed_dot(f) - self._moments
        gradient[:-1] += self._penalty * weights[:-1]
        return float(divergence + row_costs.sum() + self._penalty / 2 * size), gradient.ravel()


def _softmax_in_place(margins: Floats) -> Floats:
    """Overwrite each row with its softmax, and return each row's log Z."""
    highest = margins.max(axis=1, keepdims=True)
    margins -= highest
    np.exp(margins, out=margins)
    totals = margins.sum(axis=1, keepdims=True)
    margins /= totals
    return np.log(totals) + highest


def minimize_loss(loss: ImportanceLoss, max_iter: int, tol: float) -> Solution:
    """L-BFGS from zero, until a step lowers the loss by less than the share ``tol``."""
    history = []

    def record(intermediate_result: OptimizeResult) -> None:
        history.append(intermediate_result.fun)

    result = minimize(
        loss,
        np.zeros(loss.shape).ravel(),
        jac=True,
        method="L-BFGS-B",
        callback=record,
        options={"maxiter": max_iter, "ftol": tol},
    )
    if not np.isfinite(result.fun):
        raise FloatingPointError("The loss is not finite. Scale the features.")
    return Solution(result.x.reshape(loss.shape), np.array(history), bool(result.success))
