"""A sample of texts with its terms and its space of meaning, in which labels are built."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Protocol

import numpy as np
from scipy import sparse

from labelfold.features.stemming import Stemming
from labelfold.features.terms import TermVectorizer, locate_terms
from labelfold.features.vocabulary import Vocabulary
from labelfold.methods.phrase_discovery.labels import Mentions, term_prominence
from labelfold.methods.phrase_discovery.markup import markup_of
from labelfold.methods.phrase_discovery.sample import distinct_sample
from labelfold.methods.phrase_discovery.vague_words import VAGUE_WORDS
from labelfold.numerics.phrase_discovery.space import TINY, Space, latent_loadings
from labelfold.numerics.scaling import unit_rows
from labelfold.typing import Booleans, Floats, Labels

MAX_TERMS = 20_000
# Beside embeddings, the components of the terms have this share of their spread.
TERMS_BESIDE_EMBEDDINGS = 0.5
PAIR_WEIGHT = 0.5
ROWS_FOR_MARKUP = 1000


class Embedder(Protocol):
    """Whatever turns texts into vectors."""

    def transform(self, X: Sequence[str]) -> Floats:
        """One vector per text."""


@dataclass(frozen=True, eq=False)
class Encoding:
    """The map from texts to the space: components of their terms, then their embedding."""

    vocabulary: dict[str, int]
    language: str
    loadings: Floats
    # That of 0.2.0 has only its language.
    stemming: Stemming | None = None

    def __call__(
        self, texts: Sequence[str], vectors: Floats | None
    ) -> tuple[sparse.csr_array, Floats]:
        """The prominence of the terms, and the place in the space."""
        stemming = self.stemming or Stemming(self.language, as_release_2=True)
        terms = term_prominence(texts, Vocabulary(self.vocabulary, stemming))
        return terms, self.place(terms, vectors)

    def place(self, terms: sparse.csr_array, vectors: Floats | None) -> Floats:
        """Where rows with these terms and embeddings lie, before centring."""
        components = terms @ self.loadings
        return components if vectors is None else np.hstack([components, vectors], dtype="f4")


class Corpus:
    """The distinct texts of a sample. ``groups`` holds the rows of the input behind each."""

    def __init__(
        self, texts: Sequence[str], embedder: Embedder | None, vectors: Floats | None, seed: int
    ) -> None:
        self.groups = distinct_sample(texts) or [list(range(len(texts)))]
        first_rows = [rows[0] for rows in self.groups]
        self.texts = [texts[row] for row in first_rows]
        self.embedder = embedder
        self.vectors = self.embed(self.texts) if vectors is None else vectors[first_rows]
        # The fewest rows that show a subject.
        self.min_rows = int(np.clip(round(np.sqrt(len(self.texts)) / 7), 2, 7))

        vectorizer = TermVectorizer(min_rows=2 + (len(self.texts) > 1000), max_terms=MAX_TERMS)
        vectorizer.fit(self.texts)
        self.language, self.vocabulary = vectorizer.language_, vectorizer.vocabulary_
        self.keys = list(self.vocabulary)
        self.spellings, self.stemming = vectorizer.spellings_, vectorizer.stemming_
        stems = [key.split(" ") for key in self.keys]
        self.is_pair = np.array([len(each) == 2 for each in stems], bool)
        self.mentions = Mentions(self.texts, vectorizer.index())
        vague = set(self.stemming.stems(VAGUE_WORDS.get(self.language, [])))
        vague.update(compress(self.keys, self._is_markup(vectorizer.index())))
        self.vague = np.array([not vague.isdisjoint(each) for each in stems], bool)
        self.topical = vectorizer.topical_ & ~self.vague
        # Gratitude is a subject that has no other word.
        thanks = set(self.stemming.stems(["thanks"]))
        self.function_stems = set(compress(self.keys, ~self.topical & ~self.is_pair)) - thanks
        has_subject = [not self.function_stems.issuperset(each) for each in stems]
        self.can_name = np.array(has_subject, bool) & ~self.vague
        self.terms = self.mentions.table()
        self.term_means = self.terms.mean(axis=0)
        self.term_spreads = np.sqrt(self.terms.power(2).sum(axis=0))
        self.holders = sparse.csr_array(self.terms.T > 0, dtype=np.float32)
        self.n_holders = self.holders.sum(axis=1)
        self.idf = np.log((1 + len(self.texts)) / (1 + self.n_holders))

        self.encoding = Encoding(
            self.vocabulary, self.language, self._loadings(seed), self.stemming
        )
        self.space = Space(self.encoding.place(self.terms, self.vectors))

    def labels_of(self, Y: Labels) -> Labels:
        """For each distinct text, the labels that any of its rows has."""
        return np.array([Y[rows].max(axis=0) for rows in self.groups])

    def embed(self, texts: Sequence[str]) -> Floats | None:
        """The vectors of some texts, if there is an embedder."""
        if self.embedder is None:
            return None
        return np.asarray(self.embedder.transform(list(texts)), dtype=np.float32)

    def places(self, texts: Sequence[str]) -> Floats:
        """Where other texts lie in the space. Of ready-made vectors, they get the mean."""
        vectors = self.embed(texts)
        if vectors is None and self.vectors is not None:
            vectors = np.tile(self.vectors.mean(axis=0), (len(texts), 1))
        return self.encoding(texts, vectors)[1]

    def name_vectors(self, names: Sequence[str]) -> Floats | None:
        """Unit vectors of names in the space, if there is an embedder."""
        vectors = self.embed([name.lower() for name in names])
        if vectors is None:
            return None
        return np.pad(unit_rows(vectors), [(0, 0), (self.encoding.loadings.shape[1], 0)])

    def term_keys(self, name: str) -> list[str]:
        """The stems and the pairs of stems in a name, whether or not the texts hold them."""
        return [key for _, _, key in locate_terms(name, self.stemming)]

    def stems(self, name: str) -> frozenset[str]:
        """The stems of a name, without function words unless it has nothing else."""
        stems = {key for key in self.term_keys(name) if " " not in key}
        return frozenset(stems - self.function_stems or stems)

    def _is_markup(self, vocabulary: Vocabulary) -> Booleans:
        """Whether most of a term's mentions stand in markup, in a sample of the texts."""
        n_rows = min(len(self.texts), ROWS_FOR_MARKUP)
        inside = Mentions([markup_of(text) for text in self.texts[:n_rows]], vocabulary).columns
        everywhere = self.mentions.columns[self.mentions.rows < n_rows]
        counts = [np.bincount(each, minlength=len(self.keys)) for each in (inside, everywhere)]
        return 2 * counts[0] > counts[1]

    def _loadings(self, seed: int) -> Floats:
        weights = self.idf * self.topical * np.where(self.is_pair, PAIR_WEIGHT, 1)
        loadings = latent_loadings(self.terms, weights.astype(np.float32), seed)
        spread = 1.0 if self.vectors is None else TERMS_BESIDE_EMBEDDINGS * _spread(self.vectors)
        return loadings * ((spread or 1.0) / (_spread(self.terms @ loadings) + TINY))


def _spread(rows: Floats) -> float:
    return float(np.sqrt(rows.var(axis=0).sum()))
