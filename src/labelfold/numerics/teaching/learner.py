"""What answers add to a tag's log-odds. That depends on who chose the rows.

Questions are chosen by their scores alone, so their answers may move anything: all rows at once,
which sets the threshold, the trust in the tag's own scores, and the weights of features. The rows
that the tag then has teach it further terms.

Rows that a person picks are no sample. They say what the tag is about, but not how common it is.
So they move only rows that share something unusual with them, and the tag's size stays in bounds.
docs/evidence/teaching.md says how the constants were chosen.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from labelfold.numerics.teaching.imitation import Imitator
from labelfold.numerics.teaching.likeness import Features, Weights, Whitening, stack
from labelfold.numerics.teaching.posterior import Posterior, fit_posterior
from labelfold.typing import Booleans, Floats, Integers

# A row with these log-odds is one standard deviation of the process above even odds.
_UNIT = 2.2
# Penalties of the whitening, and variances of the noise in an answer, in that unit.
_ASKED_PENALTY, _ASKED_NOISE = 0.1, 0.06
_PICKED_PENALTY, _PICKED_NOISE = 0.003, 0.9
# Prior standard deviations of what only questions move.
_SHIFT, _STRETCH, _KINSHIP = 0.3, 0.2, 0.1
_MIN_STRONGEST = 10
# Self-training parts members from other rows by these log-odds. It raises a row whose terms take it
# this share of the way from the others to a member.
_IMITATION, _NEUTRAL = 3.3, 0.32
# The best cut for F1 is a chance of half that F1, which is high for a frequent tag. So the cut's
# log-odds rise by this much times the tag's share of the rows.
_CROWDING = 2.0
# Both have half their strength after so many questions, so that the first brings no jump.
_HALFWAY_QUESTIONS = 5
# Where scores lie close together, the first few questions could otherwise flood or empty a tag.
_ROWS_PER_YES, _GROWTH_PER_YES, _SHRINKAGE_PER_NO = 2, 1.15, 0.933
# A person looks for errors, so a picked row is less of a surprise than it seems.
_PICKED_SURPRISE = 1.5
_MEMBERS_PER_DENIAL = 4
# Picked rows grow a tag by this share at most, and by this many rows for each that it had missed.
_MAX_GROWTH, _ROWS_PER_MISS = 0.5, 1
_N_CANDIDATES = 50
_NEARNESS = 1.0
_TIE = 1e-4


class Correction(NamedTuple):
    """Log-odds gain ``shift``, ``stretch`` times themselves, and a score of the features."""

    shift: float
    stretch: float
    weights: Weights

    def plus(self, other: Self, factor: float = 1.0) -> Self:
        weights = [a + factor * b for a, b in zip(self.weights, other.weights, strict=True)]
        shift, stretch = self.shift + factor * other.shift, self.stretch + factor * other.stretch
        return type(self)(shift, stretch, weights)


@dataclass(frozen=True, eq=False)
class Evidence:
    """Rows as the learner sees them: their features, and the tag's log-odds before any answer."""

    features: Features
    log_odds: Floats

    def take(self, rows: Integers) -> Self:
        return type(self)(self.features.take(rows), self.log_odds[rows])

    def followed_by(self, other: Self) -> Self:
        log_odds = np.concatenate([self.log_odds, other.log_odds])
        return type(self)(stack([self.features, other.features]), log_odds)

    def change(self, correction: Correction) -> Floats:
        shift, stretch, weights = correction
        return shift + stretch * self.log_odds + self.features.times(weights)

    def corrected(self, correction: Correction) -> Floats:
        return self.log_odds + self.change(correction)


class Answers(NamedTuple):
    """Distinct rows in the order of their answers, and whether each was the learner's question."""

    rows: Evidence
    values: Booleans
    asked: Booleans

    def only(self, chosen: Booleans) -> Self:
        if chosen.all():
            return self
        (places,) = np.nonzero(chosen)
        return type(self)(self.rows.take(places), self.values[places], self.asked[places])


class Learner:
    """Learns one tag, whose rows have log-odds above ``cut``, against a sample of rows.

    The ``imitator`` reads the sample's first block of features.
    """

    def __init__(
        self, sample: Evidence, whitening: Whitening, cut: float, imitator: Imitator | None = None
    ) -> None:
        self.sample, self.cut = sample, cut
        self._imitator, self._share_of_terms = imitator, whitening.shares[0]
        self._first_size = int((sample.log_odds > cut).sum())
        self._asked_variances = whitening.variances(_ASKED_PENALTY)
        self._picked_variances = whitening.variances(_PICKED_PENALTY)

    def fit(self, answers: Answers, said: Floats) -> Correction:
        """``said`` has the answer on each row of the sample: 1, 0, or NaN for none."""
        correction = self._from_questions(answers.only(answers.asked), said)
        if answers.asked.all():
            return correction
        return self._with_picked(correction, answers.only(~answers.asked), np.isnan(said))

    def question(self, answers: Answers, margins: Floats, askable: Integers) -> int:
        """The row of the sample whose answer should tell most about those near the threshold.

        ``margins`` are the sample's corrected log-odds, less those of the threshold.
        """
        distances = abs(margins[askable])
        near = np.argpartition(distances, min(_N_CANDIDATES, len(askable)) - 1)[:_N_CANDIDATES]
        asked = answers.only(answers.asked)
        rows, m = asked.rows.followed_by(self.sample.take(askable[near])), len(asked.values)
        prior = self._covariance(rows, self._broad_features(rows))
        left = prior[m:, m:] - _posterior(prior[:m, :m], asked).explained(prior[:m, m:])
        nearness = np.exp(-_NEARNESS * (distances[near] - distances[near].min()))
        worth = nearness * (np.square(left) @ nearness) / (_ASKED_NOISE + left.diagonal())
        return int(askable[near[np.argmax(worth)]])

    def _from_questions(self, asked: Answers, said: Floats) -> Correction:
        if not (n_asked := len(asked.values)):
            return self._nothing
        correction, maturity = self._posterior_mean(asked), n_asked / (n_asked + _HALFWAY_QUESTIONS)
        rise = _rise_of_cut(self.sample.corrected(correction) - self.cut, maturity * _CROWDING)
        correction = self._bounded(correction._replace(shift=correction.shift - rise), asked, said)

        members = np.where(np.isnan(said), self.sample.corrected(correction) > self.cut, said > 0)
        if not (imitation := self._imitator and self._imitator(members)):
            return correction
        of_terms, intercept = imitation
        opinion = Correction(intercept - _NEUTRAL, 0.0, [of_terms, *self._nothing.weights[1:]])
        strength = maturity * _IMITATION * self._share_of_terms
        return self._bounded(correction.plus(opinion, strength), asked, said)

    def _posterior_mean(self, asked: Answers) -> Correction:
        broad = self._broad_features(asked.rows)
        dual = _UNIT * _posterior(self._covariance(asked.rows, broad), asked).dual
        shift, stretch, kinship = dual @ broad
        weights = asked.rows.features.combined(dual, self._asked_variances)
        # The stretch turns about the cut, so that it leaves the tag's size alone.
        slope = stretch * _STRETCH
        own = Correction(shift * _SHIFT - slope * self.cut, slope, weights)
        return own.plus(self._kinship, kinship * _KINSHIP)

    def _bounded(self, correction: Correction, asked: Answers, said: Floats) -> Correction:
        """Shifted, if the tag would have grown or shrunk more than the answers allow."""
        n_yes, n_no = int(asked.values.sum()), int((~asked.values).sum())
        fewest = self._first_size * _SHRINKAGE_PER_NO**n_no
        most = (self._first_size + _ROWS_PER_YES * n_yes) * _GROWTH_PER_YES**n_yes
        margins = self.sample.corrected(correction)[np.isnan(said)] - self.cut
        shift = _shift_between(margins, round(fewest) - n_yes, int(most) - n_yes)
        return correction._replace(shift=correction.shift + shift)

    def _with_picked(self, base: Correction, picked: Answers, unanswered: Booleans) -> Correction:
        (open_rows,) = np.nonzero(unanswered)
        everyone = self.sample.corrected(base) - self.cut
        margins, own = everyone[open_rows], picked.rows.corrected(base)
        size, was_member = int((margins > 0).sum()), own > self.cut
        n_yes, n_denied = int(picked.values.sum()), int((was_member & ~picked.values).sum())

        # Denials alone would count against all that the members share, the name included. So
        # the strongest members that were left standing count as a yes.
        n_standing = np.clip(_MEMBERS_PER_DENIAL * (n_denied - n_yes), 0, size)
        standing = open_rows[np.argsort(-margins, kind="stable")[:n_standing]]
        features = picked.rows.followed_by(self.sample.take(standing)).features
        dual = fit_posterior(
            features.likeness(self._picked_variances),
            np.concatenate([own, everyone[standing] + self.cut]) / _UNIT,
            np.concatenate([picked.values, np.ones(n_standing, bool)]),
            _PICKED_NOISE,
            _PICKED_SURPRISE,
        ).dual
        weights = features.combined(_UNIT * dual, self._picked_variances)

        changes = self.sample.features.times(weights)[open_rows]
        n_missed = (picked.values & ~was_member).sum()
        most = size + _MAX_GROWTH * (size + was_member.sum()) + _ROWS_PER_MISS * n_missed
        factor = _largest_step(margins, changes, int(most))
        # A tag whose last member was denied gets the next best row.
        fewest = max(size, int(n_denied > 0 and not n_yes))
        lift = _shift_between(margins + factor * changes, fewest, len(margins))
        return base.plus(Correction(lift, 0.0, [factor * each for each in weights]))

    def _covariance(self, rows: Evidence, broad: Floats) -> Floats:
        return rows.features.likeness(self._asked_variances) + broad @ broad.T

    def _broad_features(self, rows: Evidence) -> Floats:
        """Three columns, whose weights have a standard normal prior."""
        columns = [
            np.ones(len(rows.log_odds)),
            rows.log_odds - self.cut,
            rows.change(self._kinship),
        ]
        return np.column_stack(columns) * [_SHIFT, _STRETCH, _KINSHIP]

    @cached_property
    def _nothing(self) -> Correction:
        return Correction(0.0, 0.0, [np.zeros(b.shape[1]) for b in self.sample.features.blocks])

    @cached_property
    def _kinship(self) -> Correction:
        """How much more like the strongest rows a row is than its log-odds say, standardised."""
        own = self.sample.log_odds
        n_strongest = max(_MIN_STRONGEST, self._first_size // 2)
        strongest = self.sample.features.take(np.argsort(-own, kind="stable")[:n_strongest])
        weights = strongest.combined(np.ones(min(n_strongest, len(own))), self._asked_variances)
        alike = self.sample.features.times(weights)
        if min(own.std(), alike.std()) < 1e-6:
            return self._nothing
        slope = -alike.std() / own.std()
        excess = alike + slope * own
        kinship = Correction(-excess.mean(), slope, weights)
        return self._nothing.plus(kinship, 1 / max(excess.std(), 1e-3 * alike.std()))


def _posterior(covariance: Floats, asked: Answers) -> Posterior:
    means = asked.rows.log_odds / _UNIT
    return fit_posterior(np.ascontiguousarray(covariance), means, asked.values, _ASKED_NOISE)


def _rise_of_cut(margins: Floats, slope: float) -> float:
    """The rise that is ``slope`` times the share of the margins that stay above it."""
    rises = slope * np.arange(len(margins)) / len(margins)
    return slope * float(np.mean(-np.sort(-margins) > rises))


def _largest_step(margins: Floats, changes: Floats, most: int) -> float:
    """The share of the changes, up to all, at which ``most`` margins at most are positive."""
    crossing = (margins > 0) != (margins + changes > 0)
    steps = -margins[crossing] / changes[crossing]
    order = np.argsort(steps)
    sizes = (margins > 0).sum() + np.cumsum(np.sign(changes[crossing])[order])
    if not len(sizes) or sizes[-1] <= most:
        return 1.0
    # Just short of the first step that is too far, for rows that tie come in together.
    return float(steps[order][np.argmax(sizes > most)] * (1 - 1e-4))


def _shift_between(margins: Floats, fewest: int, most: int) -> float:
    """What to add to bring the number of positive margins within bounds. Ties are left out."""
    size = int((margins > 0).sum())
    wanted = min(max(size, fewest), most)
    if wanted == size or wanted >= len(margins):
        return 0.0
    first_out = -np.partition(-margins, wanted)[wanted]
    inside = margins[margins > first_out + _TIE]
    return -float(first_out + (inside.min() if len(inside) else first_out + _TIE)) / 2
