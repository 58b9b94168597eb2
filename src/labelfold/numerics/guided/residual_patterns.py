"""Labels in dense features, as patterns that are added to a minority of the rows."""

import numpy as np
from scipy import linalg

from labelfold.numerics.components import skewed_components
from labelfold.numerics.guided.residual_topics import Residual
from labelfold.numerics.two_means import two_means_cuts
from labelfold.typing import Booleans, Floats, Labels, Matrix

N_REFITS = 12


def pattern_members(X: Floats, Y: Labels, count: int) -> Booleans:
    """The rows of ``count`` patterns beside those of ``Y``. They repeat if X has too few."""
    fit = Residual(X, Y)
    amounts = skewed_components(X - fit.known @ fit.B, count)
    members, k = amounts > two_means_cuts(amounts), amounts.shape[1]
    for _ in range(N_REFITS):
        # A label is on or off: fit the patterns to the members, then the members to the patterns.
        fit = Residual(X, np.hstack([members, Y]))
        amounts = (X - fit.known[:, k:] @ fit.B[k:]) @ linalg.pinv(fit.B[:k])
        members = amounts > two_means_cuts(amounts)
    return members[:, np.arange(count) % k]


def label_effects(X: Matrix, Y: Labels, found: Booleans) -> Floats:
    """What each column of ``found`` adds to the features, with all other labels held fixed."""
    return Residual(X, np.hstack([found, Y])).B[: found.shape[1]]
