"""The data that the benchmarks run on."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from labelfold.data import load_dataset
from labelfold.numerics.scaling import unit_rows


class Split(NamedTuple):
    X: sparse.csr_array
    Y: np.ndarray
    X_test: sparse.csr_array
    Y_test: np.ndarray
    n_hidden: int


@cache
def split(name, known_share=1.0):
    """A random 80/20 split with unit rows, and the known labels that occur in training."""
    data = load_dataset(name)
    X, (n, n_labels) = unit_rows(sparse.csr_array(data.X, dtype=float)), data.Y.shape
    train, test = np.split(np.random.default_rng(0).permutation(n), [round(0.8 * n)])
    n_known = round(known_share * n_labels)
    Y = data.Y[:, np.flatnonzero(data.Y[train, :n_known].any(axis=0))]
    return Split(X[train], Y[train], X[test], Y[test], n_labels - n_known)


def generated_text(n_rows, n_features, n_labels):
    """Rows of 30 words and 3 labels, drawn with replacement.

    Each label adds 4 words from 20 of its own. The other words follow Zipf's law.
    """
    random = np.random.default_rng(0)
    labels = random.integers(n_labels, size=(n_rows, 3))
    vocabularies = random.integers(n_features, size=(n_labels, 20))
    topical = vocabularies[labels.repeat(4, axis=1), random.integers(20, size=(n_rows, 12))]
    common = (n_features ** random.random((n_rows, 18))).astype(int) - 1
    words = np.hstack([topical, common]).ravel()
    rows = np.arange(n_rows).repeat(30)
    X = sparse.csr_array((np.ones(len(words)), (rows, words)), shape=(n_rows, n_features))
    Y = np.zeros((n_rows, n_labels), dtype=np.int8)
    np.put_along_axis(Y, labels, 1, axis=1)
    return X.sign(), Y
