"""From the views' scores to probabilities, by one learner that all labels share."""

from dataclasses import dataclass
from math import log
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from labelfold.numerics.kernel_stack.network import Network
from labelfold.numerics.scaling import unit_rows
from labelfold.typing import Booleans, Floats, Integers

_HIDDEN_UNITS = 24
_N_CONTEXT = 2
# How much a hint counts beside the mean score when labels are shortlisted.
_HINT_WEIGHT = 0.1
_MAX_UNLISTED_PAIRS = 10_000


class Evidence(NamedTuple):
    """What the views say about some rows.

    Attributes
    ----------
    scores : (n_rows, n_labels)
        The mean score of the ridge views.
    listed : (n_rows, n_listed)
        Each row's most promising labels, by falling score.
    details : (n_rows, n_listed, n_inputs)
        Each view's score and each hint, for those labels.
    """

    scores: Floats
    listed: Integers
    details: Floats

    @classmethod
    def gather(cls, views: list[Floats], hints: list[Floats], n_listed: int) -> Self:
        """Shortlist labels, given the scores of the ridge views and further hints in [-1, 1]."""
        scores = sum(views[1:], views[0]) / len(views)
        promise = scores + _HINT_WEIGHT * sum(hints)
        listed = np.argpartition(-promise, n_listed - 1, axis=1)[:, :n_listed]
        listed = _pick(listed, np.argsort(-_pick(scores, listed), axis=1)).astype(np.int32)
        details = [_stretch(_pick(each, listed)) for each in (*views, *hints)]
        return cls(scores, listed, np.stack(details, axis=-1))

    def take(self, rows: slice | Integers) -> "Evidence":
        """The evidence on some of the rows."""
        return Evidence._make(each[rows] for each in self)

    def profiles(self) -> sparse.csr_array:
        """Each row's positive scores for its listed labels, scaled to length 1."""
        values = np.clip(_pick(self.scores, self.listed), 0, 1)
        starts = np.arange(0, values.size + 1, values.shape[1], dtype=np.int32)
        # A copy of the labels, since SciPy sorts indices in place.
        parts = values.ravel(), self.listed.flatten(), starts
        profiles = sparse.csr_array(parts, self.scores.shape)
        profiles.sort_indices()
        return unit_rows(profiles)

    def detail(self, scores: Floats) -> Floats:
        """A further view's scores for the listed labels, on the scale of ``details``."""
        return _stretch(_pick(scores, self.listed))


@dataclass(frozen=True, eq=False)
class LabelTraits:
    """What tells the shared learner one label from another.

    ``share`` is the share of rows with the label, ``skill`` the mean score of those rows, and
    ``deviation`` that of the label's scores over all rows.
    """

    share: Floats
    skill: Floats
    deviation: Floats

    @classmethod
    def of(cls, scores: Floats, Y: sparse.csr_array) -> Self:
        """Measure the labels on leave-out scores."""
        counts = Y.sum(axis=0)
        skill = Y.multiply(scores).sum(axis=0) / (counts + 2)
        squares = np.einsum("ij,ij->j", scores, scores) / len(scores)
        variance = np.maximum(squares - scores.mean(axis=0) ** 2, 0)
        return cls(counts / len(scores), skill, np.sqrt(variance) + 1e-3)

    def listed_inputs(self, evidence: Evidence, support: Floats) -> Floats:
        """The inputs for the listed pairs. All but the last ``_N_CONTEXT`` speak for the label."""
        listed = evidence.listed
        own = _pick(evidence.scores, listed)
        positive = np.clip(own, 0, 1)
        total = positive.sum(axis=1, keepdims=True)
        rival = np.repeat(own[:, :1], listed.shape[1], axis=1)
        rival[:, 0] = own[:, 1] if listed.shape[1] > 1 else 0
        rising = np.broadcast_arrays(
            # Close to the log-odds of the score itself between 0.05 and 0.9, and finite beyond.
            _stretch(own) + 3 * own - 3.7,
            own,
            support,
            -np.log1p(np.arange(listed.shape[1], dtype=own.dtype)),
            own - rival,
            -rival,
            -np.log(total - positive + 0.1),
            _stretch(positive / (total + 0.05)),
            np.arcsinh((own - self.share[listed]) / self.deviation[listed]),
        )
        context = np.log(self.share)[listed], self.skill[listed]
        parts = np.stack(rising, axis=-1), evidence.details, np.stack(context, axis=-1)
        return np.concatenate(parts, axis=-1).reshape(listed.size, -1)

    def unlisted_inputs(self, scores: Floats, labels: Integers, base: float) -> Floats:
        """The inputs for other pairs, starting from the log-odds ``base``. All are affine."""
        share = self.share[labels]
        standardised = (scores - share) / self.deviation[labels]
        return np.column_stack([scores + base, standardised, np.log(share)])


@dataclass(frozen=True, eq=False)
class Joiner:
    """A network for each row's listed labels, and a logistic regression for the others.

    The latter comes down to a ``slope`` and an ``intercept`` on the mean score of each label.

    Leaving a positive row out lowers its score a little. A learner that could tell this dip would
    read the label from it, and fail on new rows. So a label's score may only raise its
    probability, and the scores of its rivals in the row may only lower it.
    """

    traits: LabelTraits
    network: Network
    slope: Floats
    intercept: Floats

    @classmethod
    def fit(
        cls,
        traits: LabelTraits,
        evidence: Evidence,
        support: Floats,
        Y: Floats,
        teaching: Booleans,
        rng: np.random.Generator,
    ) -> Self:
        """Learn from leave-out evidence on the labels marked as ``teaching``.

        ``support`` is the profile view's ``detail``.
        """
        pairs = teaching[evidence.listed]
        inputs = traits.listed_inputs(evidence, support)[pairs.ravel()]
        targets = _pick(Y, evidence.listed)[pairs]
        network = Network.fit(inputs, targets, inputs.shape[1] - _N_CONTEXT, _HIDDEN_UNITS, rng)
        return cls(traits, network, *_fit_unlisted(traits, evidence, Y, teaching, rng))

    @classmethod
    def mean_of(cls, joiners: list[Self]) -> Self:
        """One joiner that gives the mean of their log-odds."""
        return cls(
            joiners[0].traits,
            Network.mean_of([each.network for each in joiners]),
            np.mean([each.slope for each in joiners], axis=0),
            np.mean([each.intercept for each in joiners], axis=0),
        )

    def __call__(self, evidence: Evidence, support: Floats) -> Floats:
        """The probability of every label for every row."""
        inputs = self.traits.listed_inputs(evidence, support)
        listed = self.network(inputs).reshape(evidence.listed.shape)
        log_odds = evidence.scores * self.slope + self.intercept
        # A label that missed the list stays below the list's median, however its line extends.
        ranked, n_listed = np.sort(listed), evidence.listed.shape[1]
        median = (ranked[:, (n_listed - 1) // 2] + ranked[:, n_listed // 2]) / 2
        np.minimum(log_odds, median[:, None], out=log_odds)
        log_odds[np.arange(len(listed))[:, None], evidence.listed] = listed
        return expit(log_odds, out=log_odds)


def _fit_unlisted(
    traits: LabelTraits, evidence: Evidence, Y: Floats, teaching: Booleans, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    unlisted = np.tile(teaching, (len(Y), 1))
    np.put_along_axis(unlisted, evidence.listed, False, axis=1)
    zeros, n_unlisted = np.zeros_like(traits.share), int(unlisted.sum())
    if not n_unlisted:
        return zeros + 1, np.log(traits.share / 10)
    # Positives are scarce here. All are kept, and the log-odds allow for the negatives dropped.
    kept_share = min(1, _MAX_UNLISTED_PAIRS / n_unlisted)
    rows, labels = np.nonzero(unlisted & ((Y > 0) | (rng.random(Y.shape, np.float32) < kept_share)))
    targets = Y[rows, labels]
    base = log((targets.sum() + 0.5) / (len(targets) + 1))
    inputs = traits.unlisted_inputs(evidence.scores[rows, labels], labels, base)
    line = Network.fit(inputs, targets, n_rising=2, n_hidden=0, rng=rng)
    every = np.arange(len(zeros))
    at_0, at_1 = (line(traits.unlisted_inputs(zeros + score, every, base)) for score in (0, 1))
    return np.maximum(at_1 - at_0, 1), at_0 + log(kept_share)


def _stretch(scores: Floats) -> Floats:
    """Widen the range near 0, where most scores lie and the odds change fastest."""
    return np.arcsinh(10 * scores)


def _pick(values: np.ndarray, columns: Integers) -> np.ndarray:
    return values[np.arange(len(values))[:, None], columns]
