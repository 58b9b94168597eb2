"""Transformers for the ``preprocess`` key of a study, beyond those of scikit-learn."""

from numbers import Integral
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from labelfold.typing import Booleans, MatrixLike


class FrequentFeatures(SelectorMixin, BaseEstimator):
    """Keep the ``n_features`` features that are non-zero in most rows. Ties go to the earlier."""

    def __init__(self, n_features: int = 500) -> None:
        self.n_features = n_features

    def fit(self, X: MatrixLike, y: MatrixLike = None) -> Self:
        """Count the rows in which each feature occurs."""
        if not isinstance(self.n_features, Integral) or self.n_features < 1:
            raise ValueError(f"n_features must be a positive integer, not {self.n_features!r}.")
        X = validate_data(self, X, accept_sparse="csr")
        self.row_counts_: np.ndarray = np.asarray((X != 0).sum(axis=0)).ravel()
        return self

    def _get_support_mask(self) -> Booleans:
        check_is_fitted(self)
        kept = np.zeros(self.n_features_in_, dtype=bool)
        kept[np.argsort(-self.row_counts_, kind="stable")[: self.n_features]] = True
        return kept

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
