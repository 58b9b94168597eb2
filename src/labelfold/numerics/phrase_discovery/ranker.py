"""The merit of each candidate: default weights, adjusted by hiding the known labels in turn."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import expit, log_softmax

from labelfold.numerics.phrase_discovery.credit import Lesson, credit_for, learn_weights
from labelfold.numerics.phrase_discovery.evidence import Evidence
from labelfold.typing import Booleans, Floats, Integers

# For each descriptor, its usual spread among the candidates and its default weight.
Prior: TypeAlias = Mapping[str, tuple[float, float]]
MAX_DEVIATIONS = 5.0
N_FOLDS = 4
# The pull of the default weights, over the root of the number of labels that teach.
PRIOR_PENALTY = 3.0
# With fewer labels than this, the rest are taken to give the usual credit.
MIN_LABELS, USUAL_CREDIT = 20, 0.8
# The log-odds that a choice is a real label, as a line in the log of its expected credit.
CONFIDENCE_SLOPE, CONFIDENCE_INTERCEPT = 1.15, 3.1
# The chance falls away for a candidate with no more rows than this.
FEW_ROWS = 6.0


class Ranking(NamedTuple):
    """For each candidate, its log share of the credit, and its chance of being a real label."""

    merits: Floats
    confidence: Floats


class Ranker:
    """Ranks the candidates of one pool. Labels on ``min_rows`` rows or more teach it."""

    def __init__(self, traits: dict[str, Floats], evidence: Evidence, min_rows: int) -> None:
        self._traits, self.evidence, self._min_rows = traits, evidence, min_rows

    def describe(self, labels: Integers, rows: Booleans) -> dict[str, Floats]:
        """All descriptors, if only these labels and rows are seen."""
        return self._traits | self.evidence.describe(labels, rows)

    def rank(self, prior: Prior) -> Ranking:
        """Hide each fold of the labels, and move the weights towards what finds them."""
        Y = self.evidence.Y
        labels, rows = np.arange(Y.shape[1]), np.ones(len(Y), bool)
        sizes = Y.sum(axis=0)
        teachers = np.argsort(-sizes, kind="stable")[: (sizes >= self._min_rows).sum()]
        # Where every row has a label, one that lost its last would give the hidden label away.
        all_labelled = Y.any(axis=1).mean() > 0.99
        lessons = []
        for fold in range(min(N_FOLDS, len(teachers))):
            hidden = teachers[fold::N_FOLDS]
            shown = np.setdiff1d(labels, hidden)
            seen = rows & Y[:, shown].any(axis=1) if all_labelled else rows
            credit = credit_for(self.evidence.f1(hidden, seen))
            lessons.append(Lesson(as_design(self.describe(shown, seen), prior), credit))
        weights = np.array([weight for _, weight in prior.values()])
        penalty = PRIOR_PENALTY / np.sqrt(max(len(teachers), 1))
        weights = learn_weights(lessons, weights, penalty, n_steps=3)
        merits = log_softmax(as_design(self.describe(labels, rows), prior) @ weights)

        total = sum(float(lesson.credit.sum()) for lesson in lessons)
        total += max(MIN_LABELS - len(teachers), 0) * USUAL_CREDIT
        log_credit = merits + np.log(max(total, USUAL_CREDIT) / N_FOLDS)
        confidence = expit(CONFIDENCE_SLOPE * log_credit + CONFIDENCE_INTERCEPT)
        support = -np.expm1(-self.evidence.members.sum(axis=1) / FEW_ROWS)
        return Ranking(merits, confidence * support)


def as_design(descriptors: Mapping[str, Floats], prior: Prior) -> Floats:
    """Candidates by the prior's descriptors, centred and scaled. One that is absent is all 0."""
    absent = np.zeros(len(next(iter(descriptors.values()))))
    columns = [descriptors.get(name, absent) / spread for name, (spread, _) in prior.items()]
    design = np.array(columns, np.float32).T
    return np.clip(design - design.mean(axis=0), -MAX_DEVIATIONS, MAX_DEVIATIONS)
