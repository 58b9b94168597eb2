"""A spot check: a tag's precision and recall, from blind answers on random rows.

The rows come in an order that their content fixes, and only an unbroken run of answers counts. So
the sample stays random when the model changes, and no row can be passed over.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from math import isnan
from typing import NamedTuple, Self

import numpy as np

from labelfold.features.near_duplicates import near_duplicate_groups
from labelfold.stats.intervals import Interval, anytime_interval, anytime_recall
from labelfold.tagging.audit.quality import SAFE_PRECISION, USEFUL, Quality, verdict
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.tags import Tag
from labelfold.tagging.scoring.combiner import Scores
from labelfold.tagging.scoring.held_out import HeldOut, corrected
from labelfold.tagging.scoring.known import KnownModel
from labelfold.tagging.scoring.teacher import Teacher
from labelfold.typing import Booleans, Integers

_MAX_ROWS = 20_000
# A recall from fewer answers outside the tag is shown, but decides nothing.
_MIN_OUTSIDE = 30


class Frame(NamedTuple):
    """The rows that checks draw from, in random order, and their groups of near-duplicates."""

    rows: Integers
    groups: Integers

    @classmethod
    def of(cls, data: Rows, held_out: HeldOut | None) -> Self:
        rows = np.unique(data.fingerprints, return_index=True)[1]
        rows = (rows[np.isin(rows, held_out.rows)] if held_out else rows)[:_MAX_ROWS]
        if not data.text_names:
            return cls(rows, np.arange(len(rows)))
        return cls(rows, near_duplicate_groups([data.texts[row] for row in rows]))


class Sample(NamedTuple):
    """The answers so far among ``n_rows``, and the row to ask about next."""

    n_yes: int
    n_answers: int
    n_rows: int
    next_row: int | None

    @classmethod
    def of(cls, rows: Integers, answers: Mapping[int, bool]) -> Self:
        given = [answers[row] for row in takewhile(answers.__contains__, rows.tolist())]
        following = int(rows[len(given)]) if len(given) < len(rows) else None
        return cls(sum(given), len(given), len(rows), following)


class Check(NamedTuple):
    """Samples of the rows that the model gives a tag, and of the others.

    Attributes
    ----------
    n_struck : int
        The model's mistakes that a person has picked out and answered. They cannot be drawn, since
        they have taught the model, but new rows will hold more such.
    """

    inside: Sample
    outside: Sample
    n_struck: int

    @classmethod
    def of(
        cls,
        tag: Tag,
        frame: Frame,
        originals: Integers,
        given: Booleans,
        untaught: Booleans,
        below: Sequence[Tag] = (),
    ) -> Self:
        """The model gives a tag the rows ``given``, and would give ``untaught`` without answers.

        The tags ``below`` it give some of them, so their answers have taught it too.
        """
        training = [
            (originals[row], answer)
            for member in (tag, *below)
            for each in member.group
            for row, answer in each.answers.items()
            if answer.chosen_by != "check"
        ]
        taught = frame.groups[np.isin(frame.rows, [row for row, _ in training])]
        first = np.sort(np.unique(frame.groups, return_index=True)[1])
        rows = frame.rows[first[~np.isin(frame.groups[first], taught)]]
        struck = [
            r for r, a in training if not a.value and a.chosen_by != "question" and untaught[r]
        ]
        answers = {int(originals[row]): value for row, value in check_answers(tag).items()}
        inside, outside = (Sample.of(rows[side[rows]], answers) for side in (given, ~given))
        return cls(inside, outside, len(set(frame.groups[np.isin(frame.rows, struck)])))

    @property
    def precision(self) -> Interval:
        found, n_rows = (
            anytime_interval(self.inside.n_yes, self.inside.n_answers),
            self.inside.n_rows,
        )
        return found._replace(low=found.low * n_rows / max(n_rows + self.n_struck, 1))

    @property
    def recall(self) -> Interval:
        return anytime_recall(self.inside[:3], self.outside[:3])

    def judge(self, support: int, held_out: Quality | None) -> Quality | None:
        """The tag's quality, once the answers say more than the ``held_out`` rows of the file."""
        precision, low, high = self.precision
        if low < SAFE_PRECISION <= high and (held_out or low < USEFUL):
            return None
        recall = held_out.recall if held_out else None
        if self.outside.n_answers >= _MIN_OUTSIDE and not isnan(self.recall.value):
            recall = self.recall.value
        if recall is None:
            judged = verdict(low >= SAFE_PRECISION, USEFUL, precision)
            return Quality(support, precision, None, None, judged)
        f1 = 2 * precision * recall / (precision + recall or 1)
        return Quality(support, precision, recall, f1, verdict(low >= SAFE_PRECISION, recall, f1))


def check_answers(tag: Tag) -> dict[int, bool]:
    """Those that were given for the tag as it is now, with all that is merged into it."""
    group = tag.group
    return {
        row: answer.value
        for row, answer in tag.answers.items()
        if answer.chosen_by == "check" and answer.shared == (len(group) > 1)
        if all(each.answers.get(row) == answer for each in group)
    }


def held_out_scores(
    ids: Sequence[Tag], known: KnownModel | None, held_out: HeldOut | None, teacher: Teacher
) -> Iterator[Scores]:
    """What the models say of a fit's own rows, as they would of new ones."""
    for tag in ids:
        if tag.scorer is not None:
            chances, threshold = teacher.probabilities(tag), teacher.model(tag).threshold
            yield Scores([tag.id], chances[:, None], np.array([threshold]))
        if known and held_out and (output := known.output_of.get(tag.id)) is not None:
            chances = np.zeros(len(teacher.rows))
            chances[held_out.rows] = held_out.probabilities[:, [output]].toarray()[:, 0]
            if correction := held_out.correction(known, output, tag.answers, teacher):
                chances = corrected(chances, correction, teacher.scoring)
            threshold = known.stack.thresholds_[output] if tag.threshold is None else tag.threshold
            yield Scores([tag.id], chances[:, None], np.array([threshold]))
