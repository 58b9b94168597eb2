"""The solver of LSML: accelerated proximal gradient steps on C and W in turn."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from labelfold.numerics.gram import spectral_norm
from labelfold.numerics.products import Design
from labelfold.numerics.proximal import ProximalDescent, inner
from labelfold.numerics.solution import Solution
from labelfold.typing import Floats, Labels, Matrix


class Settings(NamedTuple):
    """The parameters of `labelfold.methods.LSML` that the solver reads."""

    consistency: float
    sparsity: float
    recovery_sparsity: float
    correlation: float
    start_penalty: float
    max_iter: int
    tol: float


class LSMLProblem:
    """One training set. W has the precision of X, and C is float64."""

    def __init__(self, X: Matrix, Y: Labels) -> None:
        targets = Y.astype(X.dtype)
        self._design = design = Design(X)
        self._XtY = XtY = design.transposed_dot(targets)
        self._YtY = (targets.T @ targets).astype(np.float64)
        self._start = cache(lambda penalty: design.ridge(XtY, penalty))

    @np.errstate(over="ignore", invalid="ignore")
    def solve(self, settings: Settings) -> tuple[Solution, Floats]:
        """W with its history, and C, from a ridge regression and C = 0."""
        XtY, YtY, consistency = self._XtY, self._YtY, settings.consistency
        descent = ProximalDescent(
            self._design, self._start(settings.start_penalty), settings.sparsity
        )
        fixed_norms = (
            self._design.gram_norm,
            math.sqrt(spectral_norm(XtY.T @ XtY)),
            (1 + consistency) * spectral_norm(YtY),
        )
        C = previous = np.zeros_like(YtY)
        coupling, converged = np.zeros_like(YtY, dtype=XtY.dtype), False
        history: list[float] = []
        while len(history) < settings.max_iter and not converged:
            lipschitz = math.sqrt(2) * math.hypot(*fixed_norms, spectral_norm(coupling))
            ahead = C + descent.momentum * (C - previous)
            gradient = YtY @ ((1 + consistency) * ahead) - consistency * YtY - XtY.T @ descent.W
            moved = ahead - (gradient + settings.recovery_sparsity) / lipschitz
            previous, C = C, np.maximum(moved, 0)
            moments = XtY @ C.astype(XtY.dtype)
            descent.step(moments, coupling, lipschitz)
            laplacian = np.diag(C.sum(axis=1)) - C
            coupling = (settings.correlation * (laplacian + laplacian.T)).astype(XtY.dtype)
            recovered = inner(C, YtY @ C)
            change = recovered - 2 * inner(C, YtY) + YtY.trace()
            fit = (descent.squared_error(moments, recovered) + consistency * change) / 2
            history.append(fit + descent.penalty(coupling) + settings.recovery_sparsity * C.sum())
            if not math.isfinite(history[-1]):
                raise FloatingPointError("LSML overflowed. Set normalize='auto'.")
            converged = len(history) > 1 and math.isclose(*history[-2:], rel_tol=settings.tol)
        return Solution(descent.W, np.array(history), converged), C
