"""Texts that share most of their wording: reposts, filled-in templates, and replies that quote.

A text is the set of its shingles, the runs of three words. Two texts are near-duplicates if the
longer contains most shingles of the shorter (Broder, 1997). MinHash estimates the overlap as a
share of both texts, and so misses a short text inside a long one. Here the overlaps come from a
sparse product with an index that keeps a few texts for each shingle, which is linear too.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet

from labelfold.features.tokens import tokenize
from labelfold.features.words import is_word
from labelfold.typing import Booleans, Floats, Integers

_SHINGLE_WORDS = 3
_MIN_CONTAINED = 0.6
# Fewer shared shingles may be a stock phrase. They count only if they are much of both texts.
_MIN_SHARED = 8
_MIN_SHARED_IF_CLOSE = 3
_CLOSE = 0.68
_TEXTS_PER_SHINGLE = 10
# Wording on more texts than this is boilerplate, and no group grows larger.
_MAX_SHARE, _ALWAYS_ALLOWED, _MAX_GROUP = 0.1, 20, 1000
_TEXTS_PER_CHUNK = 2000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def near_duplicate_groups(texts: Sequence[str], groups: Integers | None = None) -> Integers:
    """Each text's group, numbered from 0 in order of appearance. Given ``groups`` stay whole.

    The closest texts are joined first, and no group grows beyond a tenth of the texts, so that a
    chain of resemblances cannot swallow them all.
    """
    groups = np.arange(len(texts)) if groups is None else pd.factorize(groups)[0]
    shingles = _Shingles.of(texts)
    one, other, closeness = shingles.pairs(np.ones(len(shingles.first), bool))
    (copies,) = np.nonzero(shingles.has_words[shingles.wording])
    order = np.argsort(-closeness, kind="stable")
    one = np.concatenate([copies, shingles.first[one[order]]])
    other = np.concatenate([shingles.first[shingles.wording[copies]], shingles.first[other[order]]])

    sizes, limit = np.bincount(groups).tolist(), _limit(len(texts))
    joined = DisjointSet(range(len(sizes)))
    for pair in zip(groups[one].tolist(), groups[other].tolist(), strict=True):
        a, b = joined[pair[0]], joined[pair[1]]
        if a != b and sizes[a] + sizes[b] <= limit:
            joined.merge(a, b)
            sizes[joined[a]] = sizes[a] + sizes[b]
    return pd.factorize(np.array([joined[group] for group in groups.tolist()], int))[0]


def has_near_duplicate(texts: Sequence[str], among: Sequence[str]) -> Booleans:
    """Whether each of ``texts`` has a copy or a near-duplicate in ``among``."""
    shingles = _Shingles.of([*texts, *among])
    found = np.zeros(len(shingles.first), bool)
    found[shingles.wording[len(texts) :]] = True
    found[shingles.pairs(indexed=found)[0]] = True
    return (found & shingles.has_words)[shingles.wording[: len(texts)]]


class _Shingles(NamedTuple):
    """The distinct wordings of some texts, in an order that does not depend on theirs.

    Attributes
    ----------
    wording : (n_texts,)
        Each text's wording.
    first, has_words, sizes : (n_wordings,)
        A text with that wording, whether it has any word, and its shingles less boilerplate.
    holders : (n_shingles, n_wordings)
        Which wordings hold each shingle that several share.
    """

    wording: Integers
    first: Integers
    has_words: Booleans
    sizes: Integers
    holders: sparse.csr_array

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        chunks = [(np.empty(0, np.int32), np.empty(0, np.uint64)), *_hashed_shingles(texts)]
        rows, hashes = map(np.concatenate, zip(*chunks, strict=True))
        del chunks
        checksums = np.zeros(len(texts), np.uint64)
        np.add.at(checksums, rows, hashes)
        checksums, first, wording = np.unique(checksums, return_index=True, return_inverse=True)
        kept = first[wording[rows]] == rows
        shingle, distinct = pd.factorize(hashes[kept])
        entries = np.ones(len(shingle), bool), (shingle, wording[rows[kept]])
        holders = sparse.csr_array(entries, shape=(len(distinct), len(first)))
        n_holders = np.diff(holders.indptr)
        telling = n_holders <= _limit(len(first))
        sizes = np.bincount(holders.indices[np.repeat(telling, n_holders)], minlength=len(first))
        return cls(wording, first, checksums != 0, sizes, holders[telling & (n_holders > 1)])

    def pairs(self, indexed: Booleans) -> tuple[Integers, Integers, Floats]:
        """Wordings, near-duplicates of theirs among the ``indexed``, and their mean overlap."""
        index = self.holders.astype(np.int32)
        by_wording = index.T.tocsr()
        index.data *= indexed[index.indices]
        index.eliminate_zeros()
        # Every shingle keeps its first holders, so a large family meets in the same few texts.
        places = np.arange(index.nnz) - np.repeat(index.indptr[:-1], np.diff(index.indptr))
        index.data *= places < _TEXTS_PER_SHINGLE
        index.eliminate_zeros()
        found = [(np.empty(0, int), np.empty(0, int), np.empty(0))]
        for start in range(0, len(indexed), _TEXTS_PER_CHUNK):
            overlaps = (by_wording[start : start + _TEXTS_PER_CHUNK] @ index).tocoo()
            one, other, shared = overlaps.row + start, overlaps.col, overlaps.data
            sizes = self.sizes[one], self.sizes[other]
            closeness = (shared / sizes[0] + shared / sizes[1]) / 2
            enough = np.where(closeness >= _CLOSE, _MIN_SHARED_IF_CLOSE, _MIN_SHARED)
            enough = np.maximum(enough, _MIN_CONTAINED * np.minimum(*sizes))
            near = (one != other) & (shared >= enough)
            found.append((one[near], other[near], closeness[near]))
        one, other, closeness = map(np.concatenate, zip(*found, strict=True))
        return one, other, closeness


def _hashed_shingles(texts: Sequence[str]) -> Iterator[tuple[Integers, np.ndarray]]:
    """The text and the hash of every shingle. A text of one or two words is one shingle."""
    for start in range(0, len(texts), _TEXTS_PER_CHUNK):
        tokens = tokenize(texts[start : start + _TEXTS_PER_CHUNK])
        lowered = np.array([token.lower() for token in tokens.spellings], object)
        counts = np.array([is_word(token) or token.isdecimal() for token in lowered])[tokens.ids]
        words, rows = pd.util.hash_array(lowered)[tokens.ids[counts]], tokens.rows[counts]
        hashes, whole = words.copy(), np.ones(len(words), bool)
        for ahead in range(1, _SHINGLE_WORDS):
            whole = np.append(rows[ahead:], [-1] * ahead)[: len(rows)] == rows
            hashes = hashes * _MIXER + np.roll(words, -ahead) * whole
        kept = whole | (np.diff(rows, prepend=-1) > 0)
        yield rows[kept] + start, pd.util.hash_array(hashes[kept])


def _limit(n_texts: int) -> int:
    return int(np.clip(_MAX_SHARE * n_texts, _ALWAYS_ALLOWED, _MAX_GROUP))
