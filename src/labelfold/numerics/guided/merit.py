"""How much a candidate looks like a missing label, and the choice of a varied set of them."""

import numpy as np
from scipy import sparse

from labelfold.numerics.guided.candidates import Candidates
from labelfold.numerics.overlap import f1_of_counts
from labelfold.numerics.scaling import as_dense
from labelfold.typing import Floats, Integers, Labels, Matrix

# Merit is this weighted sum. docs/reference/methods-discovery.md explains the terms.
WEIGHTS = {
    "deficit": 4.5,
    "lead": 0.5,
    "specificity": 3.0,
    "repetition": -3.5,
    "size": 1.0,
    "burstiness": 7.0,
    "coherence": -2.3,
    "broad_coherence": 11.0,
}
# The merit lost for each chosen candidate, times the squared F1 between the two.
REDUNDANCY = 6.0
# Sums over members are divided by this many more, so that tiny candidates show little.
PRIOR_COUNT = 20


def label_deficit(Y: Labels) -> Floats:
    """1 / (1 + the number of known labels) for each row."""
    return 1 / (1 + Y.sum(axis=1))


def standardised(values: Floats) -> Floats:
    """``values`` with mean 0 and variance 1, or zeros if they are all equal."""
    return (values - values.mean()) / values.std() if np.ptp(values) else np.zeros(len(values))


def shared_rows(pool: Candidates, Y: Labels) -> Floats:
    """How many members of each candidate have each label."""
    return as_dense(pool.members @ sparse.csr_array(Y, dtype=np.float32))


def f1_with_labels(pool: Candidates, Y: Labels) -> Floats:
    """The F1 of each candidate against each label, which must have a positive."""
    return f1_of_counts(shared_rows(pool, Y), pool.sizes[:, None] + Y.sum(axis=0))


def specificity(pool: Candidates, Y: Labels) -> Floats:
    """The divergence of the members' known labels from those of all rows.

    A subject keeps company with particular labels. A manner of writing does not.
    """
    seen, expected = shared_rows(pool, Y), np.outer(pool.sizes, Y.mean(axis=0))
    return (seen * np.log((seen + 1) / (expected + 1))).sum(axis=1) / (seen.sum(axis=1) + 10)


def burstiness(X: Matrix) -> Floats:
    """For each word, the mean log of its count over the row's mean count; 0 unless X is counts.

    A text repeats the words that name its subject. What chance would repeat is subtracted.
    """
    counts = sparse.csr_array(X, dtype=np.float64, copy=True)
    counts.eliminate_zeros()
    if counts.min() < 0 or counts.max() <= 1 or (counts.data % 1).any():
        return np.zeros(X.shape[1])
    n_words = np.diff(counts.indptr)
    row_means = counts.sum(axis=1) / np.maximum(n_words, 1)
    counts.data = np.log(counts.data / np.repeat(row_means, n_words))
    n_rows = np.bincount(counts.indices, minlength=X.shape[1])
    # A Poisson count of rate λ that is not 0 has a mean log of about λ log(2) / 2.
    by_chance = -np.log1p(-n_rows / (X.shape[0] + 1)) * np.log(2) / 2
    return counts.sum(axis=0) / (n_rows + 5) - by_chance


def evidence(
    pool: Candidates, Y: Labels, *, lead: Floats, bursts: Floats, scatter: Floats, breadth: float
) -> dict[str, Floats]:
    """The terms of each candidate's merit.

    ``lead``, ``bursts`` and ``scatter`` hold one number per feature: how well it predicts the
    deficit, its burstiness and its sum of squared deviations. ``breadth`` runs from 0, if one
    feature predicts a known label as well as all do, to 1.
    """
    coherence = np.log((pool.scatter + 1e-3) / (pool.weights.power(2) @ scatter + 1e-3))
    return {
        "deficit": pool.members @ standardised(label_deficit(Y)) / (pool.sizes + PRIOR_COUNT),
        "lead": pool.weights @ lead,
        "specificity": specificity(pool, Y),
        "repetition": f1_with_labels(pool, Y).max(axis=1, initial=0),
        "size": np.log(np.maximum(pool.sizes, 1e-9) / len(Y)),
        "burstiness": pool.weights.maximum(0).power(2) @ bursts,
        "coherence": coherence,
        "broad_coherence": breadth * coherence,
    }


def choose(pool: Candidates, terms: dict[str, Floats], count: int) -> tuple[Integers, Floats]:
    """Take the best candidate ``count`` times, each time lowering the merit of those like it.

    Returns the indices, and the merits at the time of choice, which never rise.
    """
    merit = np.sum([weight * terms[name] for name, weight in WEIGHTS.items()], axis=0)
    chosen, merits = np.empty(count, dtype=int), np.empty(count)
    by_row, sizes = sparse.csr_array(pool.members.T), pool.sizes
    for turn in range(count):
        best = chosen[turn] = merit.argmax()
        merits[turn], merit[best] = merit[best], -np.inf
        shared = by_row[pool.members[[best]].indices].sum(axis=0)
        merit -= REDUNDANCY * f1_of_counts(shared, sizes + sizes[best]) ** 2
    return chosen, merits
