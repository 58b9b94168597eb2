"""Binary relevance with ridge regression."""

from collections.abc import Iterator, Sequence
from typing import Self

from labelfold.methods.shared.base import GridScores, MultiLabelClassifier
from labelfold.methods.shared.grouping import linear_grid
from labelfold.methods.shared.parameters import check_choice, check_number
from labelfold.numerics.ridge import LinearModel, RidgeProblem
from labelfold.numerics.scaling import NORMALIZE_CHOICES, Normalize, Scaling
from labelfold.numerics.thresholds import Threshold
from labelfold.typing import Floats, Labels, Matrix


class RidgeRelevance(MultiLabelClassifier):
    """One ridge regression per label, all from one factorisation.

    Minimises ‖XW + b − Y‖² + λ‖W‖² for 0/1 targets. The scores are XW + b.

    Parameters
    ----------
    penalty : float, default=1.0
        λ, which must be positive.
    fit_intercept : bool, default=True
        Whether to fit b, which is not penalised.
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
    """

    def __init__(
        self,
        penalty: float = 1.0,
        *,
        fit_intercept: bool = True,
        normalize: Normalize = "auto",
        threshold: Threshold = "global_f1",
    ) -> None:
        self.penalty = penalty
        self.fit_intercept = fit_intercept
        self.normalize = normalize
        self.threshold = threshold

    def _check_params(self) -> None:
        check_number("penalty", self.penalty, strict=True)
        check_choice("fit_intercept", self.fit_intercept, (True, False))
        check_choice("normalize", self.normalize, NORMALIZE_CHOICES)

    def _fit(self, X: Matrix, Y: Labels) -> None:
        self._scale = Scaling.fit(X, self.normalize)
        problem = RidgeProblem(self._scale(X), Y, fit_intercept=self.fit_intercept)
        self._linear = problem.solve(self.penalty)
        self.coef_ = self._widen(self._linear.weights).T
        self.intercept_ = self._widen(self._linear.intercept)

    def _predict_scores(self, X: Matrix) -> Floats:
        return self._linear.scores(self._scale(X))

    def _grid_scores(
        self, X: Matrix, Y: Labels, X_new: Matrix, models: Sequence[Self]
    ) -> Iterator[GridScores | None]:
        def from_one_gram(rows: Matrix, group: Sequence[Self]) -> Iterator[LinearModel]:
            problem = RidgeProblem(rows, Y, fit_intercept=group[0].fit_intercept)
            return (problem.solve(model.penalty) for model in group)

        return linear_grid(X, X_new, models, from_one_gram, shared=["fit_intercept"])
