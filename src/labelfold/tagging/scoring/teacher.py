"""Turn a tag and the answers on it into a model, quickly enough to do so at each answer."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from labelfold.features import SentenceEmbedder
from labelfold.methods.phrase_discovery import LabelMaker
from labelfold.numerics.teaching.imitation import Imitator
from labelfold.numerics.teaching.learner import Answers, Correction, Evidence, Learner
from labelfold.numerics.teaching.likeness import Features
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.scorers import Description, Scorer, log_odds
from labelfold.tagging.model.tags import Answer, Tag
from labelfold.tagging.scoring.space import Space, WhitenedSpace
from labelfold.typing import Floats, Integers

# Of the rows at a scorer's own threshold, about this share have the tag that it stands for.
THRESHOLD = 0.18
_CUT = float(logit(THRESHOLD))
# A scorer's log-odds are about twice too sure.
_SLOPE = 0.5
# Sizes and questions come from at most this many rows.
_SAMPLE = 20_000
# A model learns from this many of the latest answers to questions, and as many others.
_MAX_ANSWERS = 1000
# Log-odds far below those of the rows that a label asks about.
_FOREIGN = -2.5
_CACHED_MODELS = 256
_ROWS_PER_CHUNK = 20_000

# For each answer: the row, its value, and whether it was a question.
_Answers = tuple[tuple[int, bool, bool], ...]
# The probabilities of the known tags for the rows at some places.
KnownChances = Callable[[Integers], sparse.csr_array]


@dataclass(frozen=True, eq=False)
class LabelModel:
    """A tag's own scorer, the correction that answers have made to it, and its threshold."""

    scorer: Scorer
    correction: Correction | None = None
    threshold: float = THRESHOLD


class Scoring:
    """Scores one set of rows, and keeps what is slow to compute.

    Features are made if needed, by ``features_of`` some of the rows and their places.
    """

    def __init__(self, rows: Rows, features_of: Callable[[Rows, Integers], Features]) -> None:
        self.rows = rows
        self._features_of = features_of
        # By identity. Holding the scorer keeps its id from being reused.
        self._log_odds: dict[int, tuple[Scorer, Floats]] = {}

    def prepare(self, scorers: Iterable[Scorer]) -> None:
        """Score several labels in one pass over the texts."""
        if new := [scorer for scorer in scorers if id(scorer) not in self._log_odds]:
            scores = np.vstack([log_odds(new, rows) for rows in self.rows.chunks(_ROWS_PER_CHUNK)])
            self._log_odds |= {id(each): (each, scores[:, k]) for k, each in enumerate(new)}

    @cached_property
    def features(self) -> Features:
        return self._features_of(self.rows, np.arange(len(self.rows)))

    def features_at(self, rows: Integers) -> Features:
        """Those of a few rows, without making those of all."""
        if "features" in vars(self) or not len(rows):
            return self.features.take(rows)
        return self._features_of(self.rows.take(rows), rows)

    def log_odds_at(self, scorer: Scorer, rows: Integers) -> Floats:
        """Those of a few rows, without scoring all."""
        if id(scorer) in self._log_odds:
            return self.log_odds(scorer)[rows]
        return log_odds([scorer], self.rows.take(rows))[:, 0]

    def log_odds(self, scorer: Scorer) -> Floats:
        """The scorer's own, which are positive for its members."""
        self.prepare([scorer])
        return self._log_odds[id(scorer)][1]

    def start(self, scorer: Scorer) -> Floats:
        """The log-odds that each row has the tag, before any answer."""
        return _SLOPE * self.log_odds(scorer) + _CUT

    def corrected(self, start: Floats, correction: Correction | None) -> Floats:
        return start if correction is None else Evidence(self.features, start).corrected(correction)

    def probabilities(self, model: LabelModel) -> Floats:
        return expit(self.corrected(self.start(model.scorer), model.correction))


class Teacher:
    """Learns tags on one set of rows.

    What it is told of their ``known`` tags must come from a model that did not see them, since
    that is all there is for new rows.
    """

    def __init__(
        self, rows: Rows, embedder: SentenceEmbedder | None, known: KnownChances | None = None
    ) -> None:
        self.rows = rows
        self.embedder = embedder
        self.known = known
        self._described = lru_cache(_CACHED_MODELS)(self._describe)
        # By identity, since a scorer cannot be hashed.
        self._scorers: dict[int, Scorer] = {}
        self._learners = lru_cache(_CACHED_MODELS)(self._learner)
        # The fit after an answer and the next question need the same rows.
        self._answered = lru_cache(1)(self._gather)
        self._learnt = lru_cache(_CACHED_MODELS)(self._learn)
        self._probabilities = lru_cache(_CACHED_MODELS)(lambda m: self.scoring.probabilities(m))

    @cached_property
    def space(self) -> Space:
        return Space(self.sample.rows)

    @property
    def whitened(self) -> WhitenedSpace:
        return self._whitened_sample[0]

    @cached_property
    def scoring(self) -> Scoring:
        return self.sample if len(self.rows) <= _SAMPLE else Scoring(self.rows, self._features_of)

    @cached_property
    def sample(self) -> Scoring:
        return Scoring(self.rows.take(self.sampled), self._features_of_sample)

    @cached_property
    def sampled(self) -> Integers:
        return self.rows.sample(_SAMPLE) if len(self.rows) > _SAMPLE else np.arange(len(self.rows))

    @cached_property
    def maker(self) -> LabelMaker:
        rows = self.sample.rows
        return LabelMaker(rows.texts, embedder=self.embedder, vectors=rows.vectors)

    def warm_up(self) -> None:
        """Compute what the first answer would wait for."""
        _ = self.sample.features, self.scoring.features, self.rows.originals, self._imitator
        # This loads the compiled loops.
        self.model(Tag("", "", "active", answers={0: Answer(True)}))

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
        closed = self._said((row, True, True) for row in [*tag.answers, *skipped])
        if not len(askable := np.flatnonzero(np.isnan(closed))):
            return None
        key, answers = self._key(tag), self._training_answers(tag)
        chances = np.clip(self.probabilities(tag)[self.sampled], 1e-9, 1 - 1e-9)
        margins = logit(chances) - logit(np.clip(tag.threshold or THRESHOLD, 0.01, 0.99))
        chosen = self._learners(key).question(self._answered(key, answers), margins, askable)
        return int(self.sampled[chosen])

    def correction(
        self, answers: Mapping[int, Answer], start: Floats, threshold: float
    ) -> Correction | None:
        """What some answers add to another model's log-odds, which are ``start`` on these rows."""
        if not (taught := self._distinct(answers)):
            return None
        sample = Evidence(self.sample.features, start[self.sampled])
        learner = Learner(
            sample, self.whitened.whitening, logit(np.clip(threshold, 1e-6, 1 - 1e-6))
        )
        rows, values, _ = _latest(taught)
        answered = Evidence(self.scoring.features_at(rows), start[rows])
        picked = Answers(answered, values, np.zeros(len(rows), bool))
        return learner.fit(picked, self._said(taught))

    @cached_property
    def _whitened_sample(self) -> tuple[WhitenedSpace, Features]:
        known = self.known(self.sampled) if self.known else None
        return WhitenedSpace.fit(self.space, self.sample.rows, known)

    @cached_property
    def _imitator(self) -> Imitator | None:
        return Imitator(self.sample.features.blocks[0]) if self.rows.text_names else None

    def _features_of(self, rows: Rows, places: Integers) -> Features:
        return self.whitened(rows, self.known(places) if self.known else None)

    def _features_of_sample(self, rows: Rows, places: Integers) -> Features:
        features = self._whitened_sample[1]
        return features if rows is self.sample.rows else features.take(places)

    def _describe(self, label: Description) -> Scorer:
        if not self.rows.text_names:
            return None
        return self.maker.label(label.name, list(label.examples), label.text)

    def _key(self, tag: Tag) -> int:
        scorer = self.scorer(tag.scorer)
        self._scorers[id(scorer)] = scorer
        return id(scorer)

    def _training_answers(self, tag: Tag) -> _Answers:
        """Its answers, without any "yes" that may have been meant for another id of a merge."""
        foreign: set[int] = set()
        if len(rows := np.array([r for r, a in tag.answers.items() if a.shared and a.value], int)):
            own = self.scoring.log_odds_at(self.scorer(tag.scorer), rows)
            is_asked = [tag.answers[row].chosen_by == "question" for row in rows.tolist()]
            foreign.update(rows[own < np.where(is_asked, _FOREIGN, 0)].tolist())
        return self._distinct({r: a for r, a in tag.answers.items() if r not in foreign})

    def _distinct(self, answers: Mapping[int, Answer]) -> _Answers:
        """Repeats of a row count once. Spot checks measure the model, and so never train it."""
        originals = self.rows.originals[list(answers)].tolist() if answers else []
        distinct = {
            row: (row, answer.value, answer.chosen_by == "question")
            for row, answer in zip(originals, answers.values(), strict=True)
            if answer.chosen_by != "check"
        }
        return tuple(distinct.values())

    def _said(self, answers: Iterable[tuple[int, bool, bool]]) -> Floats:
        """The answer on each row of the sample, or on a repeat of it. NaN is none."""
        rows, values, _ = np.array(list(answers), int).reshape(-1, 3).T
        said = np.full(len(self.rows), np.nan, np.float32)
        said[self.rows.originals[rows]] = values
        return said[self.rows.originals[self.sampled]]

    def _learner(self, key: int) -> Learner:
        sample = Evidence(self.sample.features, self.sample.start(self._scorers[key]))
        return Learner(sample, self.whitened.whitening, _CUT, self._imitator)

    def _gather(self, key: int, answers: _Answers) -> Answers:
        rows, values, asked = _latest(answers)
        start = _SLOPE * self.scoring.log_odds_at(self._scorers[key], rows) + _CUT
        return Answers(Evidence(self.scoring.features_at(rows), start), values, asked)

    def _learn(self, key: int, answers: _Answers) -> LabelModel:
        if not answers:
            return LabelModel(self._scorers[key])
        correction = self._learners(key).fit(self._answered(key, answers), self._said(answers))
        return LabelModel(self._scorers[key], correction)


def _latest(answers: _Answers) -> tuple[Integers, np.ndarray, np.ndarray]:
    """The three columns of the answers that a model learns from."""
    rows, values, asked = np.array(answers, int).reshape(-1, 3).T
    kinds = (np.flatnonzero(asked == kind)[-_MAX_ANSWERS:] for kind in (0, 1))
    kept = np.concatenate(list(kinds))
    return rows[kept], values[kept] > 0, asked[kept] > 0
