"""A compiled L-BFGS solver for logistic regression on sparse rows."""

import numpy as np
from scipy import sparse

from labelfold.numerics.compiled import kernel
from labelfold.typing import Floats, Integers

MEMORY = 10
# The values, column indices and row pointers of a CSR matrix, and its column means.
Rows = tuple[Floats, Integers, Integers, Floats]


def fit_logistic(
    X: sparse.csr_array, y: Integers, penalty: float, max_iter: int, tol: float
) -> tuple[Floats, Floats, int]:
    """Coefficients, intercepts and steps that minimise Σ log loss + (penalty / 2) ‖W‖².

    ``y`` holds each of 0 to k − 1. Two classes get one row of weights, and more get one each. The
    search ends when no entry of the gradient exceeds ``tol`` per row. It runs on centred features,
    which takes fewer steps and leaves the optimum as it is, since intercepts are not penalised.
    """
    values = X.data.astype(np.float64, copy=False)
    means = np.bincount(X.indices, values, minlength=X.shape[1]) / len(y)
    # Unsigned indices spare the check for negative ones.
    rows = values, X.indices.astype(np.uint32), X.indptr.astype(np.uint64), means.astype(float)
    log_counts = np.log(np.bincount(y))
    is_binary = len(log_counts) == 2
    start = np.zeros((1 if is_binary else len(log_counts), X.shape[1] + 1))
    start[:, -1] = np.diff(log_counts) if is_binary else log_counts - log_counts.mean()
    # The class that has no row of weights becomes -1.
    targets = y.astype(np.int64) - is_binary
    weights, n_iter = _minimize(rows, targets, start, float(penalty), max_iter, tol * len(y))
    coefficients = weights[:, :-1].copy()
    return coefficients, weights[:, -1] - coefficients @ means, n_iter


@kernel
def _minimize(
    rows: Rows, y: Integers, weights: Floats, penalty: float, max_iter: int, tol: float
) -> tuple[Floats, int]:
    steps, changes = np.empty((MEMORY, weights.size)), np.empty((MEMORY, weights.size))
    loss, gradient = _loss_and_gradient(rows, y, weights, penalty)
    for n_iter in range(max_iter):
        if np.abs(gradient).max() <= tol:
            return weights, n_iter
        step = _direction(gradient, steps, changes, n_iter)
        while True:
            trial = weights + step.reshape(weights.shape)
            trial_loss, trial_gradient = _loss_and_gradient(rows, y, trial, penalty)
            slope = _dot(step, gradient)
            if trial_loss < loss + 1e-4 * slope:
                break
            if not -slope > 1e-15 * loss:
                # What is left to gain is below the rounding error of the loss.
                return weights, n_iter
            step *= 0.3
        steps[n_iter % MEMORY], changes[n_iter % MEMORY] = step, trial_gradient - gradient
        weights, loss, gradient = trial, trial_loss, trial_gradient
    return weights, max_iter


@kernel
def _direction(gradient: Floats, steps: Floats, changes: Floats, n_iter: int) -> Floats:
    """The two-loop recursion, over the latest steps and the changes they made to the gradient."""
    direction = -gradient
    if not n_iter:
        return direction / np.sqrt(_dot(gradient, gradient))
    newest_first = np.arange(n_iter - 1, max(n_iter - MEMORY, 0) - 1, -1) % MEMORY
    curvatures, shares = np.empty(MEMORY), np.empty(MEMORY)
    for slot in newest_first:
        curvatures[slot] = _dot(steps[slot], changes[slot])
        shares[slot] = _dot(steps[slot], direction) / curvatures[slot]
        _add_multiple(direction, -shares[slot], changes[slot])
    newest = newest_first[0]
    direction *= curvatures[newest] / _dot(changes[newest], changes[newest])
    for slot in newest_first[::-1]:
        correction = shares[slot] - _dot(changes[slot], direction) / curvatures[slot]
        _add_multiple(direction, correction, steps[slot])
    return direction


@kernel
def _loss_and_gradient(
    rows: Rows, y: Integers, weights: Floats, penalty: float
) -> tuple[float, Floats]:
    values, columns, pointers, means = rows
    n_outputs = len(weights)
    gradient, margins = np.zeros_like(weights), np.empty(n_outputs)
    offsets = np.array([w[-1] - _dot(means, w) for w in weights])
    loss = 0.0
    for row in range(len(y)):
        for k in range(n_outputs):
            margin = offsets[k]
            for entry in range(pointers[row], pointers[row + 1]):
                margin += values[entry] * weights[k, columns[entry]]
            margins[k] = margin
        loss += _to_residuals(margins, y[row])
        for k in range(n_outputs):
            residual = margins[k]
            gradient[k, -1] += residual
            for entry in range(pointers[row], pointers[row + 1]):
                gradient[k, columns[entry]] += residual * values[entry]
    for k in range(n_outputs):
        loss += penalty / 2 * _dot(weights[k, :-1], weights[k, :-1])
        _add_multiple(gradient[k, :-1], penalty, weights[k, :-1])
        _add_multiple(gradient[k, :-1], -gradient[k, -1], means)
    return loss, gradient.ravel()


@kernel
def _to_residuals(margins: Floats, target: int) -> float:
    """Overwrite one row's margins with probability minus truth, and return its log loss."""
    if len(margins) == 1:
        sign = 1.0 if target == 0 else -1.0
        agreement = sign * margins[0]
        odds = np.exp(-abs(agreement))
        margins[0] = -sign * (odds if agreement > 0 else 1.0) / (1 + odds)
        return np.log(1 + odds) + max(-agreement, 0.0)
    highest, own, total = margins.max(), margins[target], 0.0
    for k in range(len(margins)):
        margins[k] = np.exp(margins[k] - highest)
        total += margins[k]
    margins /= total
    margins[target] -= 1
    return np.log(total) + highest - own


@kernel
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@kernel
def _add_multiple(target: Floats, factor: float, vector: Floats) -> None:
    for i in range(len(target)):
        target[i] += factor * vector[i]
