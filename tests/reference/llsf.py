"""LLSF by accelerated proximal gradient, in dense float64."""

import numpy as np
from sklearn.metrics.pairwise import cosine_similarity


def fit_llsf(X, Y, correlation, sparsity, max_iter):
    """W, and the objective after each step."""
    R = 1 - cosine_similarity(Y.T)
    lipschitz = np.sqrt(
        2 * np.linalg.norm(X.T @ X, 2) ** 2 + 2 * np.linalg.norm(correlation * R, 2) ** 2
    )
    previous_W = W = np.linalg.solve(X.T @ X + np.eye(X.shape[1]), X.T @ Y)
    previous_pace, pace, objectives = 1, 1, []
    for _ in range(max_iter):
        ahead = W + (previous_pace - 1) / pace * (W - previous_W)
        moved = ahead - (X.T @ (X @ ahead - Y) + correlation * ahead @ R) / lipschitz
        previous_W, W = W, np.sign(moved) * np.maximum(abs(moved) - sparsity / lipschitz, 0)
        previous_pace, pace = pace, (1 + np.sqrt(4 * pace**2 + 1)) / 2
        objectives.append(
            np.sum((X @ W - Y) ** 2) / 2
            + correlation * np.trace(R @ W.T @ W) / 2
            + sparsity * np.abs(W).sum()
        )
        loss = np.sum((X @ W - Y) ** 2) + correlation * np.trace(R @ W.T @ W)
        if loss + sparsity * np.count_nonzero(W) <= 0:
            break
    return W, objectives
