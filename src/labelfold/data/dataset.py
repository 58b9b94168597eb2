"""A multi-label dataset in memory."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from labelfold.typing import Integers, Labels, Matrix

if TYPE_CHECKING:
    import pandas as pd

    from labelfold.features.encoder import FeatureEncoder


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Features and labels, with their names.

    Attributes
    ----------
    name : str
    raw : ndarray, csr_array or DataFrame
        The features as read: a float matrix, which may hold NaN, or a table whose columns are
        numbers (float), categories (category) or text (str). Nothing is fitted to it.
    raw_names : list of str
        The names of the columns of ``raw``.
    Y : ndarray of shape (n, q)
        The labels, 0 or 1.
    label_names : list of str
    test_rows : ndarray or None
        The rows of the test part, if the data came as a training and a test part.
    row_ids : list of str or None
        The values of the id column, if there is one.
    image_shape : (height, width) or None
        Set if each row is a picture.
    notes : tuple of str
        How the file was read: every choice made and every value merged or left out.
    groups : ndarray or None
        Each row's group, numbered from 0. A split keeps the rows of a group together.
    folds : ndarray or None
        Each row's fold, numbered from 0, if the data comes with its own.
    vectors : ndarray of shape (n, d) or None
        Ready-made vectors, such as sentence embeddings, as float32.
    validation_rows : ndarray or None
        The rows of the validation part, if the data came with one.
    from_model : ndarray of shape (n, q) or None
        The part of ``Y`` that a model gave, if any: what a table's column ``tags_from_model``
        lists, and what only its column ``predicted_tags`` holds.
    """

    name: str
    raw: "Matrix | pd.DataFrame"
    raw_names: list[str]
    Y: Labels
    label_names: list[str]
    test_rows: Integers | None = None
    row_ids: list[str] | None = None
    image_shape: tuple[int, int] | None = None
    notes: tuple[str, ...] = ()
    groups: Integers | None = None
    folds: Integers | None = None
    vectors: np.ndarray | None = None
    from_model: Labels | None = None
    validation_rows: Integers | None = None

    @cached_property
    def texts(self) -> list[str] | None:
        """Each row's columns of text, with a blank line between them, or None if there are none."""
        if not hasattr(self.raw, "select_dtypes"):
            return None
        columns = [text.fillna("").tolist() for _, text in self.raw.select_dtypes("str").items()]
        rows = zip(*columns, strict=True)
        return ["\n\n".join(filter(None, row)) for row in rows] if columns else None

    @property
    def X(self) -> Matrix:
        """The features as numbers, with text as tf-idf of plain words, fitted on all rows."""
        return self._encoded[0]

    @property
    def feature_names(self) -> list[str]:
        """The names of the columns of ``X``."""
        return self._encoded[1]

    def encode(self, train: Integers, test: Integers) -> tuple[Matrix, Matrix, list[str]]:
        """Two sets of rows encoded as in ``X``, and the columns' names, all fitted on ``train``."""
        return self.encode_with_encoder(train, test)[:3]

    def encode_with_encoder(
        self, train: Integers, test: Integers, *, plain_words: bool = True
    ) -> "tuple[Matrix, Matrix, list[str], FeatureEncoder | None]":
        """As ``encode``, and the fitted encoder, which is None if ``raw`` needs no encoding.

        Without ``plain_words``, text gives stems, phrases and function words.
        """
        if self._is_numeric:
            return self.raw[train], self.raw[test], self.raw_names, None
        rows = getattr(self.raw, "iloc", self.raw)
        encoder = self._new_encoder(plain_words=plain_words)
        X_train = encoder.fit_transform(rows[train])
        names = list(encoder.get_feature_names_out())
        return X_train, encoder.transform(rows[test]), names, encoder

    @cached_property
    def _encoded(self) -> tuple[Matrix, list[str]]:
        if self._is_numeric:
            return self.raw, self.raw_names
        encoder = self._new_encoder(plain_words=True)
        return encoder.fit_transform(self.raw), list(encoder.get_feature_names_out())

    @cached_property
    def _is_numeric(self) -> bool:
        return not hasattr(self.raw, "iloc") and not np.isnan(self.raw.sum())

    def _new_encoder(self, *, plain_words: bool) -> "FeatureEncoder":
        # Imported here, since most datasets need neither pandas nor scikit-learn's transformers.
        from labelfold.features.encoder import FeatureEncoder

        return FeatureEncoder(self.raw_names, plain_words=plain_words)

    def __repr__(self) -> str:
        rows, columns = self.raw.shape
        return f"Dataset({self.name!r}: {rows} rows, {columns} columns, {self.Y.shape[1]} labels)"
