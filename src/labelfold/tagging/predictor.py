"""Give rows their tags, from the model of the known tags and those of the new ones."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from labelfold.errors import ArtifactError
from labelfold.tagging.folder.project import Project
from labelfold.tagging.learning.space import Space
from labelfold.tagging.learning.teacher import Scoring
from labelfold.tagging.rows import Rows
from labelfold.tagging.tagset import Tag
from labelfold.typing import Booleans, Floats

ROWS_PER_CHUNK = 5000


class Prediction(NamedTuple):
    """Two arrays of rows by tags."""

    probabilities: Floats
    predicted: Booleans


class Predictor:
    """All that it takes to predict some tags. It holds none of the project's rows.

    Attributes
    ----------
    template : Rows
        No rows, in the columns that the models expect.
    """

    def __init__(self, project: Project, tags: Sequence[Tag]) -> None:
        if not project.rows.whole and not project.rows.text_names:
            raise ArtifactError(
                "The first release of labelfold kept too little of these rows to tag others. "
                "Run 'labelfold discover' again with the same --out; the decisions are kept."
            )
        teacher = project.assignment.teacher
        self.names = [tag.name for tag in tags]
        self.template = project.rows.take(np.arange(0))
        self.embedder = project.settings.embedder()
        self._known = project.known
        columns = project.known.columns if project.known else []
        outputs = {name: output for output, names in enumerate(columns) for name in names}
        # A tag is given if any of its sources says so: outputs of the known model, and parts.
        self._outputs = [
            (j, output, tag.threshold)
            for j, tag in enumerate(tags)
            for output in {outputs[name] for name in tag.columns if name in outputs}
        ]
        self._parts = [(j, teacher.model(part)) for j, tag in enumerate(tags) for part in tag.parts]
        is_taught = any(model.weights is not None for _, model in self._parts)
        self._space = teacher.space if is_taught else None

    def predict(
        self, rows: Rows, min_precision: float | None = None, at_least_one: bool = False
    ) -> Prediction:
        """``Tagger.predict`` describes the options."""
        # Tags by rows, so that each tag's values lie together.
        probabilities = np.zeros((len(self.names), len(rows)), np.float32)
        predicted = np.zeros(probabilities.shape, bool)
        if not probabilities.size:
            return Prediction(probabilities.T, predicted.T)
        rows = rows.embedded(self.embedder)

        def add(j: int, chances: Floats, threshold: float) -> None:
            np.maximum(probabilities[j], chances, out=probabilities[j])
            predicted[j] |= chances > threshold

        if self._known and self._outputs:
            known, usual = self._known.probabilities(rows), self._known.stack.thresholds_
            safe = self._known.thresholds_for(min_precision) if min_precision else 0 * usual
            for j, output, chosen in self._outputs:
                threshold = usual[output] if chosen is None else chosen
                add(j, known[:, output], max(threshold, safe[output]))
        scoring = Scoring(rows, lambda: cast(Space, self._space))
        scoring.prepare(model.scorer for _, model in self._parts)
        for j, model in self._parts:
            add(j, scoring.probabilities(model), max(model.threshold, min_precision or 0))
        if at_least_one:
            (bare,) = np.nonzero(~predicted.any(axis=0))
            predicted[probabilities[:, bare].argmax(axis=0), bare] = True
        return Prediction(probabilities.T, predicted.T)
