"""Where the stems and the two-word phrases of some texts occur."""

import numpy as np
import pandas as pd
from scipy import sparse

from labelfold.features.stemming import Stemming
from labelfold.features.tokens import Tokens
from labelfold.numerics.compiled import kernel
from labelfold.typing import Integers


class Occurrences:
    """Every occurrence of a term. Terms are numbered in the order of their stems.

    Attributes
    ----------
    positions, terms : ndarray of shape (n_occurrences,)
        The index of each occurrence's first token, and its term.
    first, second : ndarray of shape (n_terms,)
        Each term's stems, as indices into ``stems``. For a single word the second is 0.
    """

    def __init__(self, tokens: Tokens, stemming: Stemming) -> None:
        self.tokens = tokens
        stems = np.array(stemming.stems(tokens.spellings), dtype=object)
        self.stem_of_spelling, self.stems = pd.factorize(stems, sort=True)
        stem = self.stem_of_spelling[tokens.ids]
        words = np.flatnonzero(stem)
        phrases = words[:0] if stemming.plain else words[stem[words + 1] > 0]
        self.positions = np.concatenate([words, phrases])
        codes = stem[self.positions] * len(self.stems)
        codes[len(words) :] += stem[phrases + 1]
        self.terms, codes = _numbered(codes)
        self.first, self.second = np.divmod(codes, len(self.stems))

    def n_rows_with(self) -> Integers:
        """How many rows hold each term."""
        return _count_rows(self.terms, self.tokens.rows[self.positions], len(self.first))

    def counts(self, columns: Integers, n_columns: int) -> sparse.csr_array:
        """Rows by columns, given each term's column, or -1 to leave it out."""
        column = columns.astype(np.int32)[self.terms]
        kept = column >= 0
        places = self.tokens.rows[self.positions[kept]], column[kept]
        shape = self.tokens.n_rows, n_columns
        return sparse.csr_array((np.ones(len(places[0]), np.float32), places), shape=shape)

    def term_keys(self, terms: Integers | slice = slice(None)) -> list[str]:
        """Each term's stem, or its two stems with a space between."""
        pairs = zip(self.stems[self.first[terms]], self.stems[self.second[terms]], strict=True)
        return [f"{first} {second}" if second else first for first, second in pairs]

    def commonest_spellings(self, terms: Integers) -> list[tuple[str, ...]]:
        """The words in which each of these terms, in rising order, is most often written."""
        wanted = np.isin(self.terms, terms, kind="table")
        term, position = self.terms[wanted], self.positions[wanted]
        # Ties go to lower case, and then by the alphabet, so that the rows' order does not count.
        spellings = self.tokens.spellings
        order = np.array(sorted(range(len(spellings)), key=lambda i: spellings[i].swapcase()))
        rank = np.argsort(order)[self.tokens.ids]
        codes = rank[position] * len(order) + rank[position + 1] * (self.second[term] > 0)
        variant, codes = _numbered(codes)
        term_of_variant = np.empty(len(codes), int)
        term_of_variant[variant] = term
        ranked = np.lexsort((-np.bincount(variant), term_of_variant))
        best = ranked[np.searchsorted(term_of_variant[ranked], terms)]
        pairs = zip(*(order[part] for part in np.divmod(codes[best], len(order))), strict=True)
        return [(spellings[a], spellings[b]) if b else (spellings[a],) for a, b in pairs]


def _numbered(codes: Integers) -> tuple[Integers, Integers]:
    """Each code's place among the distinct ones, and those in rising order."""
    # Most are repeats, and a table that is no larger than need be stays in the cache.
    return pd.factorize(codes, sort=True, size_hint=1)


@kernel
def _count_rows(terms: Integers, rows: Integers, n_terms: int) -> Integers:
    """The occurrences of a term must be in the order of their rows."""
    counts, latest = np.zeros(n_terms, np.int64), np.full(n_terms, -1, np.int32)
    for at, term in enumerate(terms):
        counts[term] += latest[term] != rows[at]
        latest[term] = rows[at]
    return counts
