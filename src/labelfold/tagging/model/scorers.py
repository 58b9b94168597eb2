"""The scores from which a tag starts if it is not learnt from the user's file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from scipy.special import logit

from labelfold.features import FeatureEncoder
from labelfold.methods.phrase_discovery import TextLabel, score_labels
from labelfold.numerics.ridge import LinearModel, RidgeProblem
from labelfold.numerics.scaling import Scaling
from labelfold.numerics.thresholds import tune_thresholds
from labelfold.tagging.model.rows import Rows
from labelfold.typing import Booleans, Floats, Matrix

# The log-odds of a label's typical member, where a method's scores have no scale of their own.
_TYPICAL_MEMBER = 2.0
_LIMIT = 1e-9
_IMITATION_PENALTY = 0.1


@dataclass(frozen=True, eq=False)
class FeatureModel:
    """Log-odds that are linear in the encoded and scaled features."""

    encoder: FeatureEncoder
    scaling: Scaling
    linear: LinearModel

    @classmethod
    def of_margins(
        cls, encoder: FeatureEncoder, scaling: Scaling, margins: LinearModel, X: Matrix
    ) -> Self:
        """From scores that are positive for a label's members among the encoded rows ``X``."""
        found = margins.scores(scaling(X))
        typical = np.maximum(found, 0).sum(axis=0) / np.maximum((found > 0).sum(axis=0), 1)
        slopes = _TYPICAL_MEMBER / np.where(typical > 0, typical, 1)
        return cls(encoder, scaling, LinearModel(*(each * slopes for each in margins)))

    @classmethod
    def imitating(cls, rows: Rows, members: Booleans) -> Self:
        """A model that gives these rows the labels in the columns of ``members``."""
        encoder, Y = FeatureEncoder(rows.raw_names), members.astype(np.int8)
        scaling = Scaling.fit(X := encoder.fit_transform(rows.raw), "auto")
        ridge = RidgeProblem(scaling(X), Y, fit_intercept=True).solve(_IMITATION_PENALTY)
        cuts = tune_thresholds("per_label_f1", Y, ridge.scores(scaling(X)))
        margins = LinearModel(ridge.weights, ridge.intercept - cuts)
        return cls.of_margins(encoder, scaling, margins, X)

    def log_odds(self, rows: Rows) -> Floats:
        return self.linear.scores(self.scaling(self.encoder.transform(rows.raw)))


class FeatureLabel(NamedTuple):
    """One of a model's labels."""

    model: FeatureModel
    column: int


class Description(NamedTuple):
    """What a person has said about a tag. The teacher makes a scorer of it."""

    name: str
    examples: tuple[str, ...] = ()
    text: str = ""


# None is a tag of which nothing is known but the user's answers.
Scorer: TypeAlias = TextLabel | FeatureLabel | None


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
