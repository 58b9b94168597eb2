"""Accelerated proximal gradient steps for least squares with coupled, sparse label weights."""

import math

import numpy as np

from labelfold.numerics.products import Design
from labelfold.numerics.spectral import spectral_norm
from labelfold.typing import Floats


class ProximalDescent:
    """Steps on ½‖XW − Y‖² + ½ tr(W A Wᵀ) + sparsity ‖W‖₁ (Beck and Teboulle, 2009).

    Y enters only through XᵀY. Both it and the coupling A may change from step to step.

    Attributes
    ----------
    W : ndarray of shape (d, l)
    gram_W : ndarray of shape (d, l)
        XᵀXW.
    change : float
        The length of the last step, relative to ‖W‖.
    """

    def __init__(self, design: Design, start: Floats, sparsity: float) -> None:
        self._design, self._sparsity = design, float(sparsity)
        self.W = self._ahead = np.ascontiguousarray(start, dtype=design.dtype)
        self.gram_W = self._gram_ahead = design.gram_dot(self.W)
        self.change = math.inf
        self._pace = 1.0

    def lipschitz(self, coupling: Floats) -> float:
        """√(2‖XᵀX‖² + 2‖A‖²), which bounds the Lipschitz constant of the gradient."""
        return math.sqrt(2) * math.hypot(self._design.gram_norm, spectral_norm(coupling)) or 1.0

    def step(self, moments: Floats, coupling: Floats, lipschitz: float) -> None:
        """Move W once, given XᵀY and A."""
        gradient = self._ahead @ coupling
        gradient += self._gram_ahead
        gradient -= moments
        W = soft_threshold(self._ahead - gradient / lipschitz, self._sparsity / lipschitz)
        gram_W, move = self._design.gram_dot(W), W - self.W
        pace = (1 + math.sqrt(4 * self._pace**2 + 1)) / 2
        momentum = (self._pace - 1) / pace
        self._ahead = W + momentum * move
        # By linearity, which saves a second product with XᵀX.
        self._gram_ahead = gram_W + momentum * (gram_W - self.gram_W)
        self.change = math.sqrt(inner(move, move) / (inner(W, W) or 1))
        self.W, self.gram_W, self._pace = W, gram_W, pace

    def objective(self, moments: Floats, coupling: Floats, squared_targets: float) -> float:
        """The objective at W, given XᵀY, A and ‖Y‖²."""
        quadratic = inner(self.W, self.gram_W + self.W @ coupling - 2 * moments)
        return (quadratic + squared_targets) / 2 + self._sparsity * float(np.abs(self.W).sum())


def soft_threshold(values: Floats, amount: float) -> Floats:
    """sign(a) max(|a| − amount, 0), entry by entry."""
    return values - values.clip(-amount, amount)


def inner(A: Floats, B: Floats) -> float:
    """tr(AᵀB). Not from BLAS, whose sum depends on the number of threads."""
    return float(np.einsum("ij,ij->i", A, B).sum(dtype=np.float64))


def cosines(gram: Floats) -> Floats:
    """The cosines between columns, from their inner products. Zero for a column of zeros."""
    lengths = np.sqrt(gram.diagonal().clip(min=0))
    lengths[lengths == 0] = np.inf
    return gram / lengths / lengths[:, None]
