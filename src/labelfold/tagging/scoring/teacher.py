"""Turn a label and the user's answers into a model, quickly enough to do so at each answer."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from labelfold.features import SentenceEmbedder
from labelfold.methods.phrase_discovery import LabelMaker
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.scorers import Description, Scorer, log_odds
from labelfold.tagging.model.tags import Tag
from labelfold.tagging.scoring.correction import (
    FIRST_THRESHOLD,
    Corrector,
    Evidence,
    Weights,
    choose_threshold,
    near_threshold,
)
from labelfold.tagging.scoring.space import Space
from labelfold.typing import Floats, Integers, Matrix

# Thresholds and questions come from at most this many rows.
_SAMPLE = 20_000
# Log-odds far below those of the rows that a label asks about.
_FOREIGN = -2.5
_CACHED_MODELS = 256
_ROWS_PER_CHUNK = 20_000

_Answers = tuple[tuple[int, bool], ...]


@dataclass(frozen=True, eq=False)
class LabelModel:
    """A label's own scorer, the correction that answers have made to it, and its threshold."""

    scorer: Scorer
    weights: Weights | None = None
    threshold: float = FIRST_THRESHOLD


class Scoring:
    """Scores one set of rows, and keeps what is slow to compute. ``space`` is called if needed."""

    def __init__(self, rows: Rows, space: Callable[[], Space]) -> None:
        self.rows = rows
        self._space = space
        # By identity. Holding the scorer keeps its id from being reused.
        self._log_odds: dict[int, tuple[Scorer, Floats]] = {}

    def prepare(self, scorers: Iterable[Scorer]) -> None:
        """Score several labels in one pass over the texts."""
        if new := [scorer for scorer in scorers if id(scorer) not in self._log_odds]:
            scores = np.vstack([log_odds(new, rows) for rows in self.rows.chunks(_ROWS_PER_CHUNK)])
            self._log_odds |= {id(each): (each, scores[:, k]) for k, each in enumerate(new)}

    @cached_property
    def features(self) -> list[Matrix]:
        return self._space()(self.rows)

    def evidence(self, scorer: Scorer, with_features: bool = True) -> Evidence:
        self.prepare([scorer])
        return Evidence(self.features if with_features else [], self._log_odds[id(scorer)][1])

    def probabilities(self, model: LabelModel) -> Floats:
        evidence = self.evidence(model.scorer, with_features=model.weights is not None)
        return evidence.probabilities(model.weights)


class Teacher:
    """Learns labels on one set of rows."""

    def __init__(self, rows: Rows, embedder: SentenceEmbedder | None) -> None:
        self.rows = rows
        self.embedder = embedder
        self.scoring = Scoring(rows, lambda: self.space)
        self._described = lru_cache(_CACHED_MODELS)(self._describe)
        # By identity, since a scorer cannot be hashed.
        self._scorers: dict[int, Scorer] = {}
        self._correctors = lru_cache(_CACHED_MODELS)(self._corrector)
        self._learnt = lru_cache(_CACHED_MODELS)(self._learn)
        self._probabilities = lru_cache(_CACHED_MODELS)(self.scoring.probabilities)

    @cached_property
    def space(self) -> Space:
        return Space(self.sample.rows)

    @cached_property
    def sample(self) -> Scoring:
        if len(self.sampled) == len(self.rows):
            return self.scoring
        return Scoring(self.rows.take(self.sampled), lambda: self.space)

    def warm_up(self) -> None:
        """Compute the features of the rows, which the first answer would wait for."""
        _ = self.sample.features, self.scoring.features, self.rows.originals

    def scorer(self, scorer: Scorer | Description) -> Scorer:
        return self._described(scorer) if isinstance(scorer, Description) else scorer

    def model(self, tag: Tag) -> LabelModel:
        """The model of one id, without what is merged into it."""
        model = self._learnt(self._key(tag), self._training_answers(tag))
        return model if tag.threshold is None else replace(model, threshold=tag.threshold)

    def probabilities(self, tag: Tag) -> Floats:
        """The chance that each row has the id."""
        return self._probabilities(self._learnt(self._key(tag), self._training_answers(tag)))

    def question(self, tag: Tag, skipped: Collection[int] = ()) -> int | None:
        """The row to ask about next, or None if all are answered or skipped."""
        originals = self.rows.originals
        closed = originals[[*tag.answers, *skipped]]
        (open_rows,) = np.nonzero(~np.isin(originals[self.sampled], closed))
        if not len(open_rows):
            return None
        model = self.model(tag)
        chances = self.sample.probabilities(model)[open_rows]
        near = open_rows[near_threshold(chances, model.threshold)]
        chosen = self._correctors(self._key(tag)).most_telling(
            self.sample.evidence(model.scorer).take(near),
            self._answered(model.scorer, self._training_answers(tag))[0],
            model.weights,
            model.threshold,
        )
        return int(self.sampled[near[chosen]])

    @cached_property
    def maker(self) -> LabelMaker:
        rows = self.sample.rows
        return LabelMaker(rows.texts, embedder=self.embedder, vectors=rows.vectors)

    @cached_property
    def sampled(self) -> Integers:
        return self.rows.sample(_SAMPLE) if len(self.rows) > _SAMPLE else np.arange(len(self.rows))

    def _describe(self, label: Description) -> Scorer:
        if not self.rows.text_names:
            return None
        return self.maker.label(label.name, list(label.examples), label.text)

    def _key(self, tag: Tag) -> int:
        scorer = self.scorer(tag.scorer)
        self._scorers[id(scorer)] = scorer
        return id(scorer)

    def _training_answers(self, tag: Tag) -> _Answers:
        """Its answers, without spot checks and any "yes" that was plainly meant for another id."""
        answers = {row: each for row, each in tag.answers.items() if each.chosen_by != "check"}
        foreign: set[int] = set()
        if len(rows := np.array([r for r, a in answers.items() if a.shared and a.value], int)):
            own = self._evidence_of(self.scorer(tag.scorer), rows, with_features=False).log_odds
            foreign.update(rows[own < _FOREIGN].tolist())
        return tuple((row, each.value) for row, each in answers.items() if row not in foreign)

    def _evidence_of(self, scorer: Scorer, rows: Integers, with_features: bool = True) -> Evidence:
        if self.sample is self.scoring or not len(rows):
            return self.sample.evidence(scorer, with_features).take(rows)
        return Scoring(self.rows.take(rows), lambda: self.space).evidence(scorer, with_features)

    def _corrector(self, key: int) -> Corrector:
        return Corrector(self.sample.evidence(self._scorers[key]))

    def _answered(self, scorer: Scorer, answers: _Answers) -> tuple[Evidence, np.ndarray]:
        # Repeats of a row count once.
        distinct = {int(self.rows.originals[row]): answer for row, answer in answers}
        rows, values = np.array(list(distinct), int), np.array(list(distinct.values()), bool)
        return self._evidence_of(scorer, rows), values

    def _learn(self, key: int, answers: _Answers) -> LabelModel:
        scorer = self._scorers[key]
        if not answers:
            return LabelModel(scorer)
        model = LabelModel(scorer, self._correctors(key).fit(*self._answered(scorer, answers)))
        threshold = choose_threshold(self.sample.probabilities(model), len(answers))
        return replace(model, threshold=threshold)
