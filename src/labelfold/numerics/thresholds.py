"""Cuts that turn scores into label sets. A label is predicted when its score exceeds its cut."""

from numbers import Real
from typing import Literal, TypeAlias

import numpy as np

from labelfold.typing import Floats, Labels

Threshold: TypeAlias = float | Literal["global_f1", "per_label_f1"]
TUNED_THRESHOLDS = ("global_f1", "per_label_f1")


def check_threshold(threshold: object) -> None:
    """Refuse anything but a finite number or the name of a tuning rule."""
    if threshold in TUNED_THRESHOLDS:
        return
    if not isinstance(threshold, Real) or not np.isfinite(float(threshold)):
        raise ValueError(
            f"threshold must be a number, 'global_f1' or 'per_label_f1', not {threshold!r}."
        )


def tune_thresholds(rule: str, Y: Labels, scores: Floats) -> Floats:
    """One cut per label: all equal and best for micro F1, or each best for its label's F1."""
    if rule == "global_f1":
        return np.full(Y.shape[1], best_f1_cut(Y.ravel(), scores.ravel()))
    return np.array([best_f1_cut(y, column) for y, column in zip(Y.T, scores.T, strict=True)])


def best_f1_cut(y: Labels, scores: Floats) -> float:
    """The cut with the highest F1, halfway between the scores on either side of it."""
    positives = np.sort(scores[y == 1])
    if not positives.size:
        return float(scores.max())
    ordered = np.sort(scores)
    # F1 can only peak just below the score of a positive.
    n_below = np.searchsorted(ordered, positives)
    hits = positives.size - np.searchsorted(positives, positives)
    best = np.argmax(hits / (ordered.size - n_below + positives.size))
    lowest_kept = float(positives[best])
    highest_dropped = float(ordered[n_below[best] - 1]) if n_below[best] else lowest_kept - 1
    return min((lowest_kept + highest_dropped) / 2, np.nextafter(lowest_kept, -np.inf))
