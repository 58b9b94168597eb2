"""A Gaussian process that is told the signs of some of its values, each under Gaussian noise.

The answers are taken in turn, and each keeps the exact mean and variance that it leads to (assumed
density filtering). With a wide prior, Laplace's approximation would learn too little from them.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from labelfold.numerics.compiled import kernel
from labelfold.typing import Booleans, Floats

# Beyond this many standard deviations, the normal tail underflows.
_FARTHEST = 30.0


class Posterior(NamedTuple):
    """The mean at a row is its prior mean, plus its covariances with the answers times ``dual``."""

    dual: Floats
    # Answers are like observations with Gaussian noise of covariance N, and (K + N)⁻¹ is
    # U⁻¹ G² U⁻ᵀ for this unit upper triangular U and the diagonal G of ``gains``.
    triangle: Floats
    gains: Floats

    def explained(self, covariances: Floats) -> Floats:
        """What the answers take from the covariance of some rows, given that of answers by rows."""
        if not len(self.gains):
            return np.zeros((covariances.shape[1],) * 2)
        root = solve_triangular(
            self.triangle, covariances, trans="T", unit_diagonal=True, check_finite=False
        )
        root *= self.gains[:, None]
        return root.T @ root


def fit_posterior(
    covariance: Floats, means: Floats, values: Booleans, noise: float, surprise: float = _FARTHEST
) -> Posterior:
    """``noise`` is a variance. No answer counts as over ``surprise`` deviations from the mean."""
    return Posterior(*_filter(covariance, means.astype(float), values, noise, surprise))


@kernel
def _filter(
    covariance: Floats, means: Floats, values: Booleans, noise: float, surprise: float
) -> tuple[Floats, Floats, Floats]:
    n = len(values)
    left, triangle = np.zeros(n), np.zeros((n, n))
    dual, gains = np.zeros(n), np.zeros(n)
    for i in range(n):
        # The covariance of this answer with the later ones, given the earlier ones.
        for j in range(i, n):
            left[j] = covariance[i, j]
        for k in range(i):
            earlier, later = triangle[k, i:], left[i:]
            share = earlier[0] / gains[k] ** 2
            for j in range(n - i):
                later[j] -= share * earlier[j]
        sign, deviation = 1.0 if values[i] else -1.0, math.sqrt(noise + max(left[i], 0.0))
        z = min(max(sign * means[i] / deviation, -surprise), 8.0)
        ratio = math.sqrt(2 / math.pi) * math.exp(-z * z / 2) / math.erfc(-z / math.sqrt(2))
        dual[i], gains[i] = sign * ratio / deviation, math.sqrt(ratio * (z + ratio)) / deviation
        for j in range(i + 1, n):
            means[j] += dual[i] * left[j]
            triangle[i, j] = gains[i] ** 2 * left[j]
    for i in range(n - 1, -1, -1):
        for j in range(i + 1, n):
            dual[i] -= triangle[i, j] * dual[j]
    return dual, triangle, gains
