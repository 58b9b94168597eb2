"""Ranking candidates by hiding known labels in turn, and learning what would have found them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from labelfold.numerics.phrase_discovery.credit import Lesson, credit_for, learn_weights
from labelfold.numerics.phrase_discovery.evidence import Evidence
from labelfold.typing import Booleans, Floats, Integers

MAX_DEVIATIONS = 5.0
N_FOLDS = 4
# The pull of the default weights, over the root of the number of labels that teach.
PRIOR_PENALTY = 2.0
# How far one verdict moves the weights. Larger steps found fewer labels.
VERDICT_STEP = 0.01
_NONE = np.empty(0, int)


class Prior(NamedTuple):
    """What other corpora have taught."""

    # For each descriptor, its usual spread among the candidates and its default weight.
    descriptors: Mapping[str, tuple[float, float]]
    # The weight of each sign of a real label.
    confidence: Mapping[str, float]


class Ranker:
    """Ranks the candidates of one pool. Labels on ``min_rows`` rows or more teach it."""

    def __init__(self, traits: dict[str, Floats], evidence: Evidence, min_rows: int) -> None:
        self._traits, self.evidence, self._min_rows = traits, evidence, min_rows

    def describe(self, labels: Integers, rows: Booleans) -> dict[str, Floats]:
        """All descriptors, if only these labels and rows are seen."""
        return self._traits | self.evidence.describe(labels, rows)

    def merits(
        self, prior: Prior, labels: Integers, accepted: Integers = _NONE, rejected: Integers = _NONE
    ) -> Floats:
        """The log of each candidate's share of the credit, if these labels are known.

        The weights move towards what finds each hidden fold of the labels, and towards what sets
        the ``accepted`` candidates apart from the ``rejected``.
        """
        lessons, n_teachers = self._lessons(prior, labels)
        weights = np.array([weight for _, weight in prior.descriptors.values()])
        penalty = PRIOR_PENALTY / np.sqrt(max(n_teachers, 1))
        weights = learn_weights(lessons, weights, penalty, n_steps=3)
        design = as_design(self.describe(labels, np.ones(len(self.evidence.Y), bool)), prior)
        if len(accepted) and len(rejected):
            # The accepted are known labels by now, so their other descriptors say only that.
            is_trait = np.isin(list(prior.descriptors), list(self._traits))
            weights += VERDICT_STEP * _contrast(design[accepted], design[rejected]) * is_trait
        return log_softmax(design @ weights)

    def _lessons(self, prior: Prior, labels: Integers) -> tuple[list[Lesson], int]:
        Y = self.evidence.Y
        sizes = Y[:, labels].sum(axis=0)
        teachers = labels[np.argsort(-sizes, kind="stable")[: (sizes >= self._min_rows).sum()]]
        # Where every row has a label, one that lost its last would give the hidden label away.
        all_labelled = Y[:, labels].any(axis=1).mean() > 0.99
        lessons = []
        for fold in range(min(N_FOLDS, len(teachers))):
            hidden = teachers[fold::N_FOLDS]
            shown = np.setdiff1d(labels, hidden)
            seen = Y[:, shown].sum(axis=1) > 0 if all_labelled else np.ones(len(Y), bool)
            credit = credit_for(self.evidence.match(hidden, seen))
            lessons.append(Lesson(as_design(self.describe(shown, seen), prior), credit))
        return lessons, len(teachers)


def as_design(descriptors: Mapping[str, Floats], prior: Prior) -> Floats:
    """Candidates by the prior's descriptors, centred and scaled. One that is absent is all 0."""
    absent = np.zeros(len(next(iter(descriptors.values()))))
    spreads = {name: spread for name, (spread, _) in prior.descriptors.items()}
    design = np.array([descriptors.get(name, absent) / spreads[name] for name in spreads], "f4").T
    return np.clip(design - design.mean(axis=0), -MAX_DEVIATIONS, MAX_DEVIATIONS)


def _contrast(accepted: Floats, rejected: Floats) -> Floats:
    """The gradient at 0 of the log-likelihood that just these were the accepted ones."""
    return (accepted - np.vstack([accepted, rejected]).mean(axis=0)).sum(axis=0)
