"""The terms of texts, weighed by tf-idf."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from labelfold.features.languages import FUNCTION_WORDS, find_languages
from labelfold.features.words import split_terms
from labelfold.typing import Matrix

MAX_TERMS = 20_000
# From this many rows on, a term must occur in two of them.
_ROWS_TO_DROP_RARE_TERMS = 50


class TermVectorizer:
    """The most widespread words that are not function words."""

    def fit_transform(self, frame: pd.DataFrame) -> Matrix:
        self.terms: list[str] = []
        if any(map(split_terms, texts := _texts(frame))):
            counter = CountVectorizer(analyzer=split_terms)
            counts = sparse.csr_array(counter.fit_transform(texts))
            terms = counter.get_feature_names_out()
            kept = _choose_terms(terms, counts)
            self.terms = terms[kept].tolist()
            self.idf = TfidfTransformer().fit(counts[:, kept]).idf_
        return self.transform(frame)

    def transform(self, frame: pd.DataFrame) -> Matrix:
        if not self.terms:
            return sparse.csr_array((len(frame), 0))
        weights = TfidfTransformer(sublinear_tf=True)
        weights.idf_ = self.idf
        counter = CountVectorizer(analyzer=split_terms, vocabulary=self.terms)
        return weights.transform(counter.transform(_texts(frame)))

    def get_feature_names_out(self, input_features: Any = None) -> list[str]:
        return self.terms


def _texts(frame: pd.DataFrame) -> list[str]:
    columns = (column.fillna("").astype(str).tolist() for _, column in frame.items())
    return list(map("\n".join, zip(*columns, strict=True)))


def _choose_terms(terms: np.ndarray, counts: sparse.csr_array) -> np.ndarray:
    """The most widespread terms. A filter that would leave none is skipped."""
    n_rows_with = np.bincount(counts.indices, minlength=len(terms))
    languages = find_languages(dict(zip(terms, n_rows_with, strict=True)))
    function_words = set().union(*(FUNCTION_WORDS[language] for language in languages))
    filters = [np.array([term not in function_words for term in terms])]
    if counts.shape[0] >= _ROWS_TO_DROP_RARE_TERMS:
        filters.append(n_rows_with > 1)
    kept = np.argsort(-n_rows_with, kind="stable")
    for passes in filters:
        if passes[kept].any():
            kept = kept[passes[kept]]
    return np.sort(kept[:MAX_TERMS])
