"""Turning held-out scores into probabilities."""

from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import isotonic_regression, minimize
from scipy.special import expit, logit

from labelfold.typing import Booleans, Floats, Labels

# The precisions of the normal priors that hold a label's slope near 1 and its offset near 0.
SLOPE_PRECISION, OFFSET_PRECISION = 10.0, 2.0
LEAST_SLOPE = 0.05
# Log-odds gained over the whole range of the scores, so that the curve has no flat part.
TILT = 1e-3


class Calibration(NamedTuple):
    """One rising curve from scores to log-odds, and then a slope and an offset per label.

    The curve is an isotonic regression over all labels, which serves the rare ones. A frequent
    label has the evidence to depart from it.
    """

    knots: Floats
    log_odds: Floats
    slopes: Floats
    offsets: Floats

    @classmethod
    def fit(cls, scores: Floats, Y: Labels, usable: Booleans) -> Self:
        """Fit to the ``usable`` entries of held-out ``scores``, of which there must be one."""
        knots, log_odds = _rising_curve(scores[usable], Y[usable])
        return cls(knots, log_odds, *_adjust_labels(np.interp(scores, knots, log_odds), Y, usable))

    def __call__(self, scores: Floats) -> Floats:
        """The probabilities. Beyond the scores seen in the fit, they stay as at the nearest."""
        return expit(np.interp(scores, self.knots, self.log_odds) * self.slopes + self.offsets)


def _rising_curve(scores: Floats, y: Labels) -> tuple[Floats, Floats]:
    """Isotonic regression, with each step replaced by its centre (Oron and Flournoy, 2017)."""
    values, places, counts = np.unique(scores, return_inverse=True, return_counts=True)
    fit = isotonic_regression(np.bincount(places, y) / counts, weights=counts)
    starts = fit.blocks[:-1]
    centres = np.add.reduceat(values * counts, starts) / fit.weights
    # Half a row at the overall rate joins each step, or the outer ones would be certain.
    prior = (y.sum() + 1) / (len(y) + 2)
    shares = np.maximum.accumulate((fit.x[starts] * fit.weights + prior / 2) / (fit.weights + 0.5))
    knots = np.unique([values[0], *centres, values[-1]])
    tilt = TILT * (knots - knots.mean()) / (np.ptp(knots) or 1)
    return knots, np.interp(knots, centres, logit(shares)) + tilt


def _adjust_labels(log_odds: Floats, Y: Labels, usable: Booleans) -> Floats:
    """Slopes and offsets of shape (2, q), by a penalised logistic regression per label."""
    start, precisions = np.array([1.0, 0.0]), np.array([SLOPE_PRECISION, OFFSET_PRECISION])

    def loss(line: Floats, x: Floats, y: Labels) -> tuple[float, Floats]:
        margins, pull = line[0] * x + line[1], precisions * (line - start)
        errors = expit(margins) - y
        value = np.logaddexp(0, margins).sum() - margins @ y + pull @ (line - start) / 2
        return value, pull + np.array([errors @ x, errors.sum()])

    bounds = [(LEAST_SLOPE, None), (None, None)]
    lines = [
        minimize(loss, start, (x[kept], y[kept]), jac=True, bounds=bounds).x
        for x, y, kept in zip(log_odds.T, Y.T, usable.T, strict=True)
    ]
    return np.transpose(lines)
