"""The solver of LLSF: ½‖XW − Y‖² + (α/2) tr(R WᵀW) + β‖W‖₁, with R = 1 − label cosines."""

import math

import numpy as np

from labelfold.numerics.products import Design
from labelfold.numerics.proximal import ProximalDescent, cosines, inner
from labelfold.numerics.solution import Solution
from labelfold.typing import Labels, Matrix


class LLSFProblem:
    """One training set and its ridge start. The steps are taken in the precision of X."""

    def __init__(self, X: Matrix, Y: Labels) -> None:
        targets = Y.astype(X.dtype)
        self._design = Design(X)
        self._moments = self._design.transposed_dot(targets)
        self._dissimilarity = 1 - cosines(targets.T @ targets)
        self._squared_targets = int(np.count_nonzero(Y))
        self._start = self._design.ridge(self._moments)

    @np.errstate(over="ignore", invalid="ignore")
    def solve(self, correlation: float, sparsity: float, max_iter: int, tol: float) -> Solution:
        """Descend from the ridge start. Raise ``FloatingPointError`` if W overflows."""
        descent = ProximalDescent(self._design, self._start, sparsity)
        coupling = float(correlation) * self._dissimilarity
        lipschitz = descent.lipschitz(coupling)
        objectives = []
        for _ in range(max_iter):
            descent.step(self._moments, coupling, lipschitz)
            W = descent.W
            smooth = descent.squared_error(self._moments, self._squared_targets)
            smooth += inner(W.T @ W, coupling)
            if not math.isfinite(smooth):
                raise FloatingPointError(
                    f"LLSF overflowed with correlation={correlation}. Lower correlation, or scale "
                    "the features with normalize='auto'."
                )
            objectives.append(smooth / 2 + sparsity * float(np.abs(W).sum()))
            # R is indefinite, so the objective may have no minimum. The authors' code keeps W
            # once this loss, which counts the weights, is no longer positive.
            if descent.residual < tol or smooth + sparsity * np.count_nonzero(W) <= 0:
                break
        return Solution(descent.W, np.array(objectives), descent.residual < tol)
