"""What can be said of a candidate without the known labels."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import softmax

from labelfold.numerics.phrase_discovery.candidates import CLUSTER, KINDS, LITERAL, THEME, Pool
from labelfold.numerics.phrase_discovery.space import TINY, Space
from labelfold.numerics.scaling import unit_rows
from labelfold.typing import Floats, Integers


class Phrases(NamedTuple):
    """The terms around which candidates are built."""

    terms: Integers
    # Rows by phrases.
    prominence: Floats
    # Phrases by rows, 1 where the row holds the phrase.
    holders: sparse.csr_array
    # The embeddings of the phrases themselves.
    vectors: Floats | None
    traits: dict[str, Floats]


def log_coherence(space: Space, groups: sparse.csr_array) -> Floats:
    """How alike the rows of each group are."""
    return np.log(np.maximum(space.coherence(groups), 0) + 0.01)


def phrase_likeness(space: Space, phrases: Phrases) -> Floats:
    """The cosine of every two phrases: by their own vectors, or else by those of their rows."""
    if phrases.vectors is None:
        vectors = unit_rows(phrases.prominence.T @ space.rows)
    else:
        vectors = unit_rows(phrases.vectors - phrases.vectors.mean(axis=0))
    likeness = vectors @ vectors.T
    np.fill_diagonal(likeness, 0)
    return likeness


def describe(space: Space, phrases: Phrases, pool: Pool, lengths: Integers) -> dict[str, Floats]:
    """The traits of each candidate, by name. ``lengths`` holds the number of tokens in each row."""
    members = pool.scorers.members
    sizes = members.sum(axis=1)
    shares = sizes / members.shape[1]
    sums = members @ space.rows
    spread_between = (space.whiten(sums.T).T * sums).sum(axis=1) / sizes / (1 - shares)
    holders = members.multiply(phrases.holders[pool.phrase]).sum(axis=1)
    moments = space.rows.T @ phrases.prominence
    covariances = (pool.directions[:, : len(phrases.terms)] * moments).sum(axis=0) / len(lengths)
    traits = {name: values[pool.phrase] for name, values in phrases.traits.items()}
    traits |= {name: pool.kind == index for index, name in enumerate(KINDS) if index}
    traits |= {
        "share": np.log(shares),
        "breadth": np.sqrt(shares),
        "crowding": log_density(np.log(shares), np.log(shares[:: 1 + len(shares) // 300])),
        "length": members @ standardised(np.log(lengths)) / sizes,
        "coherence": log_coherence(space, members),
        "separation": np.log(spread_between + 1e-3),
        "literal_share": holders / sizes,
        "holders_kept": holders / phrases.holders.sum(axis=1)[pool.phrase],
        "predictability": (covariances / (phrases.prominence.std(axis=0) + TINY))[pool.phrase],
    }
    traits |= {name: values[pool.phrase] for name, values in _salience(space, phrases).items()}
    if phrases.vectors is not None:
        cosines = unit_rows(sums) @ phrases.vectors.T
        traits |= {
            "nameable": cosines.max(axis=1),
            "name_gap": cosines[np.arange(len(cosines)), pool.phrase] - cosines.max(axis=1),
            "phrase_fit": (phrases.vectors * unit_rows(moments.T)).sum(axis=1)[pool.phrase],
            "name_spread": np.log((space.rows @ phrases.vectors.T).std(axis=0) + TINY)[pool.phrase],
        }
    return traits | _agreement(pool, sizes)


def standardised(values: Floats) -> Floats:
    """Mean 0 and variance 1, or all 0."""
    return ((values - values.mean()) / (values.std() + 1e-6)).astype(np.float32)


def log_density(points: Floats, examples: Floats, weights: Floats | None = None) -> Floats:
    """How many of the examples lie near each point. Both are logs of sizes."""
    kernels = np.exp(-2 * np.square(points[:, None] - examples))
    return np.log(0.02 + np.average(kernels, axis=1, weights=weights))


def _salience(space: Space, phrases: Phrases) -> dict[str, Floats]:
    """In how many rows a phrase is the main one, by its weight and by its meaning."""
    holds, n_holders = phrases.prominence > 0, phrases.holders.sum(axis=1)

    def votes(strengths: Floats) -> Floats:
        shares = softmax(strengths, axis=1) * holds
        return 1 + (shares / (shares.sum(axis=1, keepdims=True) + TINY)).sum(axis=0)

    tf_idf = phrases.prominence * np.log(len(holds) / n_holders)
    traits = {"votes_by_weight": np.log(votes(5 * tf_idf))}
    if phrases.vectors is not None:
        by_meaning = votes(15 * unit_rows(space.rows + space.centre) @ phrases.vectors.T)
        traits["votes_by_meaning"] = np.log(by_meaning)
        traits["salience_by_meaning"] = np.log(by_meaning / (10 + n_holders))
    return traits


def _agreement(pool: Pool, sizes: Floats) -> dict[str, Floats]:
    """A real subject is reached by several routes: other phrases, other readings, and clusters."""
    siblings = pool.phrase[:, None] == pool.phrase
    siblings |= pool.direction[:, None] == pool.direction
    others = pool.agreement * ~siblings
    clusters = np.flatnonzero(pool.kind == CLUSTER)
    not_itself = np.arange(len(sizes))[:, None] != clusters
    literal = np.flatnonzero(pool.kind == LITERAL)
    shared = others[:, literal] * (sizes[:, None] + sizes[literal]) / 2
    return {
        "agreement": np.log(0.05 + np.einsum("ij,ij->i", others, others)),
        "agreement_best": others.max(axis=1),
        "agreement_cluster": pool.agreement[:, clusters].max(axis=1, where=not_itself, initial=0),
        "agreement_clusters": np.sort(pool.agreement[:, clusters] * not_itself)[:, -4:].sum(axis=1),
        "agreement_theme": others[:, pool.kind == THEME].max(axis=1, initial=0),
        "stability": pool.agreement.mean(axis=1, where=siblings),
        "contains": np.log1p((shared > 0.6 * sizes[literal]).sum(axis=1)),
        "contained": np.log1p((shared > 0.6 * sizes[:, None]).sum(axis=1)),
    }
