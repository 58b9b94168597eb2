"""Thresholds on calibrated probabilities that suit a measure."""

from itertools import product
from typing import Literal, TypeAlias, get_args

import numpy as np

from labelfold.numerics.thresholds import best_f1_cut
from labelfold.typing import Floats, Labels

Measure: TypeAlias = Literal["micro_f1", "macro_f1", "example_f1", "hamming_loss"]
MEASURES = get_args(Measure)

_EXPONENTS = (0, 0.25, 0.5, 0.75, 1)
_CUTS = np.arange(0.1, 0.96, 0.025)


def choose_thresholds(measure: Measure, Y: Labels, probabilities: Floats) -> tuple[Floats, float]:
    """A threshold for each label and an exponent, from held-out probabilities.

    A label is predicted if its probability exceeds its threshold times the row's highest
    probability to that exponent. The exponent is 0 except for example F1, for which a row with no
    likely label gains from a guess.
    """
    if measure == "macro_f1":
        columns = zip(Y.T, probabilities.T, strict=True)
        return np.array([_expected_f1_cut(y, column) for y, column in columns]), 0.0
    cut, exponent = 0.5, 0.0
    if measure == "micro_f1":
        cut = best_f1_cut(Y.ravel(), probabilities.ravel())
    elif measure == "example_f1":
        cut, exponent = _example_f1_rule(Y, probabilities)
    return np.full(Y.shape[1], cut), exponent


def _expected_f1_cut(y: Labels, probabilities: Floats) -> float:
    """Half the best F1, which is the best cut on calibrated probabilities (Lipton et al., 2014).

    A rare label has too few positives to measure its F1, so that is averaged with the F1 that the
    probabilities themselves lead one to expect.
    """
    order = np.argsort(-probabilities)
    hits = np.cumsum((y[order] + probabilities[order]) / 2, dtype=np.float64)
    return float(np.max(hits / (np.arange(1, len(y) + 1) + hits[-1])))


def _example_f1_rule(Y: Labels, probabilities: Floats) -> tuple[float, float]:
    best, n_true = probabilities.max(axis=1), Y.sum(axis=1)
    rows, labels = np.nonzero(probabilities > _CUTS[0] * best[:, None])
    values, truth = probabilities[rows, labels], Y[rows, labels]

    def example_f1(rule: tuple[float, float]) -> float:
        cut, exponent = rule
        chosen = values > (cut * best**exponent)[rows]
        hits = np.bincount(rows, chosen * truth, len(Y))
        sizes = np.bincount(rows, chosen, len(Y)) + n_true
        return float(np.where(sizes > 0, 2 * hits / np.maximum(sizes, 1), 1).mean())

    cut, exponent = max(product(_CUTS, _EXPONENTS), key=example_f1)
    return float(cut), float(exponent)
