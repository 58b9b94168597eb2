"""Labels that all training rows have, or none. Nothing can be learnt about them."""

import numpy as np
from numpy.typing import ArrayLike

from labelfold.typing import Booleans, Floats, Labels

# Lies between the scores of the labels that never occur and of those that always do.
CONSTANT_THRESHOLD = 0.5


def varying_labels(Y: Labels) -> Booleans:
    """Whether each label has both classes."""
    return np.ptp(Y.astype(np.int8, copy=False), axis=0) > 0


def widen(values: np.ndarray, varying: Booleans, fill: object = 0) -> np.ndarray:
    """Spread the last axis of ``values`` from the varying labels over all labels."""
    wide = np.full((*values.shape[:-1], len(varying)), fill, dtype=values.dtype)
    wide[..., varying] = values
    return wide


def with_constant_labels(scores: Floats, varying: Booleans, always: ArrayLike) -> Floats:
    """Scores of all labels: those that ``always`` occur rank first, other constant ones last."""
    if varying.all():
        return scores
    # -1 and 2 wherever that suffices, so that such a label ties across rows.
    lowest = scores.min(axis=1, initial=0, keepdims=True)
    highest = scores.max(axis=1, initial=1, keepdims=True)
    last = np.where(lowest > -1, -1, 2 * lowest)
    first = np.where(highest < 2, 2, 2 * highest)
    return widen(scores, varying, np.where(always, first, last))
