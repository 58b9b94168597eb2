"""Labels that are not in the user's file, and the scores that they start from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from scipy.special import logit

from labelfold.features import FeatureEncoder
from labelfold.methods.phrase_discovery import TextLabel, score_labels
from labelfold.methods.ridge_relevance import RidgeRelevance
from labelfold.methods.shared.base import MultiLabelClassifier
from labelfold.methods.shared.discoverer import LabelDiscoverer
from labelfold.tagging.rows import Rows
from labelfold.typing import Booleans, Floats, Matrix

# The log-odds of a label's typical member, where a method's scores have no scale of their own.
_TYPICAL_MEMBER = 2.0
_LIMIT = 1e-9


@dataclass(frozen=True, eq=False)
class FeatureModel:
    """A model of encoded features, whose scores are turned into log-odds."""

    encoder: FeatureEncoder
    model: MultiLabelClassifier
    slopes: Floats

    @classmethod
    def scaled(cls, encoder: FeatureEncoder, model: MultiLabelClassifier, X: Matrix) -> Self:
        margins = _margins(model, X)
        typical = np.maximum(margins, 0).sum(axis=0) / np.maximum((margins > 0).sum(axis=0), 1)
        return cls(encoder, model, _TYPICAL_MEMBER / np.where(typical > 0, typical, 1))

    @classmethod
    def imitating(cls, rows: Rows, members: Booleans) -> Self:
        """A model that gives these rows the labels in the columns of ``members``."""
        encoder = FeatureEncoder(rows.raw_names)
        X = encoder.fit_transform(rows.raw)
        model = RidgeRelevance(penalty=0.1, threshold="per_label_f1_in_sample")
        return cls.scaled(encoder, model.fit(X, members.astype(np.int8)), X)

    def log_odds(self, rows: Rows) -> Floats:
        return _margins(self.model, self.encoder.transform(rows.raw)) * self.slopes


class FeatureLabel(NamedTuple):
    """One of a model's labels."""

    model: FeatureModel
    column: int


# None is a label of which nothing is known but the user's answers.
Scorer: TypeAlias = TextLabel | FeatureLabel | None


@dataclass(frozen=True, eq=False)
class Proposal:
    """A discovered label. Its id and name stay the same in later fits.

    Attributes
    ----------
    listed : bool
        False once a later fit no longer finds it. It is kept in case it returns.
    """

    id: str
    name: str
    words: list[str]
    confidence: float
    doubtful: bool
    scorer: Scorer
    listed: bool = True

    @property
    def reference(self) -> str:
        """How decisions name it. With the name, they still hold if the model is lost."""
        return f"{self.id}: {self.name}"


class Description(NamedTuple):
    """A label that the user has defined by a name, and perhaps by example texts."""

    name: str
    examples: tuple[str, ...] = ()


def log_odds(scorers: Sequence[Scorer], rows: Rows) -> Floats:
    """Scores of shape (n, k), which are positive for a label's members."""
    scores = np.full((len(rows), len(scorers)), -_TYPICAL_MEMBER)
    if not len(rows):
        return scores
    if phrases := {k: each for k, each in enumerate(scorers) if isinstance(each, TextLabel)}:
        chances = score_labels(list(phrases.values()), rows.texts, rows.vectors)
        scores[:, list(phrases)] = logit(np.clip(chances.astype(float), _LIMIT, 1 - _LIMIT))
    others = {k: each for k, each in enumerate(scorers) if isinstance(each, FeatureLabel)}
    by_model = {model: model.log_odds(rows) for model in {each.model for each in others.values()}}
    for k, (model, column) in others.items():
        scores[:, k] = by_model[model][:, column]
    return scores


def _margins(model: MultiLabelClassifier, X: Matrix) -> Floats:
    if isinstance(model, LabelDiscoverer):
        return model.predict_latent_scores(X) - model.latent_thresholds_
    return model.decision_function(X)
