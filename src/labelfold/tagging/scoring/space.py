"""The features from which answers are learnt: terms, sentence vectors and other columns."""

from typing import NamedTuple

import numpy as np

from labelfold.features import FeatureEncoder
from labelfold.features.terms import TermVectorizer
from labelfold.numerics.scaling import Scaling, squared_lengths
from labelfold.numerics.teaching.likeness import Features, Whitening
from labelfold.tagging.model.rows import Rows
from labelfold.typing import Floats, Matrix, MatrixLike


class Space:
    """Blocks of features in which a row has a length of about 1. The terms come first."""

    def __init__(self, rows: Rows) -> None:
        self.terms = TermVectorizer().fit(rows.texts) if rows.text_names else None
        self._vectors = None if rows.vectors is None else _Centring(rows.vectors)
        self._encoder = None
        if not rows.only_text:
            self._encoder = FeatureEncoder([n for n in rows.raw_names if n not in rows.text_names])
            X = self._encoder.fit_transform(_other_columns(rows))
            self._weigh = Scaling.weighted(X)
            self._others = _Centring(self._weigh(X)) if self._weigh.idf is None else None

    def __call__(self, rows: Rows) -> list[Matrix]:
        blocks: list[Matrix] = [] if self.terms is None else [self.terms.transform(rows.texts)]
        if self._vectors:
            blocks.append(self._vectors(rows.vectors))
        if self._encoder:
            X = self._weigh(self._encoder.transform(_other_columns(rows)))
            blocks.append(self._others(X) if self._others else X)
        return blocks


class WhitenedSpace(NamedTuple):
    """The blocks of a space, with the directions that many rows share in them."""

    space: Space
    whitening: Whitening

    def __call__(self, rows: Rows) -> Features:
        return self.whitening(self.space(rows))


class _Centring:
    def __init__(self, X: MatrixLike) -> None:
        self._mean = X.mean(axis=0)
        self._length = float(np.sqrt(squared_lengths(X - self._mean).mean())) or 1.0

    def __call__(self, X: MatrixLike) -> Floats:
        return (X - self._mean) / self._length


def _other_columns(rows: Rows) -> MatrixLike:
    return rows.raw.drop(columns=rows.text_names) if rows.text_names else rows.raw
