"""Algorithm 1 of Huang et al. (IJCAI 2020), whose equation numbers the comments use.

The latent labels Ȳ are never formed. The classifier needs only XᵀŶ and ŶᵀŶ for Ŷ = [Y Ȳ], and
these follow from the inner products of the factorisation and from XᵀXW.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from labelfold.numerics.compiled import kernel
from labelfold.numerics.dlcl.factorization import (
    Factors,
    LabelFactorization,
    consistency_error,
    guarded_inverse,
)
from labelfold.numerics.dlcl.latent_start import first_latent_labels
from labelfold.numerics.products import Design
from labelfold.numerics.proximal import ProximalDescent, cosines
from labelfold.numerics.solution import Solution
from labelfold.typing import Floats, Labels, Matrix

# β is searched among the multiples of 1 / BLEND_STEPS between 0 and 1.
BLEND_STEPS = 20


class Settings(NamedTuple):
    """What may differ between classifiers that share a factorisation."""

    correlation: float
    sparsity: float
    latent_confidence: float
    max_iter: int
    tol: float


class DLCLProblem:
    """One training set and one starting point. The work is done in the precision of X."""

    def __init__(
        self, X: Matrix, Y: Labels, n_latent: int, init: str, random: np.random.RandomState
    ) -> None:
        self.design, self.Y = Design(X), Y
        self._factorization = LabelFactorization(self.design, Y)
        # Of the first U, the algorithm only ever reads the latent columns.
        latent = random.random_sample((len(Y), n_latent))
        if init == "ridge":
            guess = first_latent_labels(self.design, Y, n_latent)
            latent[:, : guess.shape[1]] = guess
        targets = np.hstack([Y, latent], dtype=X.dtype)
        self.moments, self.label_gram = self.design.transposed_dot(targets), targets.T @ targets
        if init == "ridge":
            self.W = self.design.ridge(self.moments)
            self._V = guarded_inverse(self.label_gram) @ self.moments.T  # (13)
        else:
            self.W = random.random_sample(self.moments.shape)
            self._V = random.random_sample(self.moments.shape[::-1])

    def solve(
        self, ratio: float, settings: Sequence[Settings], *, record: bool = False
    ) -> list[Solution]:
        """One solution per entry of ``settings``, in step on the path for λ1 / λ2 = ``ratio``.

        A row of its history holds the sum of the terms of (2) in W, ½‖X − UV‖² and ½‖UP − Y‖².
        """
        classifiers = [_Classifier(self, entry, record) for entry in settings]
        path = self._factorization.path(self._V, ratio)
        with np.errstate(over="ignore", invalid="ignore"):
            while running := [each for each in classifiers if not each.finished]:
                factors = next(path)
                for classifier in running:
                    classifier.iterate(factors)
        return [classifier.solution() for classifier in classifiers]


class _Classifier:
    """The part of the algorithm's state that depends on the settings: W and Ȳ."""

    def __init__(self, problem: DLCLProblem, settings: Settings, record: bool) -> None:
        self._problem, self._settings, self._record = problem, settings, record
        self._descent = ProximalDescent(problem.design, problem.W, settings.sparsity)
        self._moments, self._label_gram = problem.moments.copy(), problem.label_gram.copy()
        self._blend_step = BLEND_STEPS - 1
        self._terms: list[tuple[float, float, float]] = []
        self._n_iter = 0

    @property
    def finished(self) -> bool:
        return self._converged or self._n_iter == self._settings.max_iter

    @property
    def _converged(self) -> bool:
        return self._descent.residual < self._settings.tol

    def solution(self) -> Solution:
        return Solution(self._descent.W, np.array(self._terms), self._converged)

    def iterate(self, factors: Factors) -> None:
        """Lines 5 to 13, given the result of lines 9 and 10."""
        descent, Y, coupling = self._descent, self._problem.Y, self._coupling()
        descent.step(self._moments, coupling, descent.lipschitz(coupling))  # (6) to (8)
        if len(coupling) > Y.shape[1]:
            scores = self._problem.design.dot(descent.W[:, : Y.shape[1]])
            self._blend_step = best_blend_step(Y, factors.U, scores, self._blend_step)  # (14)
            self._update_latent_labels(factors, self._blend_step / BLEND_STEPS)
        self._n_iter += 1
        if self._record:
            squared_targets = float(self._label_gram.trace(dtype=np.float64))
            fit = descent.squared_error(self._moments, squared_targets) / 2
            fit += descent.penalty(coupling)
            consistency = consistency_error(factors.U, Y)
            self._terms.append((fit, factors.reconstruction_error / 2, consistency / 2))

    def _coupling(self) -> Floats:
        """λ3 L, where L is the Laplacian of C ⊙ R."""
        q = self._problem.Y.shape[1]
        weights = cosines(self._label_gram)
        weights[q:] *= self._settings.latent_confidence  # (3)
        weights[:q, q:] *= self._settings.latent_confidence
        return float(self._settings.correlation) * (np.diag(weights.sum(axis=1)) - weights)

    def _update_latent_labels(self, factors: Factors, beta: float) -> None:
        """Equation (15), Ȳ = βU + (1 − β)XW on the latent columns, applied to XᵀŶ and ŶᵀŶ."""
        q = self._problem.Y.shape[1]
        W, XtU = (1 - beta) * self._descent.W[:, q:], factors.XtU[:, q:]
        self._moments[:, q:] = beta * XtU + (1 - beta) * self._descent.gram_W[:, q:]
        # The second terms of YᵀȲ and ȲᵀȲ are both (XᵀŶ)ᵀW.
        columns = self._moments.T @ W
        columns[:q] += beta * factors.YtU[:, q:]
        columns[q:] += beta * (beta * factors.UtU[q:, q:] + W.T @ XtU)
        self._label_gram[:, q:] = columns
        self._label_gram[q:, :q] = columns[:q].T


def best_blend_step(Y: Labels, U: Floats, scores: Floats, start: int) -> int:
    """The step of β that minimises ‖Y − βUP − (1 − β) scores‖₁.

    The loss is convex in β, so it is enough to walk downhill from the last answer.
    """
    step = start
    for _ in range(BLEND_STEPS):
        betas = (np.arange(step - 1, step + 2) / BLEND_STEPS).astype(U.dtype)
        below, here, above = _blend_losses(Y, U, scores, betas)
        if below < here and step > 1:
            step -= 1
        elif above < here and step < BLEND_STEPS - 1:
            step += 1
        else:
            break
    return step


@kernel
def _blend_losses(Y: Labels, U: Floats, scores: Floats, betas: Floats) -> Floats:
    """The loss of (14) at three values of β, in one pass."""
    losses = np.zeros(3)
    first, second, third = betas[0], betas[1], betas[2]
    for i in range(len(Y)):
        below = here = above = scores.dtype.type(0)
        for j in range(Y.shape[1]):
            error, slope = scores.dtype.type(Y[i, j]) - scores[i, j], U[i, j] - scores[i, j]
            below += abs(error - first * slope)
            here += abs(error - second * slope)
            above += abs(error - third * slope)
        losses[0] += below
        losses[1] += here
        losses[2] += above
    return losses
