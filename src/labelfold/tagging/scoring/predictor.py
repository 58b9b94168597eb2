"""Give new rows their tags, from the model of the known tags and those of the taught ones."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np
from scipy import sparse

from labelfold.errors import ArtifactError
from labelfold.features.tokens import shared_tokens
from labelfold.numerics.scaling import with_values
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.tags import Tag
from labelfold.tagging.scoring.combiner import Combiner, Scores
from labelfold.tagging.scoring.held_out import HeldOut, corrected
from labelfold.tagging.scoring.known import KnownModel
from labelfold.tagging.scoring.space import WhitenedSpace
from labelfold.tagging.scoring.teacher import Scoring, Teacher
from labelfold.typing import Floats

ROWS_PER_CHUNK = 5000


class Prediction(NamedTuple):
    """Two matrices of rows by tags."""

    probabilities: Floats
    predicted: sparse.csr_array


class Predictor:
    """All that it takes to predict some tags. It holds none of the project's rows.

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
        output_of = known.output_of if known else {}
        learnt = [each for tag in tags for each in tag.group if each.id in output_of]
        self._learnt = {each.id: output_of[each.id] for each in learnt}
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

    @shared_tokens()
    def predict(
        self, rows: Rows, min_precision: float | None = None, at_least_one: bool = False
    ) -> Prediction:
        """``Tagger.predict`` describes the options."""
        scores = list(self._scores(rows, min_precision)) if len(rows) else []
        probabilities = self._combiner.probabilities(len(rows), scores)
        predicted = self._combiner.assign(len(rows), scores)
        if at_least_one and self.names and len(bare := np.flatnonzero(predicted.sum(axis=1) == 0)):
            forced = np.zeros(probabilities.shape, np.float32)
            forced[bare, probabilities[bare].argmax(axis=1)] = 1
            scores.append(Scores(self._ids, forced, np.zeros(len(self._ids))))
            predicted = self._combiner.assign(len(rows), scores)
        return Prediction(probabilities, with_values(predicted, predicted.data > 0))

    def _scores(self, rows: Rows, min_precision: float | None) -> Iterator[Scores]:
        rows = rows.embedded(self.embedder)
        scoring = Scoring(rows, cast(WhitenedSpace, self._space))
        if self._known and self._learnt:
            outputs = list(self._learnt.values())
            usual = self._known.stack.thresholds_[outputs]
            thresholds = np.where(np.isnan(self._chosen), usual, self._chosen)
            if min_precision:
                safe = self._known.thresholds_for(min_precision)[outputs]
                thresholds = np.maximum(thresholds, safe)
            probabilities = self._known.probabilities(rows)[:, outputs]
            for place, correction in self._corrections.items():
                probabilities[:, place] = corrected(probabilities[:, place], correction, scoring)
            yield Scores(list(self._learnt), probabilities, thresholds)
        if models := list(self._taught.values()):
            scoring.prepare(model.scorer for model in models)
            thresholds = np.array([max(model.threshold, min_precision or 0) for model in models])
            probabilities = np.column_stack([scoring.probabilities(model) for model in models])
            yield Scores(list(self._taught), probabilities, thresholds)
