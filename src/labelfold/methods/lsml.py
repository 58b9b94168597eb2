"""LSML: label-specific features with missing labels."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from labelfold.methods.shared.base import GridScores, MultiLabelClassifier
from labelfold.methods.shared.columns import append_columns
from labelfold.methods.shared.grouping import linear_grid
from labelfold.methods.shared.parameters import check_choice, check_integer, check_number
from labelfold.numerics.lsml.solver import LSMLProblem, Settings
from labelfold.numerics.ridge import LinearModel
from labelfold.numerics.scaling import NORMALIZE_CHOICES, Normalize, Scaling
from labelfold.numerics.thresholds import Threshold
from labelfold.typing import Floats, Labels, Matrix


class LSML(MultiLabelClassifier):
    """A sparse linear model of labels that are completed from each other.

    Takes accelerated proximal gradient steps, from a ridge start and C = 0, on

        ½‖XW − YC‖² + (λ1/2)‖YC − Y‖² + λ2‖W‖₁ + λ3‖C‖₁ + λ4 tr(W L Wᵀ),

    where C ≥ 0, L = diag(C1) − C, and X has a column of ones. The scores are XW. A missing label
    is a 0 in Y.

    Parameters
    ----------
    consistency : float, default=100.0
        λ1.
    sparsity : float, default=1e-5
        λ2.
    recovery_sparsity : float, default=1e-3
        λ3.
    correlation : float, default=1e-5
        λ4.
    start_penalty : float, default=1.0
        ρ, the penalty of the ridge start. It matters most, since the steps are short.
    max_iter : int, default=30
    tol : float, default=0.01
        Stop once a step changes the objective by less than this share.
    normalize : bool or "auto", default="auto"
        True scales each row to length 1. "auto" does so if most entries of X are zero, and maps
        each feature to [0, 1] otherwise.
    threshold : float, "global_f1" or "per_label_f1", default="global_f1"
        The threshold on the scores, or the rule that tunes it on held-out rows.

    Attributes
    ----------
    coef_ : ndarray of shape (n_labels, n_features)
        Wᵀ, for the scaled features. Zero for a constant label.
    intercept_ : ndarray of shape (n_labels,)
    recovery_ : ndarray of shape (n_labels, n_labels)
        C. ``Y @ recovery_`` gives the completed labels.
    objective_history_ : ndarray of shape (n_iter_,)
    n_iter_ : int
    converged_ : bool
        Whether ``tol`` was met.

    References
    ----------
    Huang, Qin, Zheng, Cheng, Yuan, Zhang and Huang. Improving multi-label classification with
    missing labels by learning label-specific features. Information Sciences 492, 2019.
    """

    def __init__(
        self,
        *,
        consistency: float = 100.0,
        sparsity: float = 1e-5,
        recovery_sparsity: float = 1e-3,
        correlation: float = 1e-5,
        start_penalty: float = 1.0,
        max_iter: int = 30,
        tol: float = 0.01,
        normalize: Normalize = "auto",
        threshold: Threshold = "global_f1",
    ) -> None:
        self.consistency = consistency
        self.sparsity = sparsity
        self.recovery_sparsity = recovery_sparsity
        self.correlation = correlation
        self.start_penalty = start_penalty
        self.max_iter = max_iter
        self.tol = tol
        self.normalize = normalize
        self.threshold = threshold

    def _check_params(self) -> None:
        for name in ("consistency", "sparsity", "recovery_sparsity", "correlation", "tol"):
            check_number(name, getattr(self, name))
        check_number("start_penalty", self.start_penalty, strict=True)
        check_integer("max_iter", self.max_iter, 1)
        check_choice("normalize", self.normalize, NORMALIZE_CHOICES)

    def _fit(self, X: Matrix, Y: Labels) -> None:
        self._scale = Scaling.fit(X, self.normalize)
        solution, C = _problem(self._scale(X), Y).solve(self._settings)
        self._linear = _split_intercept(solution.W)
        self.coef_ = self._widen(self._linear.weights).T
        self.intercept_ = self._widen(self._linear.intercept)
        self.recovery_ = self._widen(self._widen(C).T).T
        self.objective_history_ = solution.history
        self.n_iter_, self.converged_ = len(solution.history), solution.converged

    def _predict_scores(self, X: Matrix) -> Floats:
        return self._linear.scores(self._scale(X))

    def _grid_scores(
        self, X: Matrix, Y: Labels, X_new: Matrix, models: Sequence[Self]
    ) -> Iterator[GridScores | None]:
        def from_one_gram(rows: Matrix, group: Sequence[Self]) -> Iterator[LinearModel | None]:
            problem = _problem(rows, Y)
            for model in group:
                try:
                    yield _split_intercept(problem.solve(model._settings)[0].W)
                except FloatingPointError:
                    yield None

        return linear_grid(X, X_new, models, from_one_gram)

    @property
    def _settings(self) -> Settings:
        return Settings(*(getattr(self, name) for name in Settings._fields))


def _problem(rows: Matrix, Y: Labels) -> LSMLProblem:
    return LSMLProblem(append_columns(rows, np.ones((len(Y), 1))), Y)


def _split_intercept(W: Floats) -> LinearModel:
    return LinearModel(W[:-1], W[-1])
