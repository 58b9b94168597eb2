"""Fitting the views and their joiner, and predicting with them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from labelfold.numerics.derived import derived
from labelfold.numerics.kernel_stack.hinge import FoldedHinge
from labelfold.numerics.kernel_stack.joiner import Evidence, Joiner, LabelTraits
from labelfold.numerics.kernel_stack.kernels import Anchors, Kernel, Rows, compare, take
from labelfold.numerics.kernel_stack.ridge import (
    MAX_GROUP_ROWS,
    ColumnRidge,
    DualRidge,
    LandmarkRidge,
    LeftOutInAdvance,
    PrimalRidge,
    View,
)
from labelfold.numerics.kernel_stack.telling_words import TellingWords, WordCounts
from labelfold.numerics.products import multiply_into
from labelfold.numerics.scaling import with_values
from labelfold.typing import Floats, Integers, Matrix

ROWS_PER_BATCH = 1024
# The view on rows' score profiles, through which labels that go together support each other.
_PROFILE_KERNEL = Kernel((1,), penalty=3)
_PROFILE_LANDMARKS = 500
# Profiles that are nearly equal differ by the dip from leaving a row out, which tells its labels.
_MIN_PROFILE_SPREAD = 0.5
_HINGE_PENALTY = 2.5
# Rows are a table, whose columns may interact, if so few columns hold half of their squared length.
_TABLE_COLUMNS = 100
_JOINER_FOLDS = 4
_MAX_JOINER_PAIRS = 300_000
# Words times labels, which take 128 MB.
_MAX_PRIMAL = 32_000_000


class Plan(NamedTuple):
    """Which views to fit, and how exactly."""

    kernels: tuple[Kernel, ...]
    max_exact_rows: int
    n_landmarks: int


@dataclass(frozen=True, eq=False)
class LabelNames:
    """The labels' names, in columns, described as the rows are. Either part may be missing."""

    terms: sparse.csr_array | None = None
    vectors: Floats | None = None

    def hints(self, rows: Rows) -> list[Floats]:
        """How much of each name stands in each text, and how alike their embeddings are."""
        found = []
        if self.terms is not None:
            signs = with_values(rows[0], np.sign(rows[0].data))
            found.append(np.empty((signs.shape[0], self.terms.shape[1]), self.terms.dtype))
            multiply_into(signs, self.terms, found[0])
        if self.vectors is None:
            return found
        # Some texts are close to every name, so only the differences between names count.
        cosines = rows[1] @ self.vectors
        return [*found, cosines - cosines.mean(axis=1, keepdims=True)]


@dataclass(frozen=True, eq=False)
class Stack:
    """A fitted model. It holds arrays and plain values only."""

    anchors: tuple[Anchors, ...]
    views: tuple[View, ...]
    words: TellingWords | None
    names: LabelNames
    n_listed: int
    profile_anchors: Anchors
    profile_view: View
    joiner: Joiner

    def probabilities(self, rows: Rows) -> Floats:
        """The probability of each label. Memory grows with the rows, so pass a batch."""
        comparisons = compare(self.anchors, rows) if self.anchors else []
        views = [
            view.scores(rows, comparisons) if table is None else rows[0] @ table + view.intercept
            for view, table in zip(self.views, self._weights_of_words(), strict=True)
        ]
        words = [] if self.words is None else [self.words.scores(rows[0])]
        evidence = Evidence.gather(views, words + self.names.hints(rows), self.n_listed)
        profiles = (evidence.profiles(),)
        support = self.profile_view.scores(profiles, compare((self.profile_anchors,), profiles))
        return self.joiner(evidence, evidence.detail(support))

    @derived
    def _weights_of_words(self) -> list[Floats | None]:
        """Each linear view in its primal form, as a row has far fewer words than anchors."""
        if not self.anchors:
            return [None] * len(self.views)
        words = self.anchors[0].transposed
        fits = sparse.issparse(words) and words.shape[0] * len(self.joiner.slope) <= _MAX_PRIMAL
        return [
            words @ view.weights if fits and view.kernel and view.kernel.is_linear else None
            for view in self.views
        ]


def fit_stack(
    rows: Rows,
    Y: sparse.csr_array,
    bounds: Integers,
    parts: Integers,
    names: LabelNames,
    plan: Plan,
    rng: np.random.Generator,
) -> tuple[Stack, Floats, Floats]:
    """The model, and the training rows' probabilities without their groups and without their parts.

    Group g is the rows ``bounds[g]:bounds[g + 1]``, and ``parts`` divides the first groups further.
    ``Y`` lies in [0, 1] and has the rows' dtype. Some new rows have a near-duplicate in training
    and some have none, so the joiner learns from both ways of leaving a row out.
    """
    n_rows, n_labels = Y.shape
    n_listed = min(n_labels, 20 + round(3 * float(Y.sum()) / n_rows))
    anchors, ridges = _fit_ridges(rows, Y, (bounds, parts), plan, rng)
    counts = WordCounts(rows[0], Y) if sparse.issparse(rows[0]) else None

    # A row that is left out in both ways has two places in the evidence, both in its group's run.
    sources = np.concatenate([np.arange(n_rows), np.arange(parts[-1])])
    order = np.argsort(np.searchsorted(bounds, sources, side="right"), kind="stable")
    unseen, familiar = np.split(np.argsort(order), [n_rows])
    evidence = None
    for way, places in ((bounds, unseen), (parts, familiar)):
        for batch in _batches(way):
            which = slice(batch[0], batch[-1])
            hints = ([counts.left_out(batch)] if counts else []) + names.hints(take(rows, which))
            found = Evidence.gather([ridge.left_out(batch) for ridge in ridges], hints, n_listed)
            evidence = evidence or Evidence._make(
                np.empty((len(order), *a.shape[1:]), a.dtype) for a in found
            )
            for whole, values in zip(evidence, found, strict=True):
                whole[places[which]] = values
    assert evidence is not None
    views, words = tuple(ridge.view for ridge in ridges), counts.view if counts else None
    del ridges, counts

    Y, bounds = Y[sources[order]], bounds + np.minimum(bounds, parts[-1])
    profile_anchors, profile_view, support = _fit_profiles(evidence, Y, _batches(bounds), rng)
    joiner = _join_in_place(evidence, support, Y, bounds, rng)
    stack = Stack(anchors, views, words, names, n_listed, profile_anchors, profile_view, joiner)
    return stack, evidence.scores[unseen], evidence.scores[familiar]


def _fit_ridges(
    rows: Rows,
    Y: sparse.csr_array,
    ways: tuple[Integers, Integers],
    plan: Plan,
    rng: np.random.Generator,
) -> tuple[tuple[Anchors, ...], Sequence[LeftOutInAdvance | PrimalRidge]]:
    X, n_rows = rows[0], Y.shape[0]
    exact = n_rows <= plan.max_exact_rows
    kernels, hinge = plan.kernels, []
    if not exact and _is_wide(X, plan.n_landmarks):
        # Landmarks would miss most of the words, so the hinge replaces the views on words alone.
        hinge = [FoldedHinge(_HINGE_PENALTY, X, Y, ways, rng)]
        kernels = tuple(kernel for kernel in kernels if kernel.reads_beyond_first)
        if not kernels:
            return (), hinge
    landmarks = rows if exact else take(rows, _sample(n_rows, plan.n_landmarks, rng))
    anchors = tuple(map(Anchors.of, landmarks))
    comparisons = compare(anchors, rows) if exact else []

    def fit(kernel: Kernel) -> DualRidge | LandmarkRidge | ColumnRidge:
        if kernel.is_linear and (not exact or X.shape[1] < n_rows / 2):
            columns = _strongest_columns(X, X.shape[1] if exact else plan.n_landmarks)
            return ColumnRidge(kernel.penalty, columns, X, Y)
        if exact:
            return DualRidge(kernel, comparisons, Y, *ways)
        return LandmarkRidge(kernel, anchors, landmarks, rows, Y)

    return anchors, [*hinge, *map(fit, kernels)]


def _fit_profiles(
    evidence: Evidence, Y: sparse.csr_array, batches: list[Integers], rng: np.random.Generator
) -> tuple[Anchors, View, Floats]:
    """The profile view, and its leave-out scores for the listed labels."""
    profiles = evidence.profiles()
    landmarks = profiles[_sample(Y.shape[0], _PROFILE_LANDMARKS, rng)]
    anchors = Anchors.of(landmarks)
    anchors = replace(anchors, spread=max(anchors.spread, _MIN_PROFILE_SPREAD))
    ridge = LandmarkRidge(_PROFILE_KERNEL, (anchors,), (landmarks,), (profiles,), Y)
    support = [evidence.take(slice(b[0], b[-1])).detail(ridge.left_out(b)) for b in batches]
    return anchors, ridge.view, np.vstack(support)


def _join_in_place(
    evidence: Evidence,
    support: Floats,
    Y: sparse.csr_array,
    bounds: Integers,
    rng: np.random.Generator,
) -> Joiner:
    """The mean of one joiner per fold of the groups.

    Each turns its own fold's scores into probabilities, which spares another array of that size.
    """
    n_groups, n_labels = len(bounds) - 1, Y.shape[1]
    groups = np.repeat(np.arange(n_groups), np.diff(bounds))
    folds = rng.permutation(n_groups)[groups] % _JOINER_FOLDS
    # A label of one group is unknown whenever that is left out. It would teach that low scores win.
    by_group = sparse.csr_array(
        (Y.data, Y.indices, Y.indptr[bounds]), (n_groups, n_labels), copy=True
    )
    by_group.sum_duplicates()
    teaching = np.bincount(by_group.indices, minlength=n_labels) > 1
    traits = LabelTraits.of(evidence.scores, Y)
    most_rows = 1 + _MAX_JOINER_PAIRS // max(support.shape[1], n_labels // 50)
    joiners = []
    for fold in range(min(_JOINER_FOLDS, n_groups)):
        others = rng.permutation(np.flatnonzero((folds != fold) | (n_groups == 1)))[:most_rows]
        known = evidence.take(others), support[others], Y[others].toarray()
        joiners.append(Joiner.fit(traits, *known, teaching, rng))
    for fold, joiner in enumerate(joiners):
        own = np.flatnonzero(folds == fold)
        for rows in np.array_split(own, 1 + len(own) // ROWS_PER_BATCH):
            evidence.scores[rows] = joiner(evidence.take(rows), support[rows])
    return Joiner.mean_of(joiners)


def _batches(bounds: Integers) -> list[Integers]:
    """The bounds of runs of whole groups, in which a large group stands alone."""
    regular = np.searchsorted(bounds, np.arange(0, bounds[-1], ROWS_PER_BATCH))
    large = np.flatnonzero(np.diff(bounds) > MAX_GROUP_ROWS)
    edges = np.unique(np.concatenate([regular, large, large + 1, [len(bounds) - 1]]))
    return [bounds[first : last + 1] for first, last in pairwise(edges)]


def _is_wide(X: Matrix, n_landmarks: int) -> bool:
    """Whether the rows are spread over many rare columns, as texts are over words."""
    if not sparse.issparse(X) or X.shape[1] <= n_landmarks:
        return False
    strength = np.sort((X * X).sum(axis=0))
    return bool(strength[-_TABLE_COLUMNS:].sum() < strength.sum() / 2)


def _strongest_columns(X: Matrix, n_columns: int) -> Integers:
    strength = (X * X).sum(axis=0)
    return np.sort(np.argsort(-strength, kind="stable")[:n_columns])


def _sample(n_rows: int, size: int, rng: np.random.Generator) -> Integers:
    return np.sort(rng.permutation(n_rows)[:size])
