"""A linear view under a squared hinge, for many rows of many words.

The loss is that of ridge regression, except that a negative row may score below 0 and a positive
one above 1 for free. Most negatives then drop out, and only a label's hard negatives cost time.

There is no formula for leaving a row out. So each label has one fit per fold of the groups, all
solved together by dual coordinate descent (Hsieh et al., 2008), and new rows get their mean. The
passes and their order are fixed in advance, so a fit owes nothing to the labels that it leaves out.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_info

from labelfold.numerics.compiled import kernel
from labelfold.numerics.kernel_stack.kernels import slices
from labelfold.numerics.kernel_stack.ridge import LeftOutInAdvance, View
from labelfold.numerics.large.lanes import VECTOR_BYTES, add_row, dot_row, new_weights
from labelfold.numerics.scaling import squared_lengths
from labelfold.typing import Floats, Integers, Matrix

# Each fold takes a lane of one vector register.
N_FOLDS = VECTOR_BYTES // 4
# Each pass visits the positives and the hard negatives, and this share of the other rows.
_PASSES = (0.1, 0, 1, 0, 0, 1)
# A negative counts as hard while its score is above this.
_HARD_FROM = -0.03
# Beside rows of length 1. A larger one would slow the descent.
_INTERCEPT_FEATURE = 0.5
# Smaller weights are dropped from the view.
_SMALLEST_WEIGHT = 0.005
_LABELS_PER_TASK = 4


class FoldedHinge(LeftOutInAdvance):
    """The view, and each row's scores from a fit without its group, or without its part."""

    def __init__(
        self,
        penalty: float,
        X: sparse.csr_array,
        Y: sparse.csr_array,
        ways: tuple[Integers, Integers],
        rng: np.random.Generator,
    ) -> None:
        rows, folds = _draw_folds(*ways, rng)
        # Shuffled once, so that a pass over all rows can read them as they lie in memory.
        order = rng.permutation(Y.shape[0])
        places = np.argsort(order)[rows] * N_FOLDS + folds
        descent = _Descent(X[order], places, penalty, rng)
        left_out = np.empty((Y.shape[1], len(rows)), Y.dtype)
        by_label = sparse.csr_array(Y[order].T)

        def solve(labels: slice) -> Matrix:
            weights = descent.solve(by_label[labels].toarray(), left_out[labels])
            words = weights[:, :-1]
            words *= np.abs(words) >= _SMALLEST_WEIGHT
            return sparse.csr_array(weights, dtype=Y.dtype)

        with ThreadPoolExecutor(_n_threads()) as pool:
            weights = sparse.vstack(list(pool.map(solve, slices(0, Y.shape[1], _LABELS_PER_TASK))))
        intercept = weights[:, [-1]].toarray()[:, 0] * _INTERCEPT_FEATURE
        self.view = View(sparse.csr_array(weights[:, :-1].T), intercept)
        self._ways = list(zip(ways, np.split(left_out.T, [Y.shape[0]]), strict=True))


def _n_threads() -> int:
    """As many as BLAS may use, so that one limit holds for the whole fit."""
    pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    return min((pool["num_threads"] for pool in pools), default=1)


def _draw_folds(
    bounds: Integers, parts: Integers, rng: np.random.Generator
) -> tuple[Integers, Integers]:
    """Rows, and a fold that leaves each out: all with their groups, then some with their parts."""
    of_groups = np.repeat(rng.permutation(len(bounds) - 1), np.diff(bounds))
    shifts = np.repeat(rng.integers(1, N_FOLDS, len(parts) - 1), np.diff(parts))
    rows = np.append(np.arange(bounds[-1]), np.arange(parts[-1]))
    return rows, np.append(of_groups, of_groups[: parts[-1]] + shifts) % N_FOLDS


class _Descent:
    """What the fits of all labels share. ``omitted`` are flat indices into rows by folds."""

    def __init__(
        self, X: sparse.csr_array, omitted: Integers, penalty: float, rng: np.random.Generator
    ) -> None:
        n_rows, self._omitted, self._penalty = X.shape[0], omitted, np.float32(penalty)
        constant = sparse.csr_array(np.full((n_rows, 1), _INTERCEPT_FEATURE))
        X = sparse.hstack([X, constant], format="csr", dtype=np.float32)
        self._matrix, self._n_weights = (X.indptr, X.indices, X.data), X.shape[1]
        self._rates = np.repeat(1 / (squared_lengths(X)[:, None] + self._penalty), N_FOLDS, axis=1)
        self._rates.flat[omitted] = 0
        self._passes = [
            (np.arange(n_rows) if share == 1 else rng.permutation(n_rows), int(share * n_rows))
            for share in _PASSES
        ]

    def solve(self, targets: Floats, left_out: Floats) -> Floats:
        """For each row of ``targets``, the folds' mean weights. Fills in the omitted scores.

        Those are taken during the last pass, which spares another.
        """
        weights = new_weights(self._n_weights, VECTOR_BYTES, np.dtype(np.float32))
        means = np.empty((len(targets), len(weights)), np.float32)
        duals, scores, hard_rates = np.empty((3, *self._rates.shape), np.float32)
        for label, y in enumerate(targets.astype(np.float32)):
            weights[:] = duals[:] = hard_rates[:] = 0
            is_hard = y > 0
            hard_rates[is_hard] = self._rates[is_hard]
            rates, state = (self._rates, hard_rates), (weights, duals, scores, is_hard)
            for order, n_tried in self._passes:
                _descend(self._matrix, y, self._penalty, order, n_tried, rates, state)
            _mean_of_folds(weights, means[label])
            left_out[label] = scores.take(self._omitted)
        return means


@kernel
def _mean_of_folds(weights: Floats, means: Floats) -> None:
    for word in range(len(weights)):
        total = np.float32(0)
        for fold in range(N_FOLDS):
            total += weights[word, fold]
        means[word] = total / np.float32(N_FOLDS)


@kernel
def _descend(
    matrix: tuple[Integers, Integers, Floats],
    y: Floats,
    penalty: np.float32,
    order: Integers,
    n_tried: int,
    rates: tuple[Floats, Floats],
    state: tuple[Floats, Floats, Floats, np.ndarray],
) -> None:
    """One pass over the hard rows, and over the first ``n_tried`` rows, hard or not.

    A row's rate is 0 in the folds that omit it, and its hard rate also where it is not hard.
    """
    starts, indices, values = matrix
    all_rates, hard_rates = rates
    weights, duals, scores, is_hard = state
    zero, endless, hard_from = np.float32(0), np.float32(np.inf), np.float32(_HARD_FROM)
    own, steps = np.empty(N_FOLDS, np.float32), np.empty(N_FOLDS, np.float32)
    for row in order:
        is_tried = row < n_tried
        if not (is_tried or is_hard[row]):
            continue
        entries, target = (indices, values, starts[row], starts[row + 1]), y[row]
        dot_row(entries, weights, VECTOR_BYTES, own, 0, False)
        stays = is_hard[row]
        for fold in range(N_FOLDS):
            scores[row, fold] = own[fold]
            stays |= own[fold] > hard_from
        if not stays:
            continue
        # Merged copies that disagree have a target between 0 and 1, and a plain squared loss.
        low, high = zero if target == 1 else -endless, zero if target == 0 else endless
        moves = stays = False
        for fold in range(N_FOLDS):
            old = duals[row, fold]
            rate = all_rates[row, fold] if is_tried else hard_rates[row, fold]
            new = min(max(old + rate * (target - own[fold] - penalty * old), low), high)
            duals[row, fold], steps[fold] = new, new - old
            kept = rate if (target > 0) | (new != 0) | (own[fold] > hard_from) else zero
            hard_rates[row, fold] = kept
            moves |= new != old
            stays |= kept > 0
        is_hard[row] = stays
        if moves:
            add_row(entries, weights, VECTOR_BYTES, steps)
