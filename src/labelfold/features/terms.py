"""The terms of texts, which are stems and two-word phrases, weighed by tf-idf."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from labelfold.features.languages import FUNCTION_WORDS, find_languages
from labelfold.features.occurrences import Occurrences, Stemming, Tokens
from labelfold.features.texts import as_texts
from labelfold.features.words import is_plain_word, join_words, locate_tokens, split_tokens
from labelfold.typing import Integers, MatrixLike

# From this many rows on, rare terms are dropped.
_ROWS_TO_DROP_RARE_TERMS = 50
_ROWS_PER_CHUNK = 20_000


class TermVectorizer(TransformerMixin, BaseEstimator):
    """Sublinear tf-idf of stems and of pairs of consecutive stems, with rows of unit length.

    Function words are kept, since tags such as "why" rest on them. A phrase never spans
    punctuation. In scripts without spaces, a word is a pair of characters.

    Parameters
    ----------
    plain : bool
        Use whole single words, without function words, as topic models prefer.
    min_rows : int
        The rows that a term must occur in, if there are at least 50.
    max_terms : int
        How many of the most widespread terms are kept.
    language : str, optional
        The name of a Snowball stemmer. By default the language is told by its function words.

    Attributes
    ----------
    language_ : str
    vocabulary_ : dict
        The column of each term, by its stem, or by its two stems with a space between.
    spellings_ : list of str
        How each term is most often written, with its capitals.
    topical_ : ndarray of bool
        Whether a term holds no function word.
    idf_ : ndarray
    """

    def __init__(
        self,
        *,
        plain: bool = False,
        min_rows: int = 2,
        max_terms: int = 100_000,
        language: str | None = None,
    ) -> None:
        self.plain = plain
        self.min_rows = min_rows
        self.max_terms = max_terms
        self.language = language

    def fit(self, X: MatrixLike, y: MatrixLike = None) -> Self:
        """Choose the terms from a list or a table of texts."""
        self.fit_count(X)
        return self

    def fit_transform(self, X: MatrixLike, y: MatrixLike = None) -> sparse.csr_array:
        """Choose the terms, and weigh them in these texts."""
        return self.weigh(self.fit_count(X))

    def transform(self, X: MatrixLike) -> sparse.csr_array:
        """The weight of each term in each text."""
        return self.weigh(self.count(X))

    def fit_count(self, X: MatrixLike) -> sparse.csr_array:
        """Choose the terms, and count them in these texts."""
        tokens = Tokens(map(split_tokens, as_texts(X)))
        languages = find_languages(_rows_with_each_word(tokens))
        # Lists of keywords show no language, and English stemming does others little harm.
        self.language_ = self.language or (*languages, "english")[0]
        function_words = set().union(*(FUNCTION_WORDS[language] for language in languages))
        found = Occurrences(tokens, Stemming(self.language_, self.plain))
        n_rows_with = _rows_with_each_term(found)
        filters = []
        if self.plain:
            filters.append(np.array([key not in function_words for key in found.term_keys()]))
        if tokens.n_rows >= _ROWS_TO_DROP_RARE_TERMS:
            filters.append(n_rows_with >= self.min_rows)
        kept = _most_widespread(n_rows_with, filters, self.max_terms)

        self.vocabulary_ = {key: column for column, key in enumerate(found.term_keys(kept))}
        phrases = found.commonest_spellings(kept)
        self.spellings_ = [reduce(join_words, words) for words in phrases]
        self.topical_ = np.array([_is_topical(words, function_words) for words in phrases], bool)
        self.idf_ = np.log((1 + tokens.n_rows) / (1 + n_rows_with[kept])) + 1
        columns = np.full(len(n_rows_with), -1)
        columns[kept] = np.arange(len(kept))
        return found.counts(columns, len(kept))

    def count(self, X: MatrixLike) -> sparse.csr_array:
        """How often each term occurs in each text."""
        check_is_fitted(self)
        return count_terms(as_texts(X), self.vocabulary_, Stemming(self.language_, self.plain))

    def weigh(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Tf-idf from the result of ``count``."""
        weights = counts.astype(float)
        weights.data = (1 + np.log(weights.data)) * self.idf_[weights.indices]
        lengths = np.sqrt(weights.power(2).sum(axis=1))
        weights.data /= np.repeat(lengths, np.diff(weights.indptr))
        return weights

    def spans(self, text: str) -> list[tuple[int, int, int]]:
        """The start, the end and the column of each term in a text."""
        found = locate_terms(text, Stemming(self.language_, self.plain))
        columns = self.vocabulary_
        return [(start, end, columns[key]) for start, end, key in found if key in columns]

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Each term's commonest spelling, in lower case."""
        check_is_fitted(self)
        return np.array([spelling.lower() for spelling in self.spellings_], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def count_terms(
    texts: Sequence[str], vocabulary: dict[str, int], stemming: Stemming
) -> sparse.csr_array:
    """How often each text holds each term of a vocabulary such as ``vocabulary_``."""
    chunks = [sparse.csr_array((0, len(vocabulary)), dtype=np.float32)]
    for start in range(0, len(texts), _ROWS_PER_CHUNK):
        tokens = Tokens(map(split_tokens, texts[start : start + _ROWS_PER_CHUNK]))
        found = Occurrences(tokens, stemming)
        columns = np.array([vocabulary.get(key, -1) for key in found.term_keys()], int)
        chunks.append(found.counts(columns, len(vocabulary)))
    return sparse.vstack(chunks, format="csr")


def locate_terms(text: str, stemming: Stemming) -> list[tuple[int, int, str]]:
    """The start, the end and the key of every stem and phrase in a text, in the text's order."""
    located = list(locate_tokens(text))
    stems = [*stemming.stems([token for _, _, token in located]), ""]
    found = []
    for index, (start, end, _) in enumerate(located):
        if stems[index]:
            found.append((start, end, stems[index]))
            if stems[index + 1] and not stemming.plain:
                found.append((start, located[index + 1][1], f"{stems[index]} {stems[index + 1]}"))
    return found


def _rows_with_each_word(tokens: Tokens) -> dict[str, int]:
    words = Occurrences(tokens, Stemming("", plain=True))
    return dict(zip(words.term_keys(), _rows_with_each_term(words).tolist(), strict=True))


def _rows_with_each_term(found: Occurrences) -> Integers:
    n_terms = len(found.first)
    return np.bincount(found.counts(np.arange(n_terms), n_terms).indices, minlength=n_terms)


def _most_widespread(n_rows_with: Integers, filters: list[np.ndarray], n_terms: int) -> Integers:
    """The terms that pass the filters. A filter that would leave none is skipped."""
    kept = np.argsort(-n_rows_with, kind="stable")
    for passes in filters:
        if passes[kept].any():
            kept = kept[passes[kept]]
    return np.sort(kept[:n_terms])


def _is_topical(words: tuple[str, ...], function_words: set[str]) -> bool:
    # A lone letter is a topic only as in "C++" or "vitamin C".
    lone = [len(word) == 1 and not is_plain_word(word) for word in words]
    if all(lone) or any(
        is_lone and word in "aAI" for is_lone, word in zip(lone, words, strict=True)
    ):
        return False
    return function_words.isdisjoint(map(str.lower, words))
