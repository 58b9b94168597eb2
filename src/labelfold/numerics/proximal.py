"""Accelerated proximal gradient steps for least squares with coupled, sparse label weights."""

import math

import numpy as np

from labelfold.numerics.compiled import kernel
from labelfold.numerics.gram import spectral_norm
from labelfold.numerics.products import Design
from labelfold.typing import Floats


class ProximalDescent:
    """Steps on ½‖XW − Y‖² + ½ tr(W A Wᵀ) + sparsity ‖W‖₁ (Beck and Teboulle, 2009).

    Y enters only through XᵀY. Both it and the coupling A may change from step to step.

    Attributes
    ----------
    W : ndarray of shape (d, l)
    gram_W : ndarray of shape (d, l)
        XᵀXW.
    momentum : float
        The next step starts from W plus this share of its last change.
    residual : float
        The norm of the last proximal gradient, relative to ‖XᵀY‖. It is 0 at a minimum.
    """

    def __init__(self, design: Design, start: Floats, sparsity: float) -> None:
        self._design, self._sparsity = design, float(sparsity)
        self.W = np.array(start, dtype=design.dtype, order="C")
        self.gram_W = self._previous_gram_W = design.gram_dot(self.W)
        self.residual = math.inf
        self._ahead, self._pace, self.momentum = self.W.copy(), 1.0, design.dtype.type(0)

    def lipschitz(self, coupling: Floats) -> float:
        """√(2‖XᵀX‖² + 2‖A‖²), which bounds the Lipschitz constant of the gradient."""
        return math.sqrt(2) * math.hypot(self._design.gram_norm, spectral_norm(coupling)) or 1.0

    def step(self, moments: Floats, coupling: Floats, lipschitz: float) -> None:
        """Move W once, given XᵀY and A."""
        pace = (1 + math.sqrt(4 * self._pace**2 + 1)) / 2
        real = self.W.dtype.type
        momentum, rate = real((self._pace - 1) / pace), real(1 / lipschitz)
        gradient = self._ahead @ coupling
        _add_fit_gradient(gradient, self.gram_W, self._previous_gram_W, self.momentum, moments)
        moved = _move(self.W, self._ahead, gradient, rate, rate * self._sparsity, momentum)
        self.residual = lipschitz * math.sqrt(moved / (inner(moments, moments) or 1))
        self._previous_gram_W, self.gram_W = self.gram_W, self._design.gram_dot(self.W)
        self._pace, self.momentum = pace, momentum

    def squared_error(self, moments: Floats, squared_targets: float) -> float:
        """‖XW − Y‖², given XᵀY and ‖Y‖²."""
        return inner(self.W, self.gram_W) - 2 * inner(self.W, moments) + squared_targets

    def penalty(self, coupling: Floats) -> float:
        """½ tr(W A Wᵀ) + sparsity ‖W‖₁."""
        absolute = float(np.abs(self.W).sum())
        return inner(self.W.T @ self.W, coupling) / 2 + self._sparsity * absolute


@kernel
def _add_fit_gradient(
    gradient: Floats, gram_W: Floats, previous: Floats, momentum: np.floating, moments: Floats
) -> None:
    """Add XᵀXW − XᵀY at the extrapolated W. By linearity, that takes no product with XᵀX."""
    for i in range(len(gradient)):
        for j in range(gradient.shape[1]):
            ahead = gram_W[i, j] + momentum * (gram_W[i, j] - previous[i, j])
            gradient[i, j] += ahead - moments[i, j]


@kernel
def _move(
    W: Floats,
    ahead: Floats,
    gradient: Floats,
    rate: np.floating,
    shrink: np.floating,
    momentum: np.floating,
) -> float:
    """In place: step from ``ahead``, soft-threshold, extrapolate. Returns the squared step."""
    moved = 0.0
    for i in range(len(W)):
        in_row = W.dtype.type(0)
        for j in range(W.shape[1]):
            value = ahead[i, j] - rate * gradient[i, j]
            value -= min(max(value, -shrink), shrink)
            in_row += (value - ahead[i, j]) * (value - ahead[i, j])
            ahead[i, j] = value + momentum * (value - W[i, j])
            W[i, j] = value
        moved += float(in_row)
    return moved


def inner(A: Floats, B: Floats) -> float:
    """tr(AᵀB). Not from BLAS, whose sum depends on the number of threads."""
    return float(np.einsum("ij,ij->i", A, B).sum(dtype=np.float64))


def cosines(gram: Floats) -> Floats:
    """The cosines between columns, from their inner products. Zero for a column of zeros."""
    lengths = np.sqrt(gram.diagonal().clip(min=0))
    lengths[lengths == 0] = np.inf
    return gram / lengths / lengths[:, None]
