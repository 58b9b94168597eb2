"""The terms of texts, which are stems and two-word phrases, weighed by tf-idf."""

from functools import reduce
from itertools import chain
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from labelfold.features.languages import Languages, function_words, language_named
from labelfold.features.occurrences import Occurrences
from labelfold.features.stemming import Stemming, has_stemmer
from labelfold.features.texts import as_texts
from labelfold.features.tokens import Tokens, tokenize
from labelfold.features.vocabulary import Vocabulary
from labelfold.features.words import (
    is_plain_word,
    join_words,
    locate_tokens,
    lower_case,
)
from labelfold.numerics.scaling import squared_lengths, with_values
from labelfold.typing import Integers, MatrixLike

# From this many rows on, rare terms are dropped.
_ROWS_TO_DROP_RARE_TERMS = 50
# Outside the estimators, so that what they store holds no index.
_indexes: "WeakKeyDictionary[TermVectorizer, Vocabulary]" = WeakKeyDictionary()


class TermVectorizer(TransformerMixin, BaseEstimator):
    """Sublinear tf-idf of stems and of pairs of consecutive stems, with rows of unit length.

    Function words are kept, since tags such as "why" rest on them. A phrase never spans
    punctuation. In scripts without spaces, a word is a pair of characters. Of HTML, only what is
    visible counts.

    Parameters
    ----------
    plain : bool
        Use whole single words, without function words, as topic models prefer.
    min_rows : int
        The rows that a term must occur in, if there are at least 50.
    max_terms : int
        How many of the most widespread terms are kept.
    language : str, optional
        The language of the stemmer, such as "german" or "de", or "none" for whole words. By default
        it is told by its function words.

    Attributes
    ----------
    language_ : str
    stemming_ : Stemming
        How text is read, with the stems that the words had in the fit.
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
        tokens = X if isinstance(X, Tokens) else tokenize(as_texts(X))
        languages = Languages(tokens)
        # English stemming does little harm to keywords, or to a language without a stemmer.
        told = languages.main if has_stemmer(languages.main) else "english"
        self.language_ = language_named(self.language) if self.language else told
        self.stemming_ = Stemming(self.language_, self.plain).fitted_to(tokens.spellings)
        found = Occurrences(tokens, self.stemming_)
        n_rows_with = found.n_rows_with()
        filters = []
        if self.plain:
            filters.append(~np.fromiter(map(languages.is_function_word, found.term_keys()), bool))
        if tokens.n_rows >= _ROWS_TO_DROP_RARE_TERMS:
            filters.append(n_rows_with >= self.min_rows)
        kept = _most_widespread(n_rows_with, filters, self.max_terms)

        self.vocabulary_ = {key: column for column, key in enumerate(found.term_keys(kept))}
        phrases = found.commonest_spellings(kept)
        self.spellings_ = [reduce(join_words, words) for words in phrases]
        self.topical_ = _topical(phrases, languages, self.language_)
        self.idf_ = np.log((1 + tokens.n_rows) / (1 + n_rows_with[kept])) + 1
        columns = np.full(len(n_rows_with), -1)
        columns[kept] = np.arange(len(kept))
        return found.counts(columns, len(kept))

    def count(self, X: MatrixLike) -> sparse.csr_array:
        """How often each term occurs in each text."""
        return self.index().count(X if isinstance(X, Tokens) else as_texts(X))

    def index(self) -> Vocabulary:
        """What finds the terms in texts."""
        index = _indexes.get(self)
        if index is None or index.columns is not self.vocabulary_:
            check_is_fitted(self)
            stemming = getattr(self, "stemming_", None) or self._stemming_of_release_2()
            index = _indexes[self] = Vocabulary(self.vocabulary_, stemming)
        return index

    def _stemming_of_release_2(self) -> Stemming:
        """It recorded no stems, but each word's commonest spelling shows one."""
        fitted = {
            self.spellings_[column].lower(): key
            for key, column in self.vocabulary_.items()
            if " " not in key
        }
        return Stemming(self.language_, self.plain, as_release_2=True, fitted=fitted)

    def weigh(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Tf-idf from the result of ``count``."""
        values = (1 + np.log(counts.data, dtype=float)) * self.idf_[counts.indices]
        weights = with_values(counts, values)
        weights.indices, weights.indptr = counts.indices.copy(), counts.indptr.copy()
        weights.data /= np.repeat(np.sqrt(squared_lengths(weights)), np.diff(weights.indptr))
        return weights

    def spans(self, text: str) -> list[tuple[int, int, int]]:
        """The start, the end and the column of each term in a text."""
        found = locate_terms(text, self.index().stemming)
        columns = self.vocabulary_
        return [(start, end, columns[key]) for start, end, key in found if key in columns]

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Each term's commonest spelling, in lower case."""
        check_is_fitted(self)
        return np.array([lower_case(each, self.language_) for each in self.spellings_], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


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


def _most_widespread(n_rows_with: Integers, filters: list[np.ndarray], n_terms: int) -> Integers:
    """The terms that pass the filters. A filter that would leave none is skipped."""
    kept = np.argsort(-n_rows_with, kind="stable")
    for passes in filters:
        if passes[kept].any():
            kept = kept[passes[kept]]
    return np.sort(kept[:n_terms])


def _topical(phrases: list[tuple[str, ...]], languages: Languages, language: str) -> np.ndarray:
    fixed = function_words(languages.main)
    lower = {word: lower_case(word, language) for word in set(chain.from_iterable(phrases))}
    # A lone letter is a topic only as in "C++" or "vitamin C".
    lone = {word for word in lower if len(word) == 1 and not is_plain_word(word)}
    barred = {word for word in lower.keys() - lone if languages.is_function_word(lower[word])}
    barred |= {word for word in lone if word in "aAI" or word in fixed}

    def is_topical(words: tuple[str, ...]) -> bool:
        if not barred.isdisjoint(words) or lone.issuperset(words):
            return False
        return len(words) == 1 or " ".join(map(lower.__getitem__, words)) not in fixed

    return np.fromiter(map(is_topical, phrases), bool, len(phrases))
