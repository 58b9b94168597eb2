"""The bundle method for regularised risk minimisation."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import nnls

from labelfold.numerics.solution import Solution
from labelfold.typing import Floats

# A plane is dropped after this many steps without weight, which keeps the dual problem small.
PATIENCE = 15
# Weights whose penalty is below this share of the objective are rounding noise around zero.
NEGLIGIBLE = 1e-14


def minimize_risk(
    plane_at: Callable[[Floats], tuple[Floats, float]],
    n_weights: int,
    penalty: float,
    max_iter: int,
    tol: float,
) -> Solution:
    """Minimise (penalty / 2) ‖w‖² + R(w) for a convex, non-negative risk R.

    ``plane_at(w)`` gives the slope and offset of a plane that touches R from below at w. Each step
    minimises the objective with R replaced by the highest plane so far, which bounds the optimum
    from below. The search ends when the best objective is within ``tol`` of that bound, as a share
    of the objective at w = 0.

    The start, w = 0, is not among the candidates. It can be the optimum, but it ranks nothing.
    The result is then the best of the weights tried on the way there.
    """
    slopes, offsets, idle = np.zeros((1, n_weights)), np.zeros(1), np.zeros(1)
    best = np.zeros(n_weights)
    slope, offset = plane_at(best)
    at_zero = level = offset
    history: list[float] = []
    for _ in range(max_iter):
        kept = idle < PATIENCE
        slopes, offsets = np.vstack([slopes[kept], slope]), np.append(offsets[kept], offset)
        mixture = _simplex_minimum(slopes @ slopes.T / penalty, offsets, level)
        idle = np.where(mixture > 0, 0, np.append(idle[kept], 0) + 1)
        weights = -(mixture @ slopes) / penalty
        size = float(penalty / 2 * weights @ weights)
        bound = float(mixture @ offsets - size)
        level = bound - size
        slope, offset = plane_at(weights)
        objective = float(size + slope @ weights + offset)
        if history and size < NEGLIGIBLE * objective:
            return Solution(best, np.array(history), converged=True)
        if not history or objective < history[-1]:
            best = weights
        history.append(min([objective, *history[-1:]]))
        if history[-1] - bound <= tol * at_zero:
            return Solution(best, np.array(history), converged=True)
    return Solution(best, np.array(history), converged=False)


def _simplex_minimum(quadratic: Floats, linear: Floats, multiplier: float) -> Floats:
    """Minimise ½ aᵀ quadratic a − linearᵀ a over a ≥ 0 with Σa = 1, by non-negative least squares.

    The sum is held by a stiff penalty and then made exact, so the caller's bound stays valid.
    The better the guess at its Lagrange ``multiplier``, the less the penalty has to do.
    """
    stiffness = 1e3 * max(np.abs(linear).max(), 1e-12)
    hessian = quadratic + stiffness
    # Planes can repeat, or outnumber the weights.
    hessian.flat[:: len(linear) + 1] *= 1 + 1e-11
    factor, _ = lapack.dpotrf(hessian)
    target, _ = lapack.dtrtrs(factor, linear - multiplier + stiffness, trans=1)
    mixture, _ = nnls(factor, target, maxiter=100 * len(linear))
    return mixture / mixture.sum()
