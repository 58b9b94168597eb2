"""KernelStack's closed-form leave-out scores, against real refits by scikit-learn."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel

from labelfold.numerics.kernel_stack import ridge
from labelfold.numerics.kernel_stack.duplicates import Distinct
from labelfold.numerics.kernel_stack.kernels import Anchors, Kernel, compare
from labelfold.numerics.kernel_stack.telling_words import FLOOR, WordCounts

N = 40
SINGLE_ROWS, GROUPS = np.arange(N + 1), np.array([0, 1, 4, 5, 6, 8, 20, 21, 33, N])
RNG = np.random.default_rng(0)
X = RNG.random((N, 12)) * (RNG.random((N, 12)) < 0.4)
Y = (X[:, :3] + 0.3 * RNG.random((N, 3)) > 0.25).astype(float)

each_grouping = pytest.mark.parametrize("bounds", [SINGLE_ROWS, GROUPS], ids=["rows", "groups"])
each_storage = pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
each_precision = pytest.mark.parametrize(("dtype", "atol"), [("f8", 1e-8), ("f4", 2e-3)])


def refits(predict, bounds):
    """``predict(train, test)`` for each group in turn."""
    tests = [np.arange(start, stop) for start, stop in pairwise(bounds)]
    return np.vstack([predict(np.setdiff1d(np.arange(N), test), test) for test in tests])


def ridge_on(features, penalty):
    # A constant of √penalty under that penalty is an intercept under a penalty of 1.
    features = np.column_stack([features, np.full(N, penalty**0.5)])
    model = Ridge(penalty, fit_intercept=False)
    return lambda train, test: model.fit(features[train], Y[train]).predict(features[test])


def check(fitted, rows, anchors, predict, bounds, atol):
    np.testing.assert_allclose(fitted.left_out(bounds), refits(predict, bounds), atol=atol)
    scores = fitted.view.scores(rows, compare(anchors, rows) if anchors else [])
    np.testing.assert_allclose(scores, predict(np.arange(N), np.arange(N)), atol=atol)


@each_grouping
@each_storage
@each_precision
def test_exact_sum_of_kernels(bounds, stored, dtype, atol):
    words, vectors = X[:, :8], X[:, 8:]
    rows = stored(words.astype(dtype)), vectors.astype(dtype)
    anchors = tuple(map(Anchors.of, rows))
    targets = sparse.csr_array(Y, dtype=dtype)
    fitted = ridge.DualRidge(
        Kernel((0, 2), 0.3), compare(anchors, rows), targets, GROUPS, SINGLE_ROWS
    )
    spread = cdist(vectors, vectors, "sqeuclidean").mean()
    K = words @ words.T + rbf_kernel(vectors, gamma=2 / spread) + 1

    def predict(train, test):
        model = KernelRidge(0.3, kernel="precomputed").fit(K[np.ix_(train, train)], Y[train])
        return model.predict(K[np.ix_(test, train)])

    check(fitted, rows, anchors, predict, bounds, atol)


@each_grouping
@each_storage
@each_precision
def test_landmarks(bounds, stored, dtype, atol):
    rows, chosen = (stored(X.astype(dtype)),), X[::4]
    landmarks = (rows[0][::4],)
    anchors = (Anchors.of(landmarks[0]),)
    targets = sparse.csr_array(Y, dtype=dtype)
    fitted = ridge.LandmarkRidge(Kernel((1.5,), 0.3), anchors, landmarks, rows, targets)
    gamma = 1.5 / cdist(chosen, chosen, "sqeuclidean").mean()
    nystroem = Nystroem(gamma=gamma, n_components=len(chosen), random_state=0).fit(chosen)
    features = nystroem.transform(X) - nystroem.transform(chosen).mean(axis=0)
    check(fitted, rows, anchors, ridge_on(features, 0.3), bounds, atol)


@each_grouping
@each_storage
@each_precision
def test_columns(bounds, stored, dtype, atol):
    rows, columns = (stored(X.astype(dtype)),), np.array([0, 2, 3, 7, 11])
    fitted = ridge.ColumnRidge(2, columns, rows[0], sparse.csr_array(Y, dtype=dtype))
    check(fitted, rows, (), ridge_on(X[:, columns], 2), bounds, atol)


def test_a_large_group_is_solved_again(monkeypatch):
    monkeypatch.setattr(ridge, "MAX_GROUP_ROWS", 5)
    fitted = ridge.ColumnRidge(2, np.arange(12), X, sparse.csr_array(Y))
    scores = np.vstack([fitted.left_out(np.array(pair)) for pair in pairwise(GROUPS)])
    np.testing.assert_allclose(scores, refits(ridge_on(X, 2), GROUPS), atol=1e-8)


@each_grouping
def test_telling_words(bounds):
    def predict(train, test):
        present = X != 0
        precision = present[train].T @ Y[train] / (present[train].sum(axis=0)[:, None] + 3)
        return np.array([precision[row].max(axis=0, initial=FLOOR) for row in present[test]])

    counts = WordCounts(sparse.csr_array(X), sparse.csr_array(Y))
    halves = counts.left_out(bounds[:4]), counts.left_out(bounds[3:])
    np.testing.assert_allclose(np.vstack(halves), refits(predict, bounds))
    every = np.arange(N)
    np.testing.assert_allclose(counts.view.scores(sparse.csr_array(X)), predict(every, every))


def test_a_row_in_several_groups_does_not_chain_them():
    keys, groups = np.array([7, 5, 9, 7, 3, 5, 1]), np.array([0, 0, 1, 1, 0, 0, 1])
    found = Distinct.find(keys, groups)
    np.testing.assert_array_equal(keys[found.first][found.of_row], keys)
    runs = [set(keys[found.first[start:stop]]) for start, stop in pairwise(found.bounds)]
    assert runs == [{5, 3}, {9, 1}, {7}]
