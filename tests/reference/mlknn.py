"""Neighbour counts and ML-kNN, one row and one label at a time."""

import numpy as np


def neighbors(X, k, X_new=None):
    """Row indices by distance, then by index. Without ``X_new``, each row is left out in turn."""
    found = []
    for index, row in enumerate(X if X_new is None else X_new):
        distances = ((X - row) ** 2).sum(axis=1).round(10)
        if X_new is None:
            distances[index] = np.inf
        found.append(np.argsort(distances, kind="stable")[:k])
    return np.array(found)


def neighbor_counts(X, Y, k, X_new=None):
    return Y[neighbors(X, k, X_new)].sum(axis=1)


def posteriors(own_counts, Y, counts, k, s):
    """The score of each entry of ``counts``, given the training rows' ``own_counts``."""
    scores = np.empty(counts.shape)
    for j, y in enumerate(Y.T):
        joint = []
        for members in (y == 0, y == 1):
            prior = (s + members.sum()) / (2 * s + len(y))
            seen = np.array([(own_counts[members, j] == c).sum() for c in range(k + 1)])
            joint.append(prior * (s + seen[counts[:, j]]) / (s * (k + 1) + seen.sum()))
        scores[:, j] = joint[1] / (joint[0] + joint[1])
    return scores
