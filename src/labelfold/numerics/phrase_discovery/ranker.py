"""The merit of each candidate: default weights, adjusted by hiding the known labels in turn."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import expit

from labelfold.numerics.phrase_discovery.candidates import Pool
from labelfold.numerics.phrase_discovery.evidence import Evidence
from labelfold.numerics.phrase_discovery.ranking import Lesson, credit_for, learn_weights
from labelfold.numerics.phrase_discovery.selection import coverage
from labelfold.typing import Booleans, Floats, Integers

# For each descriptor, its usual spread among the candidates and its default weight.
Prior: TypeAlias = Mapping[str, tuple[float, float]]
N_FOLDS = 4
# The default weights count for as much as this many known labels.
PRIOR_LABELS = 25.0
MAX_DEVIATIONS = 5.0


class Ranking(NamedTuple):
    """The merit of each candidate."""

    merits: Floats

    def confidence(self, gain: float) -> float:
        """The chance that a choice with this gain is a real label."""
        return float(expit(0.6 * gain - 3.2))


class Ranker:
    """Ranks the candidates of one pool."""

    def __init__(
        self, pool: Pool, traits: dict[str, Floats], evidence: Evidence, min_rows: int
    ) -> None:
        self._traits, self.evidence, self._min_rows = traits, evidence, min_rows
        self.covers = coverage(pool)

    def design(self, prior: Prior, labels: Integers, rows: Booleans) -> Floats:
        """Candidates by centred and scaled descriptors, if only these labels and rows are seen."""
        descriptors = self._traits | self.evidence.describe(labels, rows)
        absent = np.zeros(self.covers.shape[0])
        columns = [descriptors.get(name, absent) / spread for name, (spread, _) in prior.items()]
        design = np.array(columns, np.float32).T
        return np.clip(design - design.mean(axis=0), -MAX_DEVIATIONS, MAX_DEVIATIONS)

    def rank(self, prior: Prior) -> Ranking:
        """Hide each fold of the labels, and move the weights towards what finds them."""
        Y = self.evidence.Y
        labels, rows = np.arange(Y.shape[1]), np.ones(len(Y), bool)
        sizes = Y.sum(axis=0)
        teachers = np.argsort(-sizes, kind="stable")[: (sizes >= 2 * self._min_rows).sum()]
        lessons = []
        for fold in range(min(N_FOLDS, len(teachers))):
            hidden = teachers[fold::N_FOLDS]
            shown = np.setdiff1d(labels, hidden)
            seen = Y[:, shown].any(axis=1) if Y.any(axis=1).all() else rows
            credit = credit_for(self.evidence.f1(hidden, seen))
            lessons.append(Lesson(self.design(prior, shown, seen), credit))
        weights = np.array([weight for _, weight in prior.values()])
        weights = learn_weights(lessons, weights, PRIOR_LABELS / max(len(teachers), 1), n_steps=3)
        return Ranking(self.design(prior, labels, rows) @ weights)
