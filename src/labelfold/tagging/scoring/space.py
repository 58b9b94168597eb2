"""The features from which answers are learnt: terms, vectors, other columns and known tags."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logit

from labelfold.features import FeatureEncoder
from labelfold.features.terms import TermVectorizer
from labelfold.numerics.scaling import Scaling, squared_lengths, with_values
from labelfold.numerics.teaching.likeness import Features, Whitening
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.scoring.known import FLOOR
from labelfold.typing import Floats, Matrix, MatrixLike

# What the known tags count for, if the other blocks together count for 1.
_SHARE_OF_KNOWN = 0.125
_SUREST = 0.99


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
    """The blocks of a space and one of the known tags, with the directions that many rows share.

    ``known`` is always the rows' probabilities of the known tags, or None if there is no model.
    """

    space: Space
    whitening: Whitening

    @classmethod
    def fit(
        cls, space: Space, rows: Rows, known: sparse.csr_array | None
    ) -> tuple["WhitenedSpace", Features]:
        """The space, and these rows in it."""
        own, profiles = space(rows), _profiles(known)
        shares = [1 / len(own)] * len(own) + [_SHARE_OF_KNOWN] * len(profiles)
        whitening = Whitening(own + profiles, shares)
        return cls(space, whitening), whitening(own + profiles)

    def __call__(self, rows: Rows, known: sparse.csr_array | None) -> Features:
        return self.whitening(self.space(rows) + _profiles(known))


def _profiles(known: sparse.csr_array | None) -> list[Matrix]:
    """Log-odds above those of the floor, which are 0 for a tag that is not likely at all."""
    if known is None:
        return []
    floor = logit(FLOOR)
    heights = logit(known.data.astype(float).clip(FLOOR, _SUREST)) - floor
    return [with_values(known, heights / (logit(_SUREST) - floor))]


class _Centring:
    def __init__(self, X: MatrixLike) -> None:
        self._mean = X.mean(axis=0)
        self._length = float(np.sqrt(squared_lengths(X - self._mean).mean())) or 1.0

    def __call__(self, X: MatrixLike) -> Floats:
        return (X - self._mean) / self._length


def _other_columns(rows: Rows) -> MatrixLike:
    return rows.raw.drop(columns=rows.text_names) if rows.text_names else rows.raw
