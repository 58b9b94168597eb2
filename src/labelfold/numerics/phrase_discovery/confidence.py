"""The chance that a candidate is a real label."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from labelfold.numerics.phrase_discovery.candidates import Pool
from labelfold.typing import Floats

# With this many known labels, half of what few labels add to the log-odds is gone.
FEW_LABELS = 5
# The chance falls away for a candidate with no more rows than this.
FEW_ROWS = 6.0


def signs(pool: Pool, chances: Floats, index: int, n_known: int) -> dict[str, float]:
    """What speaks for a candidate, given the ``chances`` that earlier choices have left to all."""
    return {
        "intercept": 1.0,
        # A real label is believed in under many guises.
        "chance_nearby": float(np.log(pool.agreement[index] ** 3 @ chances + 1e-12)),
        "breadth": float(np.sqrt(pool.shares[index])),
        # The fewer labels are known, the more are left to find.
        "few_known": 1 / (1 + n_known / FEW_LABELS),
    }


def confidence(found: Mapping[str, float], weights: Mapping[str, float], n_rows: float) -> float:
    """A logistic regression on the ``signs`` of a candidate with so many rows."""
    log_odds = sum(weight * found[name] for name, weight in weights.items())
    return float(expit(log_odds) * -np.expm1(-n_rows / FEW_ROWS))
