"""Pairs of tags that probably mean the same."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from labelfold.numerics.scaling import as_dense, squared_lengths
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.scoring.space import Space
from labelfold.typing import Floats, Matrix

_SAMPLE = 10_000
_MIN_ROWS = 7
# Rows resemble each other far more in dense features than in words.
_DENSE_WEIGHT = 0.2
# About the standard deviation of the similarity of two unrelated rows.
_NOISE = 0.04
# The score of two tags that are always given together. They may also be a tag and its parent.
_TOGETHER = 0.7
_MIN_SCORE = 0.6
_MAX_PAIRS = 50


class Synonyms(NamedTuple):
    """Two tags, the more frequent first, a score from 0 to 1, and the rows that have both."""

    tag: int
    other: int
    score: float
    n_shared: int


def find_synonyms(Y: sparse.csr_array, rows: Rows) -> list[Synonyms]:
    """Tags whose rows resemble each other as much as they do among themselves, yet seldom meet.

    People choose one of two synonyms, whereas related subjects are often given together.
    """
    sample = rows.sample(_SAMPLE)
    (tags,) = np.nonzero(Y[sample].sum(axis=0) >= _MIN_ROWS)
    if len(tags) < 2:
        return []
    labels, rows = Y[sample][:, tags].astype(float), rows.take(sample)
    shared = as_dense(labels.T @ labels)
    support = shared.diagonal()
    n_pairs = np.outer(support, support) - shared
    between = sum(_summed_similarity(labels, block) for block in Space(rows)(rows)) / n_pairs
    within = np.maximum(between.diagonal(), 0)
    likeness = 2 * between / (np.add.outer(within, within) + 2 * _NOISE / np.sqrt(n_pairs))
    apart = 1 - shared / np.minimum.outer(support, support)
    # Frequent tags meet by chance, so this is Cohen's kappa and not their plain overlap.
    chance = np.outer(support, support) / len(sample)
    together = (shared - chance) / np.maximum(np.add.outer(support, support) / 2 - chance, 1)
    scores = np.triu(np.maximum(np.minimum(likeness, 1) * apart, _TOGETHER * together), k=1)
    # Two tags that are each on most tagged rows are alike only in being like all rows.
    is_general = support > np.count_nonzero(Y[sample].sum(axis=1)) / 2
    scores[np.ix_(is_general, is_general)] = 0

    found, sizes, by_tag = [], Y.sum(axis=0), Y.tocsc()
    pairs = np.argwhere(scores >= _MIN_SCORE)
    for pair in pairs[np.argsort(-scores[tuple(pairs.T)], kind="stable")[:_MAX_PAIRS]]:
        tag, other = sorted(tags[pair].tolist(), key=lambda each: -sizes[each])
        n_shared = int(by_tag[:, [tag]].multiply(by_tag[:, [other]]).sum())
        found.append(Synonyms(tag, other, float(scores[tuple(pair)]), n_shared))
    return found


def _summed_similarity(Y: sparse.csr_array, X: Matrix) -> Floats:
    """For each two tags, the sum of centred dot products between different rows of theirs."""
    mean, support, sums = X.mean(axis=0), Y.sum(axis=0), Y.T @ X
    cross = np.outer(sums @ mean - support * (mean @ mean) / 2, support)
    with_itself = squared_lengths(X) - 2 * (X @ mean) + mean @ mean
    total = as_dense(sums @ sums.T) - cross - cross.T
    total -= as_dense(Y.T @ sparse.diags_array(with_itself) @ Y)
    return total if sparse.issparse(X) else _DENSE_WEIGHT * total
