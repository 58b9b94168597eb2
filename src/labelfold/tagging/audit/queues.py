"""Tags that rows probably lack, and tags that they probably have wrongly.

The held-out probability of a tag knows only the row's content. A logistic regression adds what
the row's other tags say. It is fitted to tell each tag that is there from those that are not,
with that tag itself hidden, which is just how a missing one looks.
"""

import heapq
from collections import defaultdict, deque
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, logit

from labelfold.numerics.scaling import with_values
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.scoring.known import FLOOR
from labelfold.typing import Booleans, Floats, Integers

_MIN_MISSING = 0.2
_MAX_WRONG = 0.1
# On fewer rows, a low probability only shows that the model has not learnt the tag.
_MIN_ROWS_TO_DOUBT = 10
# No tag takes more of the head of a queue than this many places, plus this share of the rest.
_FREE_PLACES = 3
_MAX_SHARE = 0.25
_PENALTY = 4.0
_MAX_PAIRS = 500_000
_PAIRS_PER_CHUNK = 200_000


class Queue(NamedTuple):
    """Pairs of a row and a tag, the most suspect first, with scores from 0 to 1."""

    rows: Integers
    tags: Integers
    scores: Floats

    @classmethod
    def empty(cls) -> Self:
        return cls(np.empty(0, int), np.empty(0, int), np.empty(0))


def find_suspects(
    Y: sparse.csr_array,
    held_out: sparse.csr_array,
    data: Rows,
    is_open: Callable[[Integers, Integers], Booleans],
) -> tuple[Queue, Queue]:
    """The queues of missing and of wrong tags, among the pairs that ``is_open`` admits."""
    chances = _with_repeats(Y, held_out, data)
    if not chances.nnz:
        return Queue.empty(), Queue.empty()
    rows, tags = chances.tocoo(copy=False).coords
    present = Y[rows, tags] > 0
    expected = _given_other_tags(Y, chances, present)
    # Most pairs are in no doubt, and a large table has many.
    kept = np.where(present, expected < _MAX_WRONG, expected >= _MIN_MISSING)
    rows, tags, present, expected = rows[kept], tags[kept], present[kept], expected[kept]
    support = Y.sum(axis=0)
    share, is_listed = support[tags] / Y.shape[0], is_open(rows, tags)
    lacking = is_listed & ~present & (expected >= share + _MIN_MISSING * (1 - share))
    doubted = is_listed & present & (support[tags] >= _MIN_ROWS_TO_DOUBT)
    # A rare tag is improbable on most of its true rows too, so its share is partly allowed for.
    doubt = 1 / (1 + expected[doubted] / np.sqrt(share[doubted]))
    return (
        spread(Queue(rows[lacking], tags[lacking], expected[lacking])),
        spread(Queue(rows[doubted], tags[doubted], doubt)),
    )


def spread(queue: Queue) -> Queue:
    """Sort by score, but let a tag wait while it has more than its share of the places so far.

    A pair that has waited takes the score of the one before it, so that scores never rise.
    """
    waiting: dict[int, deque[int]] = defaultdict(deque)
    by_score = np.argsort(-queue.scores, kind="stable")
    for rank, tag in enumerate(queue.tags[by_score].tolist()):
        waiting[tag].append(rank)
    # Each tag is in one heap: by the rank of its next pair, or by the place at which it is due.
    ready = sorted((ranks[0], tag) for tag, ranks in waiting.items())
    resting: list[tuple[float, int]] = []
    taken: dict[int, int] = defaultdict(int)
    order: list[int] = []
    while ready or resting:
        while resting and (resting[0][0] <= len(order) or not ready):
            tag = heapq.heappop(resting)[1]
            heapq.heappush(ready, (waiting[tag][0], tag))
        tag = heapq.heappop(ready)[1]
        order.append(waiting[tag].popleft())
        taken[tag] += 1
        if waiting[tag]:
            heapq.heappush(resting, ((taken[tag] + 1 - _FREE_PLACES) / _MAX_SHARE, tag))
    places = by_score[order]
    return Queue(
        queue.rows[places], queue.tags[places], np.minimum.accumulate(queue.scores[places])
    )


def _with_repeats(Y: sparse.csr_array, held_out: sparse.csr_array, data: Rows) -> sparse.csr_array:
    """The probabilities, averaged with the tags that the other copies of a row have."""
    copies = data.copies()
    of_others = (copies @ Y)[data.originals] - Y
    return sparse.diags_array(1 / copies.sum(axis=1)[data.originals]) @ (held_out + of_others)


def _given_other_tags(Y: sparse.csr_array, chances: sparse.csr_array, present: Booleans) -> Floats:
    """The probabilities, with their log-odds moved by a linear function of the evidence."""
    evidence = _evidence(Y, chances, present)
    # Below the floor only the tags that are there were kept, which would mislead the fit.
    (train,) = np.nonzero(chances.data >= FLOOR)
    train = train[:: 1 + len(train) // _MAX_PAIRS].copy()
    X, offsets, y = evidence[train].astype(float), logit(chances.data[train]), present[train]

    def loss(weights: Floats) -> tuple[float, Floats]:
        log_odds = offsets + X @ weights
        value = (np.logaddexp(0, log_odds) - y * log_odds).sum() + _PENALTY * weights @ weights / 2
        return value, (expit(log_odds) - y) @ X + _PENALTY * weights

    weights = minimize(loss, np.zeros(X.shape[1]), jac=True, method="L-BFGS-B").x
    expected = np.empty(len(present))
    for at in range(0, len(present), _PAIRS_PER_CHUNK):
        part = slice(at, at + _PAIRS_PER_CHUNK)
        expected[part] = expit(logit(chances.data[part]) + evidence[part] @ weights)
    return expected


def _evidence(Y: sparse.csr_array, chances: sparse.csr_array, present: Booleans) -> Floats:
    """For each pair, numbers that do not depend on whether the row has that tag."""
    totals = [
        (Y.T @ with_values(chances, values)).tocsr().sorted_indices()
        for values in _surprise_and_variance(chances.data, present)
    ]
    evidence = np.empty((len(present), 6), np.float32)
    step = 1 + _PAIRS_PER_CHUNK * Y.shape[0] // len(present)
    for start in range(0, Y.shape[0], step):
        rows = slice(start, min(start + step, Y.shape[0]))
        pairs = slice(*chances.indptr[[rows.start, rows.stop]])
        evidence[pairs] = _of_some_rows(Y[rows], chances[rows].tocoo(), present[pairs], totals)
    return evidence


def _of_some_rows(
    Y: sparse.csr_array,
    chances: sparse.coo_array,
    present: Booleans,
    totals: list[sparse.csr_array],
) -> Floats:
    rows, p = chances.row, chances.data

    def over_other_tags(values: np.ndarray) -> Floats:
        return np.maximum(np.bincount(rows, values, Y.shape[0])[rows] - values, 0)

    n_others = over_other_tags(present.astype(float))
    return np.column_stack(
        [
            np.ones(len(p)),
            n_others == 0,
            np.log1p(n_others),
            np.log1p(over_other_tags(p * present)),
            np.log1p(over_other_tags(p * ~present)),
            _company(Y, chances, present, totals),
        ]
    )


def _company(
    Y: sparse.csr_array,
    chances: sparse.coo_array,
    present: Booleans,
    totals: list[sparse.csr_array],
) -> Floats:
    """How much more often than predicted a tag goes with the row's other tags, in other rows."""
    surprises, variances = totals
    surprise, variance = _surprise_and_variance(chances.data, present)
    pair, other = Y[chances.row].nonzero()
    if not (differs := other != chances.col[pair]).any():
        return np.zeros(len(present))
    pair, at = pair[differs], (other[differs], chances.col[pair[differs]])
    effects = (surprises[at] - surprise[pair]) / (variances[at] - variance[pair] + 2)
    return np.arcsinh(np.bincount(pair, effects, len(present)))


def _surprise_and_variance(chances: Floats, present: Booleans) -> tuple[Floats, Floats]:
    return present - chances, chances * (1 - chances)
