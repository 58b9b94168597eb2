"""The Bayesian signed-rank test (Benavoli, Corani, Demšar and Zaffalon, JMLR 18, 2017)."""

import numpy as np

from labelfold.stats.ranks import DECIMALS
from labelfold.typing import Floats

# The weight of one further difference of zero.
_PRIOR = 0.5
# The probabilities are then within about 0.005 of their limits.
_DRAWS = 50_000


def bayesian_signed_rank(differences: Floats, rope: float) -> dict[str, float]:
    """The posterior probability that each outcome is the likeliest on a new dataset.

    The outcomes are a difference above ``rope`` ("better"), within it ("equivalent"), and below
    its negative ("worse").
    """
    values = np.concatenate([[0], differences])
    weights = np.random.default_rng(0).dirichlet([_PRIOR] + [1] * len(differences), _DRAWS)
    pair_means = (values[:, None] + values) / 2

    def mass(excess: Floats) -> Floats:
        return ((weights @ np.heaviside(excess.round(DECIMALS), 0.5)) * weights).sum(axis=1)

    better, worse = mass(pair_means - rope), mass(-pair_means - rope)
    masses = np.array([better, 1 - better - worse, worse]).round(DECIMALS)
    # Equal methods tie when there is no region of equivalence.
    likeliest = masses == masses.max(axis=0)
    shares = (likeliest / likeliest.sum(axis=0)).mean(axis=1)
    return dict(zip(("better", "equivalent", "worse"), shares.tolist(), strict=True))
