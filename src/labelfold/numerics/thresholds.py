"""Cuts that turn scores into label sets. A label is predicted when its score exceeds its cut."""

from numbers import Real
from typing import Literal, TypeAlias, get_args

import numpy as np

from labelfold.typing import Floats, Labels

HeldOutRule: TypeAlias = Literal["global_f1", "per_label_f1"]
# As some papers do: on the scores of the very rows that were fitted.
InSampleRule: TypeAlias = Literal["global_f1_in_sample", "per_label_f1_in_sample"]
Threshold: TypeAlias = float | HeldOutRule | InSampleRule
HELD_OUT_RULES = get_args(HeldOutRule)
TUNED_THRESHOLDS = (*HELD_OUT_RULES, *get_args(InSampleRule))
# With a few held-out positives, the best F1 often lies at a cut that accepts most rows.
_MOST_PREDICTIONS_PER_POSITIVE = 2
_MOSTLY_NEGATIVE = 20


def check_threshold(threshold: object) -> None:
    """Refuse anything but a finite number or the name of a tuning rule."""
    if threshold in TUNED_THRESHOLDS:
        return
    if not isinstance(threshold, Real) or not np.isfinite(float(threshold)):
        raise ValueError(
            f"threshold must be a number, 'global_f1' or 'per_label_f1', not {threshold!r}."
        )


def tune_thresholds(rule: str, Y: Labels, scores: Floats) -> Floats:
    """One cut per label: all equal and best for micro F1, or each best for its label's F1.

    A score of NaN is left out. Under "per_label_f1", a label's cut accepts at most twice as many
    rows as have the label. Where no such cut finds a positive, the label gets the common cut.
    """
    scored = ~np.isnan(scores)
    cuts = np.full(Y.shape[1], np.nan)
    if rule.startswith("per_label"):
        most = _MOST_PREDICTIONS_PER_POSITIVE if rule in HELD_OUT_RULES else np.inf
        for label, rows in enumerate(scored.T):
            cuts[label] = _best_cut(Y[rows, label], scores[rows, label], most)
    if np.isnan(cuts).any():
        cuts[np.isnan(cuts)] = best_f1_cut(Y[scored], scores[scored]) if scored.any() else 0.5
    return cuts


def best_f1_cut(y: Labels, scores: Floats) -> float:
    """The cut with the highest F1, halfway between the scores on either side of it."""
    return _best_cut(y, scores, np.inf) if y.any() else float(scores.max())


def _hopeless_cut(positives: Floats, scores: Floats) -> float:
    """A score at or below which no cut has the best F1, as it would accept too many rows."""
    best, n_positives = 0.0, len(positives)
    for lowest in positives[[n_positives >> halvings for halvings in range(1, 7)]]:
        total = np.count_nonzero(scores >= lowest) + n_positives
        if n_positives / total < best:
            return lowest
        best = max(best, np.count_nonzero(positives >= lowest) / total)
    return -np.inf


def _best_cut(y: Labels, scores: Floats, most_per_positive: float) -> float:
    positives = np.sort(scores[y == 1])
    if most_per_positive == np.inf and 0 < len(positives) < len(scores) / _MOSTLY_NEGATIVE:
        # Sorting all would take most of the time.
        scores = scores[scores >= _hopeless_cut(positives, scores)]
    ordered = np.sort(scores)
    # F1 can only peak just below the score of a positive.
    n_below = np.searchsorted(ordered, positives)
    accepted = ordered.size - n_below
    hits = positives.size - np.searchsorted(positives, positives)
    allowed = accepted / max(positives.size, 1) <= most_per_positive
    if not allowed.any():
        return np.nan
    best = np.argmax(allowed * hits / (accepted + positives.size))
    lowest_kept = float(positives[best])
    highest_dropped = float(ordered[n_below[best] - 1]) if n_below[best] else lowest_kept - 1
    return min((lowest_kept + highest_dropped) / 2, np.nextafter(lowest_kept, -np.inf))
