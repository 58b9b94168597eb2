"""DLCL: discovering latent class labels."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, Self

import numpy as np
from sklearn.utils import check_random_state

from labelfold.methods.shared.base import GridScores
from labelfold.methods.shared.discoverer import LabelDiscoverer
from labelfold.methods.shared.grouping import in_groups, linear_grid
from labelfold.methods.shared.parameters import check_choice, check_integer, check_number
from labelfold.numerics.dlcl.solver import DLCLProblem, Settings
from labelfold.numerics.ridge import LinearModel
from labelfold.numerics.scaling import NORMALIZE_CHOICES, Normalize, Scaling
from labelfold.numerics.thresholds import Threshold
from labelfold.numerics.two_means import two_means_cuts
from labelfold.typing import Floats, Labels, Matrix, Seed

# How many weights the candidates that advance together may have: about 200 MB of state.
MAX_BATCH_WEIGHTS = 10_000_000
LATENT_CUTS = {"two_means": two_means_cuts, "mean": lambda scores: scores.mean(axis=0)}


class DLCL(LabelDiscoverer):
    """A linear classifier for the known labels and for latent labels that it discovers.

    With Ŷ = [Y Ȳ] for the known and latent labels, it alternates steps on

        ½‖XW − Ŷ‖² + (λ1/2)‖X − UV‖² + (λ2/2)‖UP − Y‖² + (λ3/2) tr(W L Wᵀ) + λ4‖W‖₁,

    where U lies in [0, 1], P picks its known columns, and L is the Laplacian of the cosines
    between the columns of Ŷ. Ȳ is a blend of U and XW. The scores are XW.

    Parameters
    ----------
    n_latent : int, default=10
        k, the number of labels to discover. It may be 0.
    reconstruction : float, default=1000.0
        λ1. Only its ratio to λ2 affects the model.
    consistency : float, default=1000.0
        λ2.
    correlation : float, default=1.0
        λ3.
    sparsity : float, default=0.1
        λ4.
    latent_confidence : float, default=0.5
        α in [0, 1], the weight of cosines that involve a latent label.
    init : "ridge" or "random", default="ridge"
        "ridge" starts the latent labels at the features that the known labels explain least, and
        V and W at their regressions. "random" is the paper's start, and needs more iterations.
    max_iter : int, default=20
        Part of the model, since latent labels fade in long runs.
    tol : float, default=1e-3
        Stop once the norm of the proximal gradient in W is below this share of ‖XᵀŶ‖.
    latent_threshold : float, "two_means" or "mean", default="two_means"
        The threshold on the latent scores, or the rule that sets one per label from its training
        scores. "two_means" splits them into two groups with the least variance within them.
        "mean" takes their mean, which gives broader labels.
    normalize : bool or "auto", default="auto"
        True scales each row to length 1. "auto" does so if most entries of X are zero, and maps
        each feature to [0, 1] otherwise.
    threshold : float, "global_f1" or "per_label_f1", default="global_f1"
        The threshold on the known labels' scores, or the rule that tunes it on held-out rows.
    random_state : int, RandomState or None, default=None
        Seeds the random start. The ridge start needs it only for latent labels that remain once
        every feature is explained.

    Attributes
    ----------
    coef_ : ndarray of shape (n_labels, n_features)
        The known labels' weights on the scaled features. Zero for a constant label.
    objective_history_ : ndarray of shape (n_iter_,)
        The objective after each iteration. It can rise, as rescaling U is no descent step.
    n_iter_ : int
    converged_ : bool
        Whether ``tol`` was met.

    References
    ----------
    Huang, Xu, Wang, Feng and Yamanishi. Discovering latent class labels for multi-label learning.
    IJCAI 2020.
    """

    def __init__(
        self,
        n_latent: int = 10,
        *,
        reconstruction: float = 1000.0,
        consistency: float = 1000.0,
        correlation: float = 1.0,
        sparsity: float = 0.1,
        latent_confidence: float = 0.5,
        init: Literal["ridge", "random"] = "ridge",
        max_iter: int = 20,
        tol: float = 1e-3,
        latent_threshold: float | Literal["two_means", "mean"] = "two_means",
        normalize: Normalize = "auto",
        threshold: Threshold = "global_f1",
        random_state: Seed = None,
    ) -> None:
        self.n_latent = n_latent
        self.reconstruction = reconstruction
        self.consistency = consistency
        self.correlation = correlation
        self.sparsity = sparsity
        self.latent_confidence = latent_confidence
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.latent_threshold = latent_threshold
        self.normalize = normalize
        self.threshold = threshold
        self.random_state = random_state

    def _check_params(self) -> None:
        check_integer("n_latent", self.n_latent, 0)
        check_number("reconstruction", self.reconstruction, strict=True)
        check_number("consistency", self.consistency, strict=True)
        check_number("correlation", self.correlation)
        check_number("sparsity", self.sparsity)
        check_number("latent_confidence", self.latent_confidence, 0, 1)
        check_choice("init", self.init, ("ridge", "random"))
        check_integer("max_iter", self.max_iter, 1)
        check_number("tol", self.tol)
        if isinstance(self.latent_threshold, str):
            check_choice("latent_threshold", self.latent_threshold, LATENT_CUTS)
        else:
            check_number("latent_threshold", self.latent_threshold, -np.inf, strict=True)
        check_choice("normalize", self.normalize, NORMALIZE_CHOICES)

    def _fit(self, X: Matrix, Y: Labels) -> None:
        self._scale = Scaling.fit(X, self.normalize)
        rows = self._scale(X)
        (solution,) = self._problem(rows, Y).solve(self._ratio, [self._settings], record=True)
        if not np.isfinite(solution.W).all():
            raise FloatingPointError("DLCL overflowed. Set normalize='auto', or lower correlation.")
        self._weights, latent_weights = np.hsplit(solution.W.astype(np.float64), [Y.shape[1]])
        self.coef_, self.latent_coef_ = self._widen(self._weights).T, latent_weights.T
        self.objective_history_ = solution.history @ [1, self.reconstruction, self.consistency]
        self.n_iter_, self.converged_ = len(solution.history), solution.converged
        if isinstance(self.latent_threshold, str):
            self.latent_thresholds_ = LATENT_CUTS[self.latent_threshold](rows @ latent_weights)
        else:
            self.latent_thresholds_ = np.full(self.n_latent, float(self.latent_threshold))

    def _predict_scores(self, X: Matrix) -> Floats:
        return self._scale(X) @ self._weights

    def latent_margins(self) -> tuple[Scaling, LinearModel]:
        """A scaling, and a linear model on it that is positive for a discovered label's rows."""
        return self._scale, LinearModel(self.latent_coef_.T, -self.latent_thresholds_)

    def _predict_latent_scores(self, X: Matrix) -> Floats:
        return self._scale(X) @ self.latent_coef_.T

    def _grid_scores(
        self, X: Matrix, Y: Labels, X_new: Matrix, models: Sequence[Self]
    ) -> Iterator[GridScores | None]:
        def from_one_start(rows: Matrix, group: Sequence[Self]) -> Iterator[LinearModel | None]:
            on_one_path = partial(_weights_on_one_path, group[0]._problem(rows, Y))
            for W in in_groups(group, lambda model: model._ratio, on_one_path):
                known = LinearModel(W[:, : Y.shape[1]].astype(np.float64))
                yield known if np.isfinite(W).all() else None

        return linear_grid(X, X_new, models, from_one_start, ["n_latent", "init", "random_state"])

    def _problem(self, rows: Matrix, Y: Labels) -> DLCLProblem:
        random = check_random_state(self.random_state)
        return DLCLProblem(rows.astype(np.float32), Y, self.n_latent, self.init, random)

    @property
    def _ratio(self) -> float:
        return self.reconstruction / self.consistency

    @property
    def _settings(self) -> Settings:
        return Settings(
            self.correlation, self.sparsity, self.latent_confidence, self.max_iter, self.tol
        )


def _weights_on_one_path(problem: DLCLProblem, models: Sequence[DLCL]) -> Iterator[Floats]:
    """W for each of some models with one λ1 / λ2. Equal models are fitted once."""
    distinct = list(dict.fromkeys(model._settings for model in models))
    batch_size = max(1, MAX_BATCH_WEIGHTS // max(problem.W.size, 1))
    weights: dict[Settings, Floats] = {}
    for model in models:
        if model._settings not in weights:
            batch = distinct[len(weights) : len(weights) + batch_size]
            solutions = problem.solve(model._ratio, batch)
            weights.update(zip(batch, (solution.W for solution in solutions), strict=True))
        yield weights[model._settings]
