"""Algorithm 1 of the DLCL paper, line by line, in dense float64."""

from typing import NamedTuple

import numpy as np

BETAS = np.arange(1, 20) / 20


class Fit(NamedTuple):
    W: np.ndarray
    objectives: list[float]


def inverse(A):
    """With labelfold's guard against singular matrices."""
    diagonal = A.diagonal()
    return np.linalg.inv(A + np.diag(np.where(diagonal > 0, 1e-6 * diagonal, 1)))


def into_unit_range(U):
    U = np.maximum(U, 0)
    spread = np.ptp(U, axis=0)
    return (U - U.min(axis=0)) / np.where(spread > 0, spread, 1)


def cosine_similarity(Y):
    lengths = np.linalg.norm(Y, axis=0)
    unit = Y / np.where(lengths > 0, lengths, 1)
    return unit.T @ unit


def ridge_start(X, Y, XtX, k):
    YtX = Y.T @ X
    residual = XtX - YtX.T @ inverse(Y.T @ Y) @ YtX
    picks = []
    for _ in range(k):
        picks.append(residual.diagonal().argmax())
        column = residual[picks[-1]]
        residual -= np.outer(column, column / column[picks[-1]])
    U = np.hstack([Y, into_unit_range(X[:, picks])])
    XtU = X.T @ U
    W = np.linalg.solve(XtX + np.eye(len(XtX)), XtU)
    return U[:, Y.shape[1] :], inverse(U.T @ U) @ XtU.T, W


def random_start(X, Y, k, seed):
    random = np.random.RandomState(seed)
    latent = random.random_sample((len(X), k))
    W = random.random_sample((X.shape[1], Y.shape[1] + k))
    return latent, random.random_sample(W.T.shape), W


def fit_dlcl(
    X,
    Y,
    n_latent,
    *,
    reconstruction=1000,
    consistency=1000,
    correlation=1,
    sparsity=0.1,
    latent_confidence=0.5,
    init="ridge",
    max_iter=20,
    random_state=0,
    record=True,
):
    Y = Y.astype(float)
    q, size = Y.shape[1], Y.shape[1] + n_latent
    XtX = X.T @ X
    XtX_norm = np.linalg.eigvalsh(XtX)[-1]
    if init == "ridge":
        latent, V, W = ridge_start(X, Y, XtX, n_latent)
    else:
        latent, V, W = random_start(X, Y, n_latent, random_state)
    P = np.eye(size, q)
    YPt = Y @ P.T
    R = np.full((size, size), float(latent_confidence))  # (3)
    R[:q, :q] = 1
    previous_W, previous_pace, pace, objectives = W, 1, 1, []
    Y_hat = np.hstack([Y, latent])
    for _ in range(max_iter):
        C = cosine_similarity(Y_hat) * R
        L = np.diag(C.sum(axis=1)) - C
        L_norm = np.abs(np.linalg.eigvalsh(correlation * L)).max()
        lipschitz = np.sqrt(2 * XtX_norm**2 + 2 * L_norm**2)  # (8)

        ahead = W + (previous_pace - 1) / pace * (W - previous_W)
        gradient = XtX @ ahead - X.T @ Y_hat + correlation * ahead @ L  # (5)
        moved = ahead - gradient / lipschitz  # (6)
        previous_W, W = W, np.sign(moved) * np.maximum(abs(moved) - sparsity / lipschitz, 0)  # (7)

        U = (reconstruction * (X @ V.T) + consistency * YPt) @ inverse(
            reconstruction * (V @ V.T) + consistency * P @ P.T
        )  # (10)
        U = into_unit_range(U)
        V = inverse(U.T @ U) @ (U.T @ X)  # (13)

        XW = X @ W
        error, slope = Y - XW[:, :q], U[:, :q] - XW[:, :q]
        beta = min(BETAS, key=lambda beta: np.abs(error - beta * slope).sum())  # (14)
        Y_hat[:, q:] = beta * U[:, q:] + (1 - beta) * XW[:, q:]  # (15)
        previous_pace, pace = pace, (1 + np.sqrt(4 * pace**2 + 1)) / 2

        if record:
            objectives.append(
                np.linalg.norm(XW - Y_hat) ** 2 / 2
                + reconstruction * np.linalg.norm(X - U @ V) ** 2 / 2
                + consistency * np.linalg.norm(U[:, :q] - Y) ** 2 / 2
                + correlation * np.sum(W @ L * W) / 2
                + sparsity * np.abs(W).sum()
            )
    return Fit(W, objectives)
