"""Ridge regression by dual coordinate descent: sweeps over the rows, each in a new random order.

A sweep costs about as much as a step of conjugate gradients. If the penalty is not small beside
the rows' squared lengths, it gains far more, however the columns are correlated (Shalev-Shwartz
and Zhang, 2013).
"""

import numpy as np
from scipy import sparse

from labelfold.numerics.compiled import kernel
from labelfold.numerics.large.lanes import (
    PANEL_BYTES,
    add_row,
    commonest_first,
    dot_row,
    new_weights,
)
from labelfold.numerics.scaling import squared_lengths
from labelfold.typing import Floats, Integers, Labels

# Beyond this, conjugate gradients are faster.
MAX_SWEEPS = 50
# The greatest squared length of a row, in penalties. The number of sweeps grows in step with it.
_LONGEST_ROW = 4
# Targets that are solved in step.
_WIDTH = PANEL_BYTES // 4
# The rows are shuffled once and then visited in runs, as a jump in memory costs as much as a row.
_RUN = 32
# Steps a little longer than the exact ones spare a sweep.
_RELAXATION = 1.15


def ridge_by_sweeps(
    X: sparse.csr_array, Y: Floats | Labels, penalty: float, fit_intercept: bool, tol: float
) -> Floats | None:
    """The W that minimises ‖XW + b − Y‖² + penalty ‖W‖², or None if sweeps would be slow.

    They end once the residuals met in a sweep are below the share ``tol`` of each centred target.
    The length of the residuals bounds that of the error in the scores.
    """
    if not squared_lengths(X).max() <= _LONGEST_ROW * penalty:
        return None
    rng = np.random.default_rng(0)
    order, scale = rng.permutation(len(Y)), penalty**-0.5
    columns = commonest_first(X)
    # On this scale the penalty is 1.
    X = X[order][:, columns].sorted_indices() * scale
    x_mean = X.mean(axis=0) * fit_intercept
    along = X @ x_mean
    centred_along = along - x_mean @ x_mean
    rates = _RELAXATION / (squared_lengths(X) - along - centred_along + 1)
    matrix = X.indptr, X.indices, X.data.astype(np.float32)
    rows = np.column_stack([rates, along, centred_along]).astype(np.float32)
    runs, W = np.arange(0, len(Y), _RUN), np.empty((X.shape[1], Y.shape[1]))
    weights = new_weights(X.shape[1], PANEL_BYTES, np.dtype(np.float32))
    for start in range(0, Y.shape[1], _WIDTH):
        targets = Y[order, start : start + _WIDTH]
        width = targets.shape[1]
        rest, sums = np.zeros((len(Y), _WIDTH), np.float32), np.zeros((2, _WIDTH), np.float32)
        np.subtract(targets, fit_intercept * targets.mean(axis=0), out=rest[:, :width])
        goal, weights[:] = tol**2 * np.einsum("ij,ij->j", rest, rest), 0
        for _ in range(MAX_SWEEPS):
            if (_sweep(matrix, rows, rng.permutation(runs), rest, weights, sums) <= goal).all():
                break
        else:
            return None
        weights -= np.outer(x_mean.astype(np.float32), sums[0])
        W[columns, start : start + width] = weights[:, :width]
    W *= scale
    return W


@kernel
def _sweep(
    matrix: tuple[Integers, Integers, Floats],
    rows: Floats,
    runs: Integers,
    rest: Floats,
    weights: Floats,
    sums: Floats,
) -> Floats:
    """In place: solve for each row's duals α in turn. Returns the sums of squared residuals.

    ``rest`` is Y − α, and ``weights`` is Xᵀα. X is centred only implicitly, by its mean m: the true
    weights are w = Xᵀα − m Σα, and ``sums`` holds Σα and m·w.
    """
    starts, indices, values = matrix
    steps, squares = np.empty(_WIDTH, np.float32), np.zeros(_WIDTH, np.float32)
    for first in runs:
        for row in range(first, min(first + _RUN, len(rest))):
            entries = indices, values, starts[row], starts[row + 1]
            rate, along, centred_along = rows[row, 0], rows[row, 1], rows[row, 2]
            dot_row(entries, weights, PANEL_BYTES, steps, 0, False)
            # A constant width would be unrolled, not vectorised.
            for j in range(rest.shape[1]):
                residual = rest[row, j] - steps[j] + along * sums[0, j] + sums[1, j]
                squares[j] += residual * residual
                steps[j] = step = rate * residual
                rest[row, j] -= step
                sums[0, j] += step
                sums[1, j] += centred_along * step
            add_row(entries, weights, PANEL_BYTES, steps)
    return squares
