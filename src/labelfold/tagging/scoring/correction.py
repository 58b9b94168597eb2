"""Improve a label's scores from a few yes or no answers, and choose the next row to ask about.

The log-odds are the label's own plus a linear function of the row's features, with a Gaussian
prior on the weights (Laplace's approximation, solved in the space of the answers). The prior is
firm: real tags are incomplete, and a loose one learns their gaps. The constants were chosen on
the corpora of docs/evidence/tagging.md.
"""

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit, logit

from labelfold.numerics.scaling import as_dense, squared_lengths
from labelfold.typing import Booleans, Floats, Integers, Matrix

# Of the rows at a label's own threshold, about this share have the tag that it stands for.
FIRST_THRESHOLD = 0.18
_SLOPE = 0.5
# Prior standard deviations of a shift, of a change in slope, and of the weights of features.
_SHIFT, _STRETCH, _SPARSE, _DENSE = 0.7, 0.35, 1.5, 2.0
# And of the weight of a row's likeness to the label's strongest rows, which few answers can teach.
_LIKENESS = 0.5
_MIN_STRONGEST = 10
_ANSWERS_TO_TRUST = 20
_NEWTON_STEPS = 30
_N_CANDIDATES = 100
_NEARNESS = 0.5

# One vector for each block of an ``Evidence``.
Weights: TypeAlias = list[Floats]


@dataclass(frozen=True, eq=False)
class Evidence:
    """Rows as a correction sees them: blocks of features, and the label's own log-odds."""

    features: list[Matrix]
    log_odds: Floats

    def take(self, rows: Integers) -> Self:
        return type(self)([block[rows] for block in self.features], self.log_odds[rows])

    @property
    def blocks(self) -> list[Matrix]:
        return [np.ones((len(self.log_odds), 1)), self.log_odds[:, None], *self.features]

    @property
    def start(self) -> Floats:
        return _SLOPE * self.log_odds + logit(FIRST_THRESHOLD)

    def times(self, weights: Weights) -> Floats:
        pairs = zip(self.blocks, weights, strict=True)
        return np.sum([block @ each.astype(block.dtype) for block, each in pairs], axis=0)

    def probabilities(self, weights: Weights | None) -> Floats:
        """The chance that each row has the label. Without weights, no features are needed."""
        return expit(self.start if weights is None else self.start + self.times(weights))


class Corrector:
    """The prior for one label, from a sample of rows, and what follows from it."""

    def __init__(self, sample: Evidence) -> None:
        scales = (_SPARSE if sparse.issparse(block) else _DENSE for block in sample.features)
        self._variances = np.square([_SHIFT, _STRETCH, *scales])
        self._likeness = _likeness(sample)

    def fit(self, answered: Evidence, answers: Booleans) -> Weights:
        """The most probable weights."""
        kernel, start = self._kernel(answered, answered), answered.start
        signs, dual = np.where(answers, 1, -1), np.zeros(len(answers))

        def loss(dual: Floats) -> float:
            change = kernel @ dual
            return np.logaddexp(0, -signs * (start + change)).sum() + dual @ change / 2

        for _ in range(_NEWTON_STEPS):
            chances = expit(start + kernel @ dual)
            root = np.sqrt(chances * (1 - chances))
            target = root**2 * (kernel @ dual) + answers - chances
            step = target - root * _solve(kernel, root, root * (kernel @ target)) - dual
            # An answer against a confident score makes a full step overshoot.
            while loss(dual + step) > loss(dual) and abs(step).max() > 1e-8:
                step /= 2
            dual += step
            if abs(step).max() < 1e-5:
                break
        along = answered.times(self._likeness) @ dual
        parts = zip(answered.blocks, self._variances, self._likeness, strict=True)
        return [variance * (block.T @ dual) + along * each for block, variance, each in parts]

    def most_telling(
        self, candidates: Evidence, answered: Evidence, weights: Weights | None, threshold: float
    ) -> int:
        """The candidate whose answer should teach most: near the threshold, and unlike the rest."""
        # The share of a row's variance that is left. The variance itself would favour odd rows.
        doubt = np.ones(len(candidates.log_odds))
        if weights is not None:
            pairs = zip(candidates.blocks, self._variances, strict=True)
            variance = candidates.times(self._likeness) ** 2
            variance += sum(each * squared_lengths(block) for block, each in pairs)
            chances = answered.probabilities(weights)
            root = np.sqrt(chances * (1 - chances))
            cross = root[:, None] * self._kernel(answered, candidates)
            explained = (cross * _solve(self._kernel(answered, answered), root, cross)).sum(axis=0)
            doubt -= explained / variance
        distance = _distance(candidates.probabilities(weights), threshold)
        return int(np.argmax(doubt * np.exp(-_NEARNESS * distance)))

    def _kernel(self, rows: Evidence, others: Evidence) -> Floats:
        kernel = np.outer(rows.times(self._likeness), others.times(self._likeness))
        for a, b, variance in zip(rows.blocks, others.blocks, self._variances, strict=True):
            kernel += variance * as_dense(a @ b.T)
        return kernel


def choose_threshold(chances: Floats, n_answers: int) -> float:
    """The threshold with the highest expected F1, trusted the more as there are answers."""
    ordered = np.sort(chances)[::-1]
    f1 = np.cumsum(ordered) / (np.arange(1, len(ordered) + 1) + ordered.sum())
    best = np.append(ordered, 0)[np.argmax(f1) :][:2].mean()
    return float(np.average([FIRST_THRESHOLD, best], weights=[_ANSWERS_TO_TRUST, n_answers]))


def near_threshold(chances: Floats, threshold: float) -> Integers:
    """The rows among which the next question is chosen."""
    return np.argsort(_distance(chances, threshold), kind="stable")[:_N_CANDIDATES]


def _distance(chances: Floats, threshold: float) -> Floats:
    return abs(logit(np.clip(chances, 1e-9, 1 - 1e-9)) - logit(np.clip(threshold, 0.01, 0.99)))


def _solve(kernel: Floats, root: Floats, right: Floats) -> Floats:
    return cho_solve(cho_factor(np.eye(len(root)) + root[:, None] * kernel * root), right)


def _likeness(sample: Evidence) -> Weights:
    """Weights for how much more like the strongest rows a row is than its own score says."""
    own = sample.log_odds
    strongest = np.argsort(-own, kind="stable")[: max(_MIN_STRONGEST, (own > 0).sum() // 2)]
    weights = [np.zeros(1), np.zeros(1), *(b[strongest].mean(axis=0) for b in sample.features)]
    alike = sample.times(weights)
    if min(own.std(), alike.std()) < 1e-6:
        return [0 * each for each in weights]
    weights[1] -= alike.std() / own.std()
    excess = sample.times(weights)
    weights[0] -= excess.mean()
    return [_LIKENESS * each / max(excess.std(), 1e-6) for each in weights]
