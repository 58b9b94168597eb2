"""The pool of candidate labels, and the evidence for each."""

from functools import cached_property

import numpy as np
from scipy import sparse

from labelfold.numerics.guided import merit
from labelfold.numerics.guided.candidates import Candidates, neighbourhoods, single_features
from labelfold.numerics.guided.residual_patterns import pattern_members
from labelfold.numerics.guided.residual_topics import Residual, feature_scatter, feature_spread
from labelfold.numerics.ridge import LinearModel, RidgeProblem
from labelfold.numerics.two_means import two_means_cuts
from labelfold.typing import Booleans, Floats, Integers, Labels, Matrix

# Heavier than the penalty of a classifier, since these targets are only hints.
SMOOTHING = 10.0
MAX_WORDS = 1000
MIN_WORD_ROWS = 3
# The breadth that is assumed if it cannot be measured.
USUAL_BREADTH = 0.5


class GuidedSearch:
    """Searches the weighted rows ``X`` for labels that ``Y`` lacks. Sparse features are "words"."""

    def __init__(self, X: Matrix, Y: Labels) -> None:
        self.X, self.Y = X, Y
        self._deficit = merit.label_deficit(Y)
        targets = np.column_stack([Y, merit.standardised(self._deficit)])
        self._ridge = RidgeProblem(X, targets, fit_intercept=True)
        smooth = self._ridge.solve(SMOOTHING).weights
        self._known_directions = smooth[:, :-1].T
        self._lead = smooth[:, -1] / (smooth[:, -1].std() or 1)

    def known_model(self, penalty: float) -> LinearModel:
        """The ridge regression of the known labels, with each label's slope fitted afresh.

        One penalty shrinks rare labels far more than common ones, which spoils a row's ranking.
        """
        weights, intercept = self._ridge.solve(penalty)
        weights, intercept, shares = weights[:, :-1], intercept[:-1], self.Y.mean(axis=0)
        centred = self.X @ weights + (intercept - shares)
        covariance = np.einsum("ij,ij->j", centred, self.Y)
        slopes = covariance / (np.einsum("ij,ij->j", centred, centred) + 1e-12)
        return LinearModel(weights * slopes, shares + (intercept - shares) * slopes)

    def pool(self, count: int) -> Candidates:
        """At least ``count`` candidates: patterns, or topics and each word alone and in company."""
        if isinstance(self.X, np.ndarray):
            return self._learn(pattern_members(self.X, self.Y, count))
        parts = [self._learn(self._topic_members(count))]
        if self._words.size:
            company = Candidates.score(neighbourhoods(self.X, self._words), self.X)
            parts += [self._single_words, company]
        return Candidates.join(parts)

    def evidence(self, pool: Candidates, bursts: Floats) -> dict[str, Floats]:
        """The terms of each candidate's merit."""
        scatter = feature_scatter(self.X)
        return merit.evidence(
            pool, self.Y, lead=self._lead, bursts=bursts, scatter=scatter, breadth=self._breadth()
        )

    def _learn(self, members: Booleans) -> Candidates:
        """Candidates that predict ``members``, and above all those with few known labels."""
        problem = RidgeProblem(self.X, members * self._deficit[:, None], fit_intercept=True)
        return Candidates.score(problem.solve(SMOOTHING).weights.T, self.X)

    def _topic_members(self, count: int) -> Booleans:
        """The rows of ``count`` topics beside the known labels, and of as many that ignore them.

        The second kind helps where a missing label shares its words with a known one.
        """
        spread, loadings = feature_spread(self.X), []
        for fixed, promise in ((self.Y, self._lead), (self.Y[:, :0], spread)):
            seeds = np.resize(np.argsort(-promise, kind="stable"), count)
            loadings.append(Residual(self.X, fixed, scale=spread**-0.5).topics(seeds))
        return np.hstack([part > two_means_cuts(part) for part in loadings])

    @cached_property
    def _words(self) -> Integers:
        """The words worth a trial, judged by the two terms of merit that cost nothing."""
        if not sparse.issparse(self.X):
            return np.empty(0, dtype=int)
        n_rows = (self.X > 0).sum(axis=0)
        words = np.flatnonzero(n_rows >= MIN_WORD_ROWS)
        promise = merit.WEIGHTS["lead"] * self._lead[words]
        promise += merit.WEIGHTS["size"] * np.log(n_rows[words])
        return words[np.argsort(-promise, kind="stable")[:MAX_WORDS]]

    @cached_property
    def _single_words(self) -> Candidates:
        # The known labels' best words come along, to measure breadth fairly.
        words = np.union1d(self._words, self._known_directions.argmax(axis=1))
        return Candidates.score(single_features(words, self.X.shape[1]), self.X)

    def _breadth(self) -> float:
        """The log of how much better all words predict the known labels than one word does."""
        if not self._words.size or not self.Y.shape[1]:
            return USUAL_BREADTH
        by_all = merit.f1_with_labels(Candidates.score(self._known_directions, self.X), self.Y)
        by_one = merit.f1_with_labels(self._single_words, self.Y)
        sizes = self.Y.sum(axis=0)
        ratio = (by_all.diagonal() @ sizes + 1) / (by_one.max(axis=0) @ sizes + 1)
        return float(np.clip(np.log(ratio), 0, 1))
