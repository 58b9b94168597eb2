"""Candidate labels: linear scores with a threshold, each built around a phrase."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from labelfold.numerics.large.sparse_product import as_factor
from labelfold.numerics.overlap import f1_of_counts
from labelfold.numerics.phrase_discovery.space import TINY, Space
from labelfold.numerics.scaling import unit_rows
from labelfold.numerics.two_means import two_means_cuts
from labelfold.typing import Floats, Integers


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
LITERAL, CLUSTER = map(list(READINGS).index, ("literal", "cluster"))
CLUSTER_COUNTS = (8, 14, 24, 40, 70, 120)
MAX_SHARE = 0.6
# How far the log-odds of a typical member lie above those of a typical other row.
LOG_ODDS_SPAN = 8.0


class Scorers(NamedTuple):
    """Log-odds ``literal × prominence + meaning × (row · direction) + bias``, and who exceeds 0."""

    literal: Floats
    meaning: Floats
    bias: Floats
    members: sparse.csr_array


class Pool(NamedTuple):
    """All candidates. Each has a phrase, a reading, and a column of ``directions``."""

    scorers: Scorers
    phrase: Integers
    reading: Integers
    direction: Integers
    directions: Floats
    # Candidates by candidates.
    agreement: Floats


def meaning_directions(space: Space, prominence: Floats, own: Floats | None) -> Floats:
    """For each phrase, the direction of the rows that hold it, joined by its ``own`` direction."""
    moments = space.rows.T @ prominence
    own = moments if own is None else own
    return space.standardise(space.standardise(space.whiten(moments)) + space.standardise(own))


def read(prominence: Floats, meaning: Floats, reading: Reading) -> Scorers:
    """A scorer for each column, given the phrase's prominence and standardised meaning by row."""
    spread = prominence.std(axis=0)
    literal = np.divide(reading.literal, spread, out=np.zeros_like(spread), where=spread > TINY)
    scores = prominence * literal + meaning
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
    slope = LOG_ODDS_SPAN / np.maximum(gap, deviation)
    members = sparse.csr_array(scores > threshold, dtype=np.float32).T.tocsr()
    return Scorers(slope * literal, slope, -slope * threshold, members)


def build_pool(
    space: Space, prominence: Floats, vectors: Floats | None, min_rows: int, seed: int
) -> Pool:
    """Every reading of every phrase, and clusters, which take the phrase that fits them best."""
    n_rows, n_phrases = prominence.shape
    # What all phrases have in common is being short, which says nothing of their subjects.
    own = None if vectors is None else (vectors - vectors.mean(axis=0)).T
    directions = meaning_directions(space, prominence, own)
    meaning = space.rows @ directions
    *readings, cluster_reading = READINGS.values()
    parts = [read(prominence, meaning, reading) for reading in readings]
    phrases = [np.arange(n_phrases)] * len(readings)

    clusters = _cluster_directions(space, min_rows, seed)
    meaning = space.rows @ clusters
    parts.append(read(np.zeros_like(meaning), meaning, cluster_reading))
    naming = set_f1(parts[-1].members, (prominence > 0).astype(np.float32)).argmax(axis=1)

    members = sparse.vstack([part.members for part in parts], format="csr")
    sizes = members.sum(axis=1)
    kept = np.flatnonzero((sizes >= min_rows) & (sizes <= MAX_SHARE * n_rows))
    literal, slope, bias = np.hstack([part[:3] for part in parts])[:, kept]
    members = members[kept]
    return Pool(
        scorers=Scorers(literal, slope, bias, members),
        phrase=np.concatenate([*phrases, naming])[kept],
        reading=np.repeat(np.arange(len(parts)), [len(part.bias) for part in parts])[kept],
        direction=np.concatenate([*phrases, n_phrases + np.arange(len(naming))])[kept],
        directions=np.hstack([directions, clusters]),
        agreement=set_f1(members, members.T.tocsr().toarray()),
    )


def set_f1(groups: sparse.csr_array, columns: np.ndarray) -> Floats:
    """The F1 between each row of ``groups`` and each column, both being sets of rows."""
    sizes = groups.sum(axis=1)[:, None] + columns.sum(axis=0)
    return f1_of_counts(as_factor(groups) @ columns, sizes)


def _cluster_directions(space: Space, min_rows: int, seed: int) -> Floats:
    rows = unit_rows(space.rows)
    memberships = [np.empty((len(rows), 0), np.float32)]
    for count in CLUSTER_COUNTS:
        if count * min_rows <= len(rows):
            with warnings.catch_warnings():
                # Rows that hold no common term are all one point.
                warnings.simplefilter("ignore", ConvergenceWarning)
                found = KMeans(count, n_init=1, max_iter=20, random_state=seed).fit_predict(rows)
            memberships.append(np.eye(count, dtype=np.float32)[found])
    return space.standardise(space.regress(np.hstack(memberships)))
