"""Candidate labels: linear scores with a threshold, each built around a phrase."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from labelfold.numerics.large.sparse_product import as_factor
from labelfold.numerics.overlap import beyond_chance, f1_of_counts
from labelfold.numerics.phrase_discovery.space import TINY, Space
from labelfold.numerics.phrase_discovery.themes import cluster_directions, theme_directions
from labelfold.numerics.two_means import two_means_cuts
from labelfold.typing import Booleans, Floats, Integers


class Reading(NamedTuple):
    """One way to turn a phrase into a label.

    The score is ``literal`` times the phrase's standardised prominence, plus its standardised
    meaning. Two-means splits the scores, and the threshold lies at ``position`` between the lower
    mean (0) and the upper (1), but ``lowest`` to ``highest`` standard deviations above average.
    """

    literal: float
    position: float
    lowest: float
    highest: float


READINGS = {
    "literal": Reading(1.5, 0.5, 0.5, 5.0),
    "strict": Reading(1.0, 0.8, 1.0, 8.0),
    "blended": Reading(0.3, 0.6, 1.75, 3.0),
    "broad": Reading(0.15, 0.5, 1.25, 2.2),
    "cluster": Reading(0.0, 0.5, 0.5, 4.0),
}
# A broad subject has no gap to cut at. So themes, and the most promising phrases once more, are
# cut at several shares of the rows.
KINDS = (*READINGS, "wide", "theme")
LITERAL, CLUSTER, WIDE, THEME = map(KINDS.index, ("literal", "cluster", "wide", "theme"))
N_WIDE, WIDE_LITERAL, WIDE_SHARES = 150, 0.3, (0.18, 0.35)
THEME_SHARES = (0.08, 0.16, 0.28, 0.42, 0.6)
MAX_SHARE = 0.65
# How far the log-odds of a typical member lie above those of a typical other row.
LOG_ODDS_SPAN = 8.0
_BLOCK_ROWS = 32


class Scorers(NamedTuple):
    """Log-odds ``literal × prominence + meaning × (row · direction) + bias``, and who exceeds 0."""

    literal: Floats
    meaning: Floats
    bias: Floats
    members: sparse.csr_array


class Pool(NamedTuple):
    """All candidates. Each has a phrase, one of the ``KINDS``, and a column of ``directions``."""

    scorers: Scorers
    phrase: Integers
    kind: Integers
    direction: Integers
    directions: Floats
    # Candidates by candidates: Cohen's kappa.
    agreement: Floats

    @property
    def shares(self) -> Floats:
        """The share of the rows that each candidate holds."""
        return shares_of(self.scorers.members)

    @property
    def of_phrase(self) -> Booleans:
        """Whether a candidate is built on its phrase, and not just named by it."""
        return (self.kind != CLUSTER) & (self.kind != THEME)


def meaning_directions(space: Space, prominence: Floats, own: Floats | None) -> Floats:
    """For each phrase, the direction of the rows that hold it, joined by its ``own`` direction."""
    moments = space.rows.T @ prominence
    own = moments if own is None else own
    return space.standardise(space.standardise(space.whiten(moments)) + space.standardise(own))


def read(prominence: Floats, meaning: Floats, reading: Reading) -> Scorers:
    """A scorer for each column, given the phrase's prominence and standardised meaning by row."""
    literal, scores = _blend(prominence, meaning, reading.literal)
    middle = two_means_cuts(scores)
    above = scores > middle.astype(scores.dtype)
    upper = np.einsum("ij,ij->j", scores, above) / np.maximum(above.sum(axis=0), 1)
    gap = 2 * (upper - middle)
    mean, deviation = scores.mean(axis=0), scores.std(axis=0) + TINY
    threshold = np.clip(
        middle + (reading.position - 0.5) * gap,
        mean + reading.lowest * deviation,
        mean + reading.highest * deviation,
    ).astype(scores.dtype)
    return _cut(literal, scores, threshold, LOG_ODDS_SPAN / np.maximum(gap, deviation))


def read_at_most(prominence: Floats, meaning: Floats, reading: Reading, n_rows: int) -> Scorers:
    """As ``read``, with a higher threshold wherever it gives more rows than these and ties."""
    found = read(prominence, meaning, reading)
    scores = prominence * found.literal + meaning * found.meaning + found.bias
    last_in = np.sort(scores, axis=0)[-n_rows:][0]
    first_out = scores.max(axis=0, where=scores < last_in, initial=-np.inf)
    excess = ((last_in + first_out) / 2).clip(0)
    members = sparse.csr_array(scores > excess, dtype=np.float32).T.tocsr()
    return found._replace(bias=found.bias - excess, members=members)


def read_at_share(prominence: Floats, meaning: Floats, literal: float, share: float) -> Scorers:
    """As ``read``, with the threshold that this share of the rows exceeds."""
    weights, scores = _blend(prominence, meaning, literal)
    threshold = np.quantile(scores, 1 - share, axis=0).astype(scores.dtype)
    return _cut(weights, scores, threshold, LOG_ODDS_SPAN / (2 * scores.std(axis=0) + TINY))


def build_pool(
    space: Space, prominence: Floats, vectors: Floats | None, min_rows: int, seed: int
) -> Pool:
    """Every reading of every phrase, and clusters and themes, which take the best-fitting phrase.

    The columns of ``prominence`` are the phrases, the most promising first.
    """
    # What all phrases have in common is being short, which says nothing of their subjects.
    own = None if vectors is None else (vectors - vectors.mean(axis=0)).T
    families = (
        meaning_directions(space, prominence, own),
        cluster_directions(space, min_rows, seed),
        theme_directions(space, min_rows, seed),
    )
    of_phrases, of_clusters, of_themes = (space.rows @ directions for directions in families)
    first_cluster, first_theme, _ = np.cumsum([each.shape[1] for each in families])
    *readings, cluster_reading = READINGS.values()
    wide = prominence[:, :N_WIDE], of_phrases[:, :N_WIDE], WIDE_LITERAL
    themes = 0 * of_themes, of_themes, 0
    # Each with its kind, and the column of its first direction.
    parts = [
        *((read(prominence, of_phrases, each), kind, 0) for kind, each in enumerate(readings)),
        (read(0 * of_clusters, of_clusters, cluster_reading), CLUSTER, first_cluster),
        *((read_at_share(*wide, share), WIDE, 0) for share in WIDE_SHARES),
        *((read_at_share(*themes, share), THEME, first_theme) for share in THEME_SHARES),
    ]
    members = sparse.vstack([part.members for part, _, _ in parts], format="csr")
    kept = np.flatnonzero((members.sum(axis=1) >= min_rows) & (shares_of(members) <= MAX_SHARE))
    members = members[kept]
    literal, slope, bias = np.hstack([part[:3] for part, _, _ in parts])[:, kept]
    kinds = np.concatenate([np.full(len(part.bias), kind) for part, kind, _ in parts])[kept]
    columns = [first + np.arange(len(part.bias)) for part, _, first in parts]
    direction = np.concatenate(columns)[kept]
    phrase, unnamed = direction.copy(), np.flatnonzero(direction >= first_cluster)
    holders = (prominence > 0).astype(np.float32)
    phrase[unnamed] = set_kappa(members[unnamed], holders).argmax(axis=1)
    agreement = set_kappa(members, members.T.tocsr().toarray())
    scorers = Scorers(literal, slope, bias, members)
    return Pool(scorers, phrase, kinds, direction, np.hstack(families), agreement)


def shares_of(groups: sparse.csr_array) -> Floats:
    """The share of the rows that each group holds."""
    return (np.diff(groups.indptr) / groups.shape[1]).astype(np.float32)


def set_f1(groups: sparse.csr_array, columns: np.ndarray) -> Floats:
    """The F1 between each row of ``groups`` and each column, both being sets of rows."""
    sizes = groups.sum(axis=1)[:, None] + columns.sum(axis=0)
    return f1_of_counts(as_factor(groups) @ columns, sizes)


def set_kappa(groups: sparse.csr_array, columns: np.ndarray) -> Floats:
    """As ``set_f1``, corrected for chance."""
    kappa, shares, others = set_f1(groups, columns), shares_of(groups), columns.mean(axis=0)
    # In blocks, which stay in the cache.
    for start in range(0, len(kappa), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        kappa[block] = beyond_chance(kappa[block], shares[block, None], others)
    return kappa


def _blend(prominence: Floats, meaning: Floats, literal: float) -> tuple[Floats, Floats]:
    """The weight of each column's prominence, and the scores."""
    spread = prominence.std(axis=0)
    weights = np.divide(literal, spread, out=np.zeros_like(spread), where=spread > TINY)
    return weights, prominence * weights + meaning


def _cut(literal: Floats, scores: Floats, threshold: Floats, slope: Floats) -> Scorers:
    members = sparse.csr_array(scores > threshold, dtype=np.float32).T.tocsr()
    return Scorers(slope * literal, slope, -slope * threshold, members)
