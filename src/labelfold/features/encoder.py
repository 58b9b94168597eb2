"""Turn features as they were read into numbers, with all fitting on the training rows."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from labelfold.errors import DataError
from labelfold.features.function_words import find_function_words
from labelfold.features.words import split_terms
from labelfold.typing import Matrix, MatrixLike

MAX_TERMS = 20_000
# From this many rows on, a term must occur in two of them.
_ROWS_TO_DROP_RARE_TERMS = 50
# Beyond this many one-hot columns the result is sparse.
_MAX_DENSE_CATEGORIES = 200


class FeatureEncoder:
    """Impute numbers, one-hot encode categories and weigh the terms of texts by tf-idf.

    A missing number becomes its column's median. Beside categories or text, numbers are also
    scaled to [0, 1]. A missing or unseen category is all zeros. Text columns share one
    vocabulary, and a row's terms have unit length; the other columns are then scaled down so that
    together they weigh no more than the text.

    Parameters
    ----------
    raw_names : sequence of str
        The names of the input's columns. The input is a float matrix, dense or sparse, or a
        DataFrame of float, category and str columns.
    """

    def __init__(self, raw_names: Sequence[str]) -> None:
        self.raw_names = raw_names

    def fit(self, raw: MatrixLike) -> Self:
        """Learn medians, ranges, categories and vocabulary from these rows."""
        self.fit_transform(raw)
        return self

    def fit_transform(self, raw: MatrixLike) -> Matrix:
        """Fit on these rows and encode them."""
        self._parts = _plan(raw, self.raw_names)
        blocks = [part.fit_transform(_select(raw, columns)) for part, columns in self._parts]
        if not any(block.shape[1] for block in blocks):
            shown = ", ".join(map(repr, self.raw_names[:10]))
            raise DataError(f"The training rows hold no word or value in {shown}.")
        return self._join(blocks)

    def transform(self, raw: MatrixLike) -> Matrix:
        """Encode rows that have the columns given to ``fit``, in the same order."""
        if not raw.shape[0]:
            return np.empty((0, len(self.get_feature_names_out())))
        return self._join([part.transform(_select(raw, columns)) for part, columns in self._parts])

    def get_feature_names_out(self) -> list[str]:
        """Names such as ``price``, ``plan=free`` and ``refund``."""
        names: list[str] = []
        for part, _ in self._parts:
            taken = set(names)
            names += [f"{name} (word)" if name in taken else name for name in part.names]
        return names

    def _join(self, blocks: list[Matrix]) -> Matrix:
        last, _ = self._parts[-1]
        if isinstance(last, _Terms):
            n_others = sum(len(columns) for _, columns in self._parts[:-1])
            blocks = [block / np.sqrt(n_others) for block in blocks[:-1]] + blocks[-1:]
        if not any(map(sparse.issparse, blocks)):
            return np.hstack(blocks)
        return sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")


class _Numbers:
    def __init__(self, names: list[str], *, scale: bool) -> None:
        self.names = names
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        self._steps = make_pipeline(imputer, MinMaxScaler(clip=True)) if scale else imputer

    def fit_transform(self, values: MatrixLike) -> Matrix:
        return self._steps.fit_transform(self._without_names(values))

    def transform(self, values: MatrixLike) -> Matrix:
        return self._steps.transform(self._without_names(values))

    @staticmethod
    def _without_names(values: MatrixLike) -> Matrix:
        return values.to_numpy(dtype=float) if isinstance(values, pd.DataFrame) else values


class _Categories:
    def __init__(self, names: list[str]) -> None:
        self._columns = names

    def fit_transform(self, frame: pd.DataFrame) -> Matrix:
        # A column's declared categories may come from other rows, so only those seen count.
        self._seen = [
            column.cat.remove_unused_categories().cat.categories for _, column in frame.items()
        ]
        self.names = [
            f"{name}={value}"
            for name, values in zip(self._columns, self._seen, strict=True)
            for value in values
        ]
        return self.transform(frame)

    def transform(self, frame: pd.DataFrame) -> Matrix:
        blocks = []
        for (_, column), seen in zip(frame.items(), self._seen, strict=True):
            codes = seen.get_indexer(column.astype(object))
            rows = np.flatnonzero(codes >= 0)
            entries = np.ones(len(rows)), (rows, codes[rows])
            blocks.append(sparse.csr_array(entries, shape=(len(frame), len(seen))))
        one_hot = sparse.hstack(blocks, format="csr")
        return one_hot.toarray() if len(self.names) <= _MAX_DENSE_CATEGORIES else one_hot


class _Terms:
    def fit_transform(self, frame: pd.DataFrame) -> Matrix:
        texts = self._texts(frame)
        self.names: list[str] = []
        if not any(map(split_terms, texts)):
            return self.transform(frame)
        counter = CountVectorizer(analyzer=split_terms)
        counts = counter.fit_transform(texts)
        terms = counter.get_feature_names_out()
        kept = self._choose_terms(terms, counts)
        self.names = terms[kept].tolist()
        self._weights = TfidfTransformer(sublinear_tf=True)
        return self._weights.fit_transform(counts[:, kept])

    def transform(self, frame: pd.DataFrame) -> Matrix:
        if not self.names:
            return sparse.csr_array((len(frame), 0))
        counter = CountVectorizer(analyzer=split_terms, vocabulary=self.names)
        return self._weights.transform(counter.transform(self._texts(frame)))

    @staticmethod
    def _texts(frame: pd.DataFrame) -> list[str]:
        columns = (column.fillna("").tolist() for _, column in frame.items())
        return list(map("\n".join, zip(*columns, strict=True)))

    @staticmethod
    def _choose_terms(terms: np.ndarray, counts: Matrix) -> np.ndarray:
        """The most widespread terms. A filter that would leave none is skipped."""
        n_rows_with = np.bincount(sparse.csr_array(counts).indices, minlength=len(terms))
        function_words = find_function_words(dict(zip(terms, n_rows_with, strict=True)))
        filters = [np.array([term not in function_words for term in terms])]
        if counts.shape[0] >= _ROWS_TO_DROP_RARE_TERMS:
            filters.append(n_rows_with > 1)
        kept = np.argsort(-n_rows_with, kind="stable")
        for passes in filters:
            if passes[kept].any():
                kept = kept[passes[kept]]
        return np.sort(kept[:MAX_TERMS])


_Part = _Numbers | _Categories | _Terms


def _plan(raw: MatrixLike, names: Sequence[str]) -> list[tuple[_Part, list[int]]]:
    """An encoder for each kind of column present, with the positions of its columns."""
    if not isinstance(raw, pd.DataFrame):
        return [(_Numbers(list(names), scale=False), list(range(len(names))))]
    numbers, categories, texts = [], [], []
    for position, dtype in enumerate(raw.dtypes):
        if isinstance(dtype, pd.CategoricalDtype):
            categories.append(position)
        elif pd.api.types.is_numeric_dtype(dtype):
            numbers.append(position)
        else:
            texts.append(position)
    parts: list[tuple[_Part, list[int]]] = [
        (_Numbers([names[i] for i in numbers], scale=bool(categories or texts)), numbers),
        (_Categories([names[i] for i in categories]), categories),
        (_Terms(), texts),
    ]
    return [(part, columns) for part, columns in parts if columns]


def _select(raw: MatrixLike, columns: list[int]) -> MatrixLike:
    return raw.iloc[:, columns] if isinstance(raw, pd.DataFrame) else raw
