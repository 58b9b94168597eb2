"""LLSF: learning label-specific features."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from labelfold.methods.shared.base import GridScores, MultiLabelClassifier
from labelfold.methods.shared.grouping import linear_grid
from labelfold.methods.shared.parameters import check_choice, check_integer, check_number
from labelfold.numerics.llsf.solver import LLSFProblem
from labelfold.numerics.ridge import LinearModel
from labelfold.numerics.scaling import NORMALIZE_CHOICES, Normalize, Scaling
from labelfold.numerics.solution import Solution
from labelfold.numerics.thresholds import Threshold
from labelfold.typing import Floats, Labels, Matrix


class LLSF(MultiLabelClassifier):
    """A sparse linear model in which unrelated labels are kept from sharing features.

    Takes accelerated proximal gradient steps from a ridge start on

        ½‖XW − Y‖² + (α/2) tr(R WᵀW) + β‖W‖₁,

    where R is 1 minus the cosines between the columns of Y. The scores are XW.

    Parameters
    ----------
    correlation : float, default=0.01
        α. R is indefinite, so with a large α the objective has no minimum. As in the authors' code,
        the steps then end once ‖XW − Y‖² + α tr(R WᵀW) + β‖W‖₀ is no longer positive.
    sparsity : float, default=0.1
        β.
    max_iter : int, default=100
    tol : float, default=1e-3
        Stop once the proximal gradient's norm is below this share of ‖XᵀY‖.
    normalize : bool or "auto", default="auto"
        True scales each row to length 1. "auto" does so if most entries of X are zero, and maps
        each feature to [0, 1] otherwise.
    threshold : float, "global_f1" or "per_label_f1", default="global_f1"
        The threshold on the scores, or the rule that tunes it on held-out rows.

    Attributes
    ----------
    coef_ : ndarray of shape (n_labels, n_features)
        Wᵀ, for the scaled features. Zero for a constant label.
    objective_history_ : ndarray of shape (n_iter_,)
        The objective after each step.
    n_iter_ : int
    converged_ : bool
        Whether ``tol`` was met.

    References
    ----------
    Huang, Li, Huang and Wu. Learning label-specific features and class-dependent labels for
    multi-label classification. IEEE TKDE 28, 2016.
    """

    def __init__(
        self,
        *,
        correlation: float = 0.01,
        sparsity: float = 0.1,
        max_iter: int = 100,
        tol: float = 1e-3,
        normalize: Normalize = "auto",
        threshold: Threshold = "global_f1",
    ) -> None:
        self.correlation = correlation
        self.sparsity = sparsity
        self.max_iter = max_iter
        self.tol = tol
        self.normalize = normalize
        self.threshold = threshold

    def _check_params(self) -> None:
        check_number("correlation", self.correlation)
        check_number("sparsity", self.sparsity)
        check_integer("max_iter", self.max_iter, 1)
        check_number("tol", self.tol)
        check_choice("normalize", self.normalize, NORMALIZE_CHOICES)

    def _fit(self, X: Matrix, Y: Labels) -> None:
        self._scale = Scaling.fit(X, self.normalize)
        solution = self._solve(LLSFProblem(self._scale(X).astype(np.float32), Y))
        self._weights = solution.W.astype(np.float64)
        self.coef_ = self._widen(self._weights).T
        self.objective_history_ = solution.history
        self.n_iter_, self.converged_ = len(solution.history), solution.converged

    def _predict_scores(self, X: Matrix) -> Floats:
        return self._scale(X) @ self._weights

    def _grid_scores(
        self, X: Matrix, Y: Labels, X_new: Matrix, models: Sequence[Self]
    ) -> Iterator[GridScores | None]:
        def from_one_start(rows: Matrix, group: Sequence[Self]) -> Iterator[LinearModel | None]:
            problem = LLSFProblem(rows.astype(np.float32), Y)
            for model in group:
                try:
                    yield LinearModel(model._solve(problem).W.astype(np.float64))
                except FloatingPointError:
                    yield None

        return linear_grid(X, X_new, models, from_one_start)

    def _solve(self, problem: LLSFProblem) -> Solution:
        return problem.solve(self.correlation, self.sparsity, self.max_iter, self.tol)
