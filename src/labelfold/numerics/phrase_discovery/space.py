"""Rows as dense vectors of meaning, and linear scores in that space."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from labelfold.numerics.scaling import unit_rows
from labelfold.typing import Floats, Matrix

N_COMPONENTS = 100
ROWS_PER_COMPONENT = 4
# The ridge penalty, in units of the mean eigenvalue.
PENALTY = 2.0
# With fewer rows than this, the penalty grows.
ROWS_PER_DIMENSION = 2.0
TINY = 1e-9


def latent_loadings(terms: sparse.csr_array, weights: Floats, seed: int) -> Floats:
    """Latent semantic analysis: a matrix that maps rows of terms to their leading components."""
    weighted = unit_rows(sparse.csr_array(terms * weights))
    if not weighted.sum():
        return np.zeros((terms.shape[1], 1), np.float32)
    n_components = min(N_COMPONENTS, 1 + terms.shape[0] // ROWS_PER_COMPONENT, terms.shape[1])
    components = randomized_svd(weighted, n_components, n_iter=3, random_state=seed)[2]
    return (components * weights).T.astype(np.float32)


class Space:
    """Centred rows. A direction is a column of weights, and scores the rows by their product."""

    def __init__(self, vectors: Floats) -> None:
        self.centre = vectors.mean(axis=0)
        self.rows = (vectors - self.centre).astype(np.float32)
        self._gram = self.rows.T @ self.rows
        # Few rows leave directions unseen, and whitening would blow those up in new rows.
        scarcity = max(1.0, ROWS_PER_DIMENSION * len(self._gram) / len(self.rows))
        penalty = PENALTY * scarcity * self._gram.trace() / len(self._gram) + TINY
        self._inverse = np.linalg.inv(self._gram + np.diag(np.full(len(self._gram), penalty, "f4")))

    def whiten(self, directions: Floats) -> Floats:
        """Directions with less weight on what varies most among the rows."""
        return self._inverse @ directions

    def regress(self, targets: Matrix) -> Floats:
        """The direction of each column's ridge regression on the rows."""
        return self.whiten((targets.T @ self.rows).T)

    def standardise(self, directions: Floats) -> Floats:
        """Directions scaled so that their scores have variance 1, or 0 if they are constant."""
        variances = (directions * (self._gram @ directions)).sum(axis=0) / len(self.rows)
        return directions / (np.sqrt(np.maximum(variances, 0)) + TINY)

    def coherence(self, groups: sparse.csr_array) -> Floats:
        """The mean product of two different rows of each group, over the mean squared length."""
        squares = np.square(self.rows).sum(axis=1)
        sizes = groups.sum(axis=1)
        products = np.square(groups @ self.rows).sum(axis=1) - groups @ squares
        return products / np.maximum(sizes * (sizes - 1), 1) / (squares.mean() + TINY)
