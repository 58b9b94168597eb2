"""The structured hinge loss of the F1 score."""

import numpy as np

from labelfold.typing import Booleans, Floats


def most_violating(y: Booleans, scores: Floats) -> tuple[Booleans, float]:
    """The z in {0, 1}ⁿ that maximises 1 − F1(y, z) + zᵀ scores, and its 1 − F1(y, z).

    With a true and b false positives, the best z takes the highest scores of each class, and
    F1 = 2a / (a + b + P), where P > 0 counts the positives. The maximand is concave in b, so a
    bisection finds the best b for every a at once. This is exact and takes O(n log n).
    """
    positives, negatives = _by_falling_score(y, scores), _by_falling_score(~y, scores)
    negative_scores = np.append(scores[negatives], -np.inf)
    hits = np.arange(len(positives) + 1)
    sizes = hits + len(positives)
    # One more false positive adds its score, and between 0 and 1 / (2P) to the loss.
    low, high = np.searchsorted(-negative_scores, [0, 0.5 / len(positives)])
    misses = np.full(len(hits), low)
    for bit in reversed(range(int(high - low).bit_length())):
        last = np.minimum(misses + (2**bit - 1), high)
        total = sizes + last
        pays = negative_scores[last] * total * (total + 1) + 2 * hits > 0
        misses = np.where(pays, last + 1, misses)
    losses = 1 - 2 * hits / (sizes + misses)
    gains = _running_totals(scores[positives]) + _running_totals(negative_scores)[misses]
    best = np.argmax(losses + gains)
    z = np.zeros_like(y)
    z[positives[:best]] = z[negatives[: misses[best]]] = True
    return z, float(losses[best])


def _by_falling_score(selected: Booleans, scores: Floats) -> np.ndarray:
    rows = np.flatnonzero(selected)
    return rows[np.argsort(-scores[rows])]


def _running_totals(values: Floats) -> Floats:
    return np.concatenate([[0], np.cumsum(values)])
