"""Give new rows their tags, from the model of the known tags and those of the taught ones."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple, cast

import numpy as np
from scipy import sparse

from labelfold.errors import ArtifactError
from labelfold.features.tokens import shared_tokens
from labelfold.numerics.scaling import with_values
from labelfold.stats.intervals import Interval
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.tags import Tag
from labelfold.tagging.scoring.abstention import Abstention
from labelfold.tagging.scoring.combiner import Combiner, Scores
from labelfold.tagging.scoring.held_out import HeldOut, corrected
from labelfold.tagging.scoring.known import KnownModel, above_floor
from labelfold.tagging.scoring.space import WhitenedSpace
from labelfold.tagging.scoring.teacher import Scoring, Teacher
from labelfold.typing import Floats

ROWS_PER_CHUNK = 5000


class Prediction(NamedTuple):
    """Two matrices of rows by tags, and why each row is set aside, or None."""

    probabilities: Floats
    predicted: sparse.csr_array
    needs_review: list[str | None]


class Predictor:
    """All that it takes to predict some tags. It holds none of the project's rows.

    ``checked`` has the precision of the tags that a person has checked.

    Attributes
    ----------
    template : Rows
        No rows, in the columns that the models expect.
    """

    def __init__(
        self,
        tags: Sequence[Tag],
        known: KnownModel | None,
        held_out: HeldOut | None,
        teacher: Teacher,
        abstention: Abstention | None,
        checked: Mapping[Tag, Interval],
    ) -> None:
        if not teacher.rows.whole and not teacher.rows.text_names:
            raise ArtifactError(
                "The first release of labelfold kept too little of these rows to tag others. "
                "Run 'labelfold discover' again with the same --out; the decisions are kept."
            )
        self.names = [tag.name for tag in tags]
        self._ids = [tag.id for tag in tags]
        self.template = teacher.rows.take(np.arange(0))
        self.embedder = teacher.embedder
        self._combiner, self._known = Combiner(tags), known
        self._abstention = abstention
        self._checked = {each.id: checked[tag][1:] for tag in checked for each in tag.group}
        output_of = known.output_of if known else {}
        learnt = [each for tag in tags for each in tag.group if each.id in output_of]
        self._learnt = {each.id: output_of[each.id] for each in learnt}
        self._outputs = np.array(list(self._learnt.values()), int)
        self._chosen = np.array([each.threshold for each in learnt], float)
        self._taught = {each.id: teacher.model(each) for tag in tags for each in tag.scored}
        self._corrections = {
            place: correction
            for place, each in enumerate(learnt)
            if known and held_out and each.answers
            if (correction := held_out.correction(known, output_of[each.id], each.answers, teacher))
        }
        is_taught = self._corrections or any(model.correction for model in self._taught.values())
        self._space = teacher.whitened if is_taught else None
        self._reads_known = bool(is_taught and teacher.known)

    @shared_tokens()
    def predict(
        self,
        rows: Rows,
        min_precision: float | None = None,
        at_least_one: bool = False,
        with_probabilities: bool = True,
    ) -> Prediction:
        """``Tagger.predict`` describes the options. Probabilities that are not wanted are empty."""
        rows = rows.embedded(self.embedder) if len(rows) else rows
        scores = list(self._scores(rows, min_precision)) if len(rows) else []
        probabilities: Floats = np.empty((len(rows), 0))
        reasons = self._reasons(rows)
        if with_probabilities or at_least_one:
            probabilities = self._combiner.probabilities(len(rows), scores)
        for each in scores:
            each.probabilities[np.array(reasons, bool)] = 0
        predicted = self._combiner.assign(len(rows), scores)
        if at_least_one and self.names and len(bare := np.flatnonzero(predicted.sum(axis=1) == 0)):
            forced = np.zeros(probabilities.shape, np.float32)
            forced[bare, probabilities[bare].argmax(axis=1)] = 1
            scores.append(Scores(self._ids, forced, np.zeros(len(self._ids))))
            predicted = self._combiner.assign(len(rows), scores)
        return Prediction(probabilities, with_values(predicted, predicted.data > 0), reasons)

    def needs_review(self, rows: Rows) -> list[str | None]:
        """Why each row is set aside, or None."""
        return self._reasons(rows.embedded(self.embedder) if len(rows) else rows)

    def withheld(self, min_precision: float | None) -> list[str]:
        """The tags that no row can get at this precision."""
        sure = [
            Scores(list(ids), np.isfinite(thresholds)[None], thresholds)
            for ids, thresholds in (
                (self._learnt, self._known_thresholds(min_precision)),
                (self._taught, self._taught_thresholds(min_precision)),
            )
        ]
        return list(compress(self.names, self._combiner.probabilities(1, sure)[0] == 0))

    def _reasons(self, rows: Rows) -> list[str | None]:
        if self._abstention is None or not len(rows):
            return [None] * len(rows)
        return self._abstention.reasons(rows)

    def _scores(self, rows: Rows, min_precision: float | None) -> Iterator[Scores]:
        known = None
        scoring = Scoring(rows, lambda each, _: cast(WhitenedSpace, self._space)(each, known))
        if self._known and (self._learnt or self._reads_known):
            probabilities = self._known.probabilities(rows)
            known = above_floor(probabilities) if self._reads_known else None
            if not np.array_equal(self._outputs, np.arange(probabilities.shape[1])):
                probabilities = probabilities.take(self._outputs, axis=1)
            for place, correction in self._corrections.items():
                probabilities[:, place] = corrected(probabilities[:, place], correction, scoring)
            yield Scores(list(self._learnt), probabilities, self._known_thresholds(min_precision))
        if models := list(self._taught.values()):
            scoring.prepare(model.scorer for model in models)
            probabilities = np.column_stack([scoring.probabilities(model) for model in models])
            yield Scores(list(self._taught), probabilities, self._taught_thresholds(min_precision))

    def _known_thresholds(self, min_precision: float | None) -> Floats:
        if self._known is None:
            return np.empty(0)
        outputs = self._outputs
        usual = self._known.stack.thresholds_[outputs]
        thresholds = np.where(np.isnan(self._chosen), usual, self._chosen)
        if not min_precision:
            return thresholds
        low, high = self._checked_bounds(self._learnt)
        raised = np.maximum(thresholds, self._known.thresholds_for(min_precision)[outputs])
        # Where a check contradicts the file's tags, they assure nothing.
        raised[high < np.minimum(self._known.usual_precisions[outputs], min_precision)] = np.inf
        return np.where(low >= min_precision, thresholds, raised)

    def _taught_thresholds(self, min_precision: float | None) -> Floats:
        """Their probabilities are not calibrated, so only a check shows their precision."""
        thresholds = np.array([model.threshold for model in self._taught.values()])
        low, _ = self._checked_bounds(self._taught)
        return np.where(low >= (min_precision or 0), thresholds, np.inf)

    def _checked_bounds(self, ids: Iterable[str]) -> Floats:
        return np.reshape([self._checked.get(tag_id, (0, 1)) for tag_id in ids], (-1, 2)).T
