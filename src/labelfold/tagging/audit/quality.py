"""What a fit says about the known tags: their quality, their synonyms and their faults."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from labelfold.stats.intervals import label_scores
from labelfold.tagging.audit.queues import Queue, find_suspects
from labelfold.tagging.audit.synonyms import Synonyms, find_synonyms
from labelfold.tagging.model.rows import Rows
from labelfold.typing import Booleans, Floats, Integers

UNATTENDED, SUGGEST, UNRELIABLE = "unattended", "suggest", "unreliable"
FEW_ROWS, UNVERIFIED, NOT_MEASURED = "too few rows", "unverified", "not measured"
_MIN_ROWS = 10
SAFE_PRECISION = 0.8
# Precision falls as subjects shift. From here it stays safe while wrong tags double.
_USUAL_PRECISION = 0.9
_TWO_SIDED = 0.9
USEFUL = 0.5
VERDICTS = {
    UNATTENDED: f"its precision is at least {SAFE_PRECISION} with 95% confidence and with room "
    f"for drift, and its recall at least {USEFUL}",
    SUGGEST: f"its F1 is at least {USEFUL}, so a person should confirm it",
    UNRELIABLE: f"its F1 is below {USEFUL}, or it does no better than chance",
    FEW_ROWS: f"it is on fewer than {_MIN_ROWS} rows",
    UNVERIFIED: "a model chose some or all of its rows, and no Check has measured those",
    NOT_MEASURED: "the fit has no model of it as it is now",
}


class Quality(NamedTuple):
    """How well a tag is predicted for rows that the model did not see."""

    support: int
    precision: float | None
    recall: float | None
    f1: float | None
    verdict: str


@dataclass(frozen=True, eq=False)
class Audit:
    """Findings on the tags at the time of a fit. They name a tag by its output of the model."""

    quality: list[Quality] = field(default_factory=list)
    synonyms: list[Synonyms] = field(default_factory=list)
    missing: Queue = field(default_factory=Queue.empty)
    wrong: Queue = field(default_factory=Queue.empty)

    @classmethod
    def of(
        cls,
        answered: Sequence[Integers],
        Y: sparse.csr_array,
        held_out: sparse.csr_array,
        thresholds: Floats,
        data: Rows,
        groups: Integers,
    ) -> Self:
        """``answered`` has the rows of each tag that no queue may ask about."""
        Y = Y.astype(np.float32)

        def is_open(rows: Integers, columns: Integers) -> np.ndarray:
            closed = np.concatenate([at * Y.shape[1] + j for j, at in enumerate(answered)])
            return ~np.isin(rows.astype(int) * Y.shape[1] + columns, closed)

        return cls(
            measure(Y, held_out, thresholds, groups),
            find_synonyms(Y, data),
            *find_suspects(Y, held_out, data, is_open),
        )

    def among(self, rows: Integers) -> Self:
        """These findings, if they were made on some ``rows`` of a larger table."""
        missing, wrong = (
            each._replace(rows=rows[each.rows]) for each in (self.missing, self.wrong)
        )
        return replace(self, missing=missing, wrong=wrong)


def measure(
    Y: sparse.csr_array, held_out: sparse.csr_array, thresholds: Floats, groups: Integers
) -> list[Quality]:
    """Each tag's quality on the rows whose group is not -1. A group is one piece of evidence."""
    predicted, used = held_out.copy(), np.flatnonzero(groups >= 0)
    predicted.data = (held_out.data > thresholds[held_out.indices]).astype(np.float32)
    each, _ = label_scores(Y[used], predicted[used], groups[used], level=_TWO_SIDED)
    found = []
    for support, scores in zip(Y.sum(axis=0).astype(int).tolist(), each, strict=True):
        precision, recall, f1 = np.nan_to_num([interval.value for interval in scores[2:]]).tolist()
        is_safe = scores.precision.low >= SAFE_PRECISION and precision >= _USUAL_PRECISION
        # A frequent tag reaches a high F1 by guessing.
        is_learnt = scores.precision.low > scores.support / len(used)
        judged = FEW_ROWS if support < _MIN_ROWS else verdict(is_safe, recall, f1 * is_learnt)
        found.append(Quality(support, precision, recall, f1, judged))
    return found


def no_better_than(measured: Quality, given: Booleans, true: Booleans) -> Quality:
    """The quality of other rows ``given``. Without intervals, they can only lower the verdict."""
    n_right, n_given, n_true = (int(each.sum()) for each in (given & true, given, true))
    precision, recall = n_right / max(n_given, 1), n_right / max(n_true, 1)
    f1, judged = 2 * n_right / max(n_given + n_true, 1), measured.verdict
    if judged in (UNATTENDED, SUGGEST):
        judged = verdict(judged == UNATTENDED and precision >= _USUAL_PRECISION, recall, f1)
    return Quality(measured.support, precision, recall, f1, judged)


def verdict(is_safe: bool, recall: float, f1: float) -> str:
    """The verdict on a tag whose precision is known well enough."""
    if is_safe and recall >= USEFUL:
        return UNATTENDED
    return SUGGEST if f1 >= USEFUL else UNRELIABLE
