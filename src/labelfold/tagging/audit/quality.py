"""What a fit says about the known tags: their quality, their synonyms and their faults."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.stats import beta

from labelfold.numerics.overlap import f1_of_counts
from labelfold.tagging.audit.queues import Queue, find_suspects
from labelfold.tagging.audit.synonyms import Synonyms, find_synonyms
from labelfold.tagging.model.rows import Rows
from labelfold.typing import Floats, Integers

UNATTENDED, SUGGEST, UNRELIABLE = "unattended", "suggest", "unreliable"
FEW_ROWS, UNVERIFIED, NOT_MEASURED = "too few rows", "unverified", "not measured"
_MIN_ROWS = 10
_SAFE_PRECISION = 0.8
_USEFUL = 0.5
VERDICTS = {
    UNATTENDED: f"its precision is at least {_SAFE_PRECISION} with 95% confidence, and its recall "
    f"at least {_USEFUL}",
    SUGGEST: f"its F1 is at least {_USEFUL}, so a person should confirm it",
    UNRELIABLE: f"its F1 is below {_USEFUL}",
    FEW_ROWS: f"it is on fewer than {_MIN_ROWS} rows",
    UNVERIFIED: "a model chose some or all of its rows, and nothing measures those",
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
    ) -> Self:
        """``answered`` has the rows of each tag that no queue may ask about."""
        Y = Y.astype(np.float32)

        def is_open(rows: Integers, columns: Integers) -> np.ndarray:
            closed = np.concatenate([at * Y.shape[1] + j for j, at in enumerate(answered)])
            return ~np.isin(rows.astype(int) * Y.shape[1] + columns, closed)

        return cls(
            _quality(Y, held_out, thresholds, data.originals),
            find_synonyms(Y, data),
            *find_suspects(Y, held_out, data, is_open),
        )

    def among(self, rows: Integers) -> Self:
        """These findings, if they were made on some ``rows`` of a larger table."""
        missing, wrong = (
            each._replace(rows=rows[each.rows]) for each in (self.missing, self.wrong)
        )
        return replace(self, missing=missing, wrong=wrong)


def _quality(
    Y: sparse.csr_array,
    held_out: sparse.csr_array,
    thresholds: Floats,
    originals: Integers,
) -> list[Quality]:
    predicted = held_out.copy()
    predicted.data = (held_out.data > thresholds[held_out.indices]).astype(np.float32)
    support, hits = Y.sum(axis=0), predicted.multiply(Y).sum(axis=0)
    precision = hits / np.maximum(predicted.sum(axis=0), 1)
    recall = hits / np.maximum(support, 1)
    f1 = f1_of_counts(hits, predicted.sum(axis=0) + support)
    # Repeats of a row are no further evidence.
    trials = predicted[np.unique(originals)].sum(axis=0)
    lowest = beta.ppf(0.05, precision * trials + 0.5, (1 - precision) * trials + 0.5)
    verdicts = np.select(
        [
            support < _MIN_ROWS,
            (lowest >= _SAFE_PRECISION) & (recall >= _USEFUL),
            f1 >= _USEFUL,
        ],
        [FEW_ROWS, UNATTENDED, SUGGEST],
        UNRELIABLE,
    )
    columns = support.astype(int), precision, recall, f1, verdicts
    return [Quality(*values) for values in zip(*(each.tolist() for each in columns), strict=True)]
