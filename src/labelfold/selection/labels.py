"""Which labels a study uses, and which of those it hides."""

import math

import numpy as np

from labelfold.errors import DataError
from labelfold.typing import Floats, Integers, Labels


def imbalance_ratios(Y: Labels) -> Floats:
    """For each label, the size of its larger class over that of its smaller; infinite if empty."""
    positives = Y.sum(axis=0)
    smaller = np.minimum(positives, len(Y) - positives)
    with np.errstate(divide="ignore"):
        return (len(Y) - smaller) / smaller


def filter_labels(Y: Labels, min_positives: int, max_imbalance: float | None) -> Integers:
    """The labels that are frequent and balanced enough."""
    kept = Y.sum(axis=0) >= min_positives
    if max_imbalance is not None:
        kept &= imbalance_ratios(Y) <= max_imbalance
    if not kept.any():
        raise DataError("No label passes the study's min_positives and max_imbalance.")
    return np.flatnonzero(kept)


def hide_labels(
    labels: Integers, known_share: float, seed: int | None = None
) -> tuple[Integers, Integers]:
    """Divide labels into known and hidden: the last are hidden, or random ones given a seed.

    The number of known labels is rounded, halves upwards. A share below 1 hides at least one.
    """
    if known_share < 1 and len(labels) < 2:
        raise DataError("The dataset has a single label, so none can be hidden.")
    # The inner rounding keeps 0.7 * 45 = 31.499999999999996 a half.
    n_known = math.floor(round(known_share * len(labels), 9) + 0.5)
    n_known = min(max(n_known, 1), len(labels) - (known_share < 1))
    order = labels if seed is None else np.random.default_rng(seed).permutation(labels)
    return np.sort(order[:n_known]), np.sort(order[n_known:])
