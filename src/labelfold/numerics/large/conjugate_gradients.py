"""Ridge regression by preconditioned conjugate gradients, where no Gram matrix can be formed."""

import math
import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from labelfold.numerics.compiled import kernel
from labelfold.numerics.gram import gram_matrix, solve_shifted
from labelfold.numerics.large.sparse_product import as_factor
from labelfold.numerics.scaling import squared_lengths
from labelfold.typing import Floats, Matrix

MAX_STEPS = 1000
# About what steps in float32 can reach.
ROUGH_TOLERANCE = 1e-6
# Targets that are solved in step. So few keep the solver's state in the cache.
BATCH = 32
MOST_LEADING = 3000


class NormalEquations:
    """(XᵀX − ccᵀ + penalty I)W = B. The ``centre`` c is √n times X's column means, or zeros.

    The preconditioner is exact on the leading features, those that vary most, and diagonal on the
    others. In text the leading ones are the common words, which slow the descent most. The steps
    are taken in float32, and continued in the precision of X if that leaves too large a residual.
    """

    def __init__(self, X: Matrix, centre: Floats) -> None:
        self._centre, self._dtype = centre, X.dtype
        self._scatter = (squared_lengths(X.T) - centre**2).clip(min=0)
        if not np.isfinite(self._scatter).all():
            raise ValueError("The features are too large to square. Set normalize='auto'.")
        # As many as keep the preconditioner cheaper than the products with X.
        count = min(math.isqrt(X.size), X.shape[0], MOST_LEADING)
        self._leading = leading = np.argsort(-self._scatter, kind="stable")[:count]
        self._leading_gram = gram_matrix(X[:, leading].astype(np.float64))
        self._leading_gram -= np.outer(centre[leading], centre[leading])
        with np.errstate(over="ignore"):
            stages = [X.astype(dtype, copy=False) for dtype in {np.dtype("float32"), X.dtype}]
        self._factors = {each.dtype: (as_factor(each), as_factor(each.T)) for each in stages}

    @np.errstate(over="ignore", invalid="ignore")
    def solve(self, penalty: float, B: Floats, tol: float) -> Floats:
        """W for a positive ``penalty``, with each column's residual below the share ``tol`` of B.

        Both are measured through the preconditioner, so that the features' units do not matter.
        """
        inverse = solve_shifted(self._leading_gram, penalty, np.eye(len(self._leading)))
        diagonal = 1 / (self._scatter + penalty)
        diagonal[self._leading] = 0
        rough = inverse.astype(np.float32), diagonal.astype(np.float32)
        exact = inverse.astype(self._dtype, copy=False), diagonal.astype(self._dtype)
        W, converged = np.empty(B.shape, dtype=self._dtype), True
        for start in range(0, B.shape[1], BATCH):
            right = np.ascontiguousarray(B[:, start : start + BATCH], dtype=self._dtype)
            leading = right[self._leading]
            size = _column_dots(leading, inverse @ leading) + diagonal @ right**2
            # A little further than asked, so that rounding does not call for the second descent.
            goal = max(0.95 * tol, ROUGH_TOLERANCE) ** 2 * size
            found, met = self._descend(penalty, right.astype(np.float32), goal, *rough)
            if self._dtype != np.float32:
                found = np.nan_to_num(found, posinf=0, neginf=0).astype(self._dtype)
                residual = right - self._apply(penalty, found)[0]
                correction, met = self._descend(penalty, residual, tol**2 * size, *exact)
                found += correction
            W[:, start : start + BATCH] = found
            converged &= met
        if not converged:
            message = f"Ridge regression did not converge in {MAX_STEPS} steps."
            advice = "Scale the features, or raise the penalty."
            warnings.warn(f"{message} {advice}", ConvergenceWarning, stacklevel=2)
        return W

    def _apply(self, penalty: float, W: Floats) -> tuple[Floats, Floats]:
        """The left side at ``W``, and its inner product with each column of ``W``."""
        X, transposed = self._factors[W.dtype]
        image, centre = transposed @ (X @ W), self._centre.astype(W.dtype)
        return image, _shift(image, W, W.dtype.type(penalty), centre, centre @ W)

    def _descend(
        self, penalty: float, residual: Floats, goal: Floats, inverse: Floats, diagonal: Floats
    ) -> tuple[Floats, bool]:
        """The W that removes ``residual``, which is overwritten, and whether it met ``goal``."""
        W, direction = np.zeros_like(residual), np.zeros_like(residual)
        step = np.zeros(W.shape[1], dtype=W.dtype)
        previous, image = np.ones_like(step), direction
        for _ in range(MAX_STEPS):
            error = _advance(W, residual, direction, image, step, diagonal)
            leading = residual[self._leading]
            solved = inverse @ leading
            error += _column_dots(leading, solved)
            active = np.isfinite(error) & (error > goal)
            if not active.any():
                break
            _turn(direction, residual, diagonal, active * error / np.where(active, previous, 1))
            direction[self._leading] += solved
            image, curvature = self._apply(penalty, direction)
            step, previous = active * error / np.where(active, curvature, 1), error
        return W, not active.any()


def _column_dots(A: Floats, B: Floats) -> Floats:
    return np.einsum("ij,ij->j", A, B)


@kernel
def _shift(image: Floats, W: Floats, penalty: np.floating, centre: Floats, sums: Floats) -> Floats:
    """In place: add the penalty and the centring to XᵀXW. Returns its inner products with W."""
    dots = np.zeros_like(sums)
    for i in range(len(W)):
        share = centre[i]
        for j in range(len(dots)):
            image[i, j] += penalty * W[i, j] - share * sums[j]
            dots[j] += image[i, j] * W[i, j]
    return dots


@kernel
def _advance(
    W: Floats, residual: Floats, direction: Floats, image: Floats, step: Floats, diagonal: Floats
) -> Floats:
    """In place: step along ``direction``. Returns the residual's sums of weighted squares."""
    weighted = np.zeros_like(step)
    for i in range(len(W)):
        weight = diagonal[i]
        for j in range(len(step)):
            W[i, j] += step[j] * direction[i, j]
        for j in range(len(step)):
            value = residual[i, j] = residual[i, j] - step[j] * image[i, j]
            weighted[j] += weight * value * value
    return weighted


@kernel
def _turn(direction: Floats, residual: Floats, diagonal: Floats, momentum: Floats) -> None:
    for i in range(len(direction)):
        weight = diagonal[i]
        for j in range(len(momentum)):
            direction[i, j] = momentum[j] * direction[i, j] + weight * residual[i, j]
