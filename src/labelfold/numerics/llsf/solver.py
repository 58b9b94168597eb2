"""The solver of LLSF: ½‖XW − Y‖² + (α/2) tr(R WᵀW) + β‖W‖₁, with R = 1 − label cosines."""

import numpy as np

from labelfold.numerics.products import Design
from labelfold.numerics.proximal import ProximalDescent, cosines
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
    def solve(
        self, correlation: float, sparsity: float, max_iter: int, tol: float, *, record: bool
    ) -> Solution:
        """Descend from the ridge start. Raise ``FloatingPointError`` if W runs away."""
        descent = ProximalDescent(self._design, self._start, sparsity)
        coupling = float(correlation) * self._dissimilarity
        lipschitz = descent.lipschitz(coupling)
        objectives = []
        for _ in range(max_iter):
            descent.step(self._moments, coupling, lipschitz)
            # R is indefinite, so the objective may have no minimum. W = 0 has the error ‖Y‖².
            error = descent.squared_error(self._moments, self._squared_targets)
            if not error <= 2 * self._squared_targets:
                raise FloatingPointError(
                    f"LLSF diverged with correlation={correlation}. Lower correlation, or scale "
                    "the features with normalize='auto'."
                )
            if record:
                objectives.append(error / 2 + descent.penalty(coupling))
            if descent.residual < tol:
                break
        return Solution(descent.W, np.array(objectives), descent.residual < tol)
