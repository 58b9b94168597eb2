"""Candidate labels: a linear score with a cut, and the training rows above that cut."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches

from labelfold.numerics.guided.residual_topics import feature_spread
from labelfold.numerics.scaling import as_dense, unit_rows
from labelfold.numerics.two_means import two_means_cuts
from labelfold.typing import Floats, Integers, Matrix

# The most numbers in a dense block: 16 MB.
BLOCK_CELLS = 2_000_000
N_COMPANIONS = 15
# The weight of a word in its neighbourhood, whose other weights have length 1.
CENTRE_WEIGHT = 0.4


class Candidates(NamedTuple):
    """m candidates for n rows with d features.

    Attributes
    ----------
    weights : csr_array of shape (m, d)
        Rows of length 1.
    cuts : ndarray of shape (m,)
    members : csr_array of shape (m, n)
        1 where a row's score exceeds the cut.
    scatter : ndarray of shape (m,)
        The sum of squared deviations of the scores from their mean.
    """

    weights: sparse.csr_array
    cuts: Floats
    members: sparse.csr_array
    scatter: Floats

    @classmethod
    def score(cls, weights: Matrix, X: Matrix) -> Self:
        """Score and cut each row of ``weights``, of which there must be at least one."""
        weights = unit_rows(weights)
        by_feature = sparse.csr_array(X.T) if sparse.issparse(X) else X.T
        parts = []
        for block in gen_batches(weights.shape[0], max(BLOCK_CELLS // X.shape[0], 1)):
            scores = np.ascontiguousarray(as_dense(weights[block] @ by_feature))
            cuts = two_means_cuts(scores.T)
            members = sparse.csr_array(scores > cuts[:, None], dtype=np.float32)
            scatter = scores.var(axis=1) * X.shape[0]
            parts.append(cls(sparse.csr_array(weights[block]), cuts, members, scatter))
        return cls.join(parts)

    @classmethod
    def join(cls, parts: Sequence["Candidates"]) -> Self:
        """All of ``parts`` in one pool."""
        weights, cuts, members, scatter = zip(*parts, strict=True)
        return cls(
            sparse.vstack(weights), np.hstack(cuts), sparse.vstack(members), np.hstack(scatter)
        )

    @property
    def sizes(self) -> Integers:
        """The number of members of each candidate."""
        return np.diff(self.members.indptr)


def single_features(features: Integers, n_features: int) -> sparse.csr_array:
    """Weights that pick one of ``features`` each."""
    return sparse.eye_array(n_features, format="csr")[features]


def neighbourhoods(X: sparse.csr_array, features: Integers) -> sparse.csr_array:
    """Weights on each of ``features`` and on the features that correlate most with it."""
    n, d = X.shape
    mean, spread, by_feature = X.mean(axis=0), feature_spread(X), sparse.csr_array(X.T)
    parts = []
    for block in gen_batches(len(features), max(BLOCK_CELLS // d, 1)):
        centres = features[block]
        # Each row is a correlation up to a factor, which the scaling to length 1 removes.
        related = (as_dense(by_feature[centres] @ X) - np.outer(n * mean[centres], mean)) / spread
        related[np.arange(len(centres)), centres] = 0
        rank = max(d - N_COMPANIONS, 0)
        weakest = np.partition(related, rank, axis=1)[:, [rank]]
        parts.append(sparse.csr_array(related * (related >= np.maximum(weakest, 0))))
    return unit_rows(sparse.vstack(parts)) + CENTRE_WEIGHT * single_features(features, d)
