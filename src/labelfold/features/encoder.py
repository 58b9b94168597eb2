"""Turn features as they were read into numbers, with all fitting on the training rows."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from labelfold.errors import DataError
from labelfold.features.terms import TermVectorizer
from labelfold.typing import Matrix, MatrixLike

# Beyond this many one-hot columns the result is sparse.
_MAX_DENSE_CATEGORIES = 200
_PLAIN: dict[str, Any] = {"plain": True, "max_terms": 20_000}


class FeatureEncoder(TransformerMixin, BaseEstimator):
    """Impute numbers, one-hot encode categories and weigh the terms of texts by tf-idf.

    The input is a matrix of numbers, dense or sparse; a list of texts; or a DataFrame, whose
    columns count as numbers, categories or text by their dtype.

    A missing number becomes its column's median. Beside categories or text, numbers are also
    scaled to [0, 1]. A missing or unseen category is all zeros. Text columns share one
    vocabulary, and a row's terms have unit length; the other columns are then scaled down so that
    together they weigh no more than the text.

    Parameters
    ----------
    raw_names : sequence of str, optional
        The names of the input's columns, if it does not carry them.
    plain_words : bool
        Use whole single words without function words, as topic models prefer. By default the
        terms are stems and two-word phrases, which predict better: see `TermVectorizer`.
    """

    def __init__(
        self, raw_names: Sequence[str] | None = None, *, plain_words: bool = False
    ) -> None:
        self.raw_names = raw_names
        self.plain_words = plain_words

    def fit(self, X: MatrixLike, y: MatrixLike = None) -> Self:
        """Learn medians, ranges, categories and vocabulary from these rows."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: MatrixLike, y: MatrixLike = None) -> Matrix:
        """Fit on these rows and encode them."""
        X = self._validate(X, reset=True)
        self.parts_ = self._plan(X)
        blocks = [part.fit_transform(_select(X, columns)) for part, columns in self.parts_]
        if not any(block.shape[1] for block in blocks):
            shown = ", ".join(map(repr, self._input_names()[:10]))
            raise DataError(f"The training rows hold no word or value in {shown}.")
        return self._join(blocks)

    def transform(self, X: MatrixLike) -> Matrix:
        """Encode rows that have the columns given to ``fit``, in the same order."""
        check_is_fitted(self)
        if not (X.shape[0] if hasattr(X, "shape") else len(np.asarray(X, dtype=object))):
            return np.empty((0, len(self.get_feature_names_out())))
        X = self._validate(X, reset=False)
        return self._join([part.transform(_select(X, columns)) for part, columns in self.parts_])

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        """Names such as ``price``, ``plan=free`` and ``refund``."""
        check_is_fitted(self)
        given = self._input_names() if input_features is None else list(input_features)
        names: list[str] = []
        for part, columns in self.parts_:
            taken = set(names)
            own = part.get_feature_names_out([given[column] for column in columns])
            names += [f"{name} (word)" if name in taken else name for name in own]
        return np.array(names, dtype=object)

    def _input_names(self) -> list[str]:
        names = (
            getattr(self, "feature_names_in_", None) if self.raw_names is None else self.raw_names
        )
        return [f"x{i}" for i in range(self.n_features_in_)] if names is None else list(names)

    def _validate(self, X: MatrixLike, reset: bool) -> MatrixLike:
        if isinstance(X, pd.DataFrame):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        cells = np.asarray(X, dtype=object) if isinstance(X, list | tuple | pd.Series) else X
        if getattr(cells, "ndim", 0) == 1 and any(isinstance(cell, str) for cell in cells):
            if reset:
                return self._validate(pd.DataFrame(cells, dtype=object), reset)
            # Texts alone serve a model of one column, whatever that was called.
            name = getattr(self, "feature_names_in_", [0])[0]
            return self._validate(pd.DataFrame({name: cells}, dtype=object), reset)
        floats = [np.float64, np.float32]
        options = {"accept_sparse": "csr", "dtype": floats, "ensure_all_finite": "allow-nan"}
        return validate_data(self, X, reset=reset, **options)

    def _plan(self, X: MatrixLike) -> list[tuple[Any, list[int]]]:
        """An encoder for each kind of column present, with the positions of its columns."""
        numbers, categories, texts = [], [], []
        dtypes = X.infer_objects().dtypes if isinstance(X, pd.DataFrame) else [float] * X.shape[1]
        for position, dtype in enumerate(dtypes):
            if isinstance(dtype, pd.CategoricalDtype):
                categories.append(position)
            elif pd.api.types.is_numeric_dtype(dtype):
                numbers.append(position)
            else:
                texts.append(position)
        parts = [
            (Numbers(scale=bool(categories or texts)), numbers),
            (Categories(), categories),
            (TermVectorizer(**_PLAIN) if self.plain_words else TermVectorizer(), texts),
        ]
        return [(part, columns) for part, columns in parts if columns]

    def _join(self, blocks: list[Matrix]) -> Matrix:
        last, _ = self.parts_[-1]
        if isinstance(last, TermVectorizer):
            n_others = sum(len(columns) for _, columns in self.parts_[:-1])
            blocks = [block / np.sqrt(n_others) for block in blocks[:-1]] + blocks[-1:]
        if not any(map(sparse.issparse, blocks)):
            return np.hstack(blocks)
        return sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _select(X: MatrixLike, columns: list[int]) -> MatrixLike:
    return X.iloc[:, columns] if isinstance(X, pd.DataFrame) else X


class Numbers:
    """Median imputation, and optionally a range of [0, 1]. Its state is plain arrays."""

    def __init__(self, *, scale: bool) -> None:
        self.scale = scale

    def fit_transform(self, values: MatrixLike) -> Matrix:
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        filled = imputer.fit_transform(self._copy(values))
        self.medians = imputer.statistics_
        if self.scale:
            scaler = MinMaxScaler().fit(filled)
            self.factors, self.offsets = scaler.scale_, scaler.min_
        return self.transform(values)

    def transform(self, values: MatrixLike) -> Matrix:
        X = self._copy(values)
        if sparse.issparse(X):
            np.copyto(X.data, self.medians[X.indices], where=np.isnan(X.data))
        else:
            np.copyto(X, self.medians, where=np.isnan(X))
        return np.clip(X * self.factors + self.offsets, 0, 1) if self.scale else X

    def get_feature_names_out(self, columns: list[str]) -> list[str]:
        return columns

    @staticmethod
    def _copy(values: MatrixLike) -> MatrixLike:
        if isinstance(values, pd.DataFrame):
            return values.to_numpy(dtype=float, na_value=np.nan, copy=True)
        return values.copy()


class Categories:
    """One column for each category of the training rows."""

    def fit_transform(self, frame: pd.DataFrame) -> Matrix:
        # A column's declared categories may come from other rows, so only those seen count.
        used = (column.cat.remove_unused_categories() for _, column in frame.items())
        self.seen = [column.cat.categories.tolist() for column in used]
        return self.transform(frame)

    def transform(self, frame: pd.DataFrame) -> Matrix:
        blocks = [sparse.csr_array((len(frame), 0))]
        for (_, column), seen in zip(frame.items(), self.seen, strict=True):
            codes = pd.Index(seen).get_indexer(column.astype(object))[:, None]
            if seen:
                one_hot = OneHotEncoder(categories=[range(len(seen))], handle_unknown="ignore")
                blocks.append(one_hot.fit_transform(codes))
        X = sparse.hstack(blocks, format="csr")
        return X.toarray() if X.shape[1] <= _MAX_DENSE_CATEGORIES else X

    def get_feature_names_out(self, columns: list[str]) -> list[str]:
        named = zip(columns, self.seen, strict=True)
        return [f"{column}={value}" for column, seen in named for value in seen]
