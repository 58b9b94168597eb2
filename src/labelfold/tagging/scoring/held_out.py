"""What the model of the known tags says of its own rows, and how later answers correct it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from labelfold.numerics.teaching.learner import Correction
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.tags import Answer
from labelfold.tagging.scoring.known import FLOOR, KnownModel
from labelfold.tagging.scoring.teacher import Scoring, Teacher
from labelfold.typing import Floats, Integers

_LIMIT = 1e-6


class HeldOut(NamedTuple):
    """The rows that the model learnt from, with two matrices of those rows by its outputs."""

    rows: Integers
    labels: sparse.csr_array
    probabilities: sparse.csr_array

    def chances(self, known: KnownModel, data: Rows, wanted: Integers) -> sparse.csr_array:
        """Those of some rows of ``data``. One that the model did not learn from is predicted."""
        places = np.searchsorted(self.rows[:-1], wanted)
        found = self.probabilities[places]
        if not len(unseen := np.flatnonzero(self.rows[places] != wanted)):
            return found
        order = np.arange(len(wanted))
        order[unseen] = len(wanted) + np.arange(len(unseen))
        return sparse.vstack([found, known.likely(data.take(wanted[unseen]))], "csr")[order]

    def correction(
        self, known: KnownModel, output: int, answers: Mapping[int, Answer], teacher: Teacher
    ) -> Correction | None:
        """What the answers add to an output. One that the model has learnt adds nothing."""
        labels, chances = np.full(len(teacher.rows), -1), np.zeros(len(teacher.rows))
        labels[self.rows] = self.labels[:, [output]].toarray()[:, 0]
        chances[self.rows] = self.probabilities[:, [output]].toarray()[:, 0]
        news = {row: answer for row, answer in answers.items() if answer.value != labels[row]}
        if unseen := [row for row in news if labels[row] < 0]:
            chances[unseen] = known.probabilities(teacher.rows.take(np.array(unseen)))[:, output]
        start = logit(np.clip(chances, FLOOR, 1 - _LIMIT))
        return teacher.correction(news, start, known.stack.thresholds_[output])


def corrected(probabilities: Floats, correction: Correction, scoring: Scoring) -> Floats:
    """One output's probabilities for the rows of ``scoring``, after its correction."""
    start = logit(np.clip(probabilities, _LIMIT, 1 - _LIMIT))
    return expit(scoring.corrected(start, correction))
