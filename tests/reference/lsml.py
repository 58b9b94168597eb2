"""LSML by accelerated proximal gradient, in dense float64."""

import numpy as np


def fit_lsml(X, Y, lambdas, start_penalty, max_iter):
    """W with the intercepts in its last row, C, and the objective after each step."""
    first, second, third, fourth = lambdas
    X = np.column_stack([X, np.ones(len(X))])
    previous_W = W = np.linalg.solve(X.T @ X + start_penalty * np.eye(X.shape[1]), X.T @ Y)
    previous_C = C = np.zeros((Y.shape[1], Y.shape[1]))
    previous_pace, pace, objectives = 1, 1, []
    for _ in range(max_iter):
        L = np.diag(C.sum(axis=1)) - C
        parts = X.T @ X, X.T @ Y, (1 + first) * Y.T @ Y, fourth * (L + L.T)
        lipschitz = np.sqrt(2 * sum(np.linalg.norm(part, 2) ** 2 for part in parts))
        momentum = (previous_pace - 1) / pace

        ahead = C + momentum * (C - previous_C)
        gradient = Y.T @ (Y @ ahead - X @ W) + first * Y.T @ (Y @ ahead - Y)
        previous_C, C = C, np.maximum(shrink(ahead - gradient / lipschitz, third / lipschitz), 0)

        ahead = W + momentum * (W - previous_W)
        gradient = X.T @ (X @ ahead - Y @ C) + fourth * ahead @ (L + L.T)
        previous_W, W = W, shrink(ahead - gradient / lipschitz, second / lipschitz)

        previous_pace, pace = pace, (1 + np.sqrt(4 * pace**2 + 1)) / 2
        objectives.append(
            np.sum((X @ W - Y @ C) ** 2) / 2
            + first * np.sum((Y @ C - Y) ** 2) / 2
            + second * np.abs(W).sum()
            + third * np.abs(C).sum()
            + fourth * np.trace(W @ (np.diag(C.sum(axis=1)) - C) @ W.T)
        )
    return W, C, np.array(objectives)


def shrink(values, amount):
    return np.sign(values) * np.maximum(abs(values) - amount, 0)
