"""ML-kNN and KRAM."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import normalize

from labelfold.methods import KRAM, BinaryRelevance, MLkNN
from labelfold.numerics import neighbors
from labelfold.numerics.thresholds import tune_thresholds
from tests.reference import mlknn as reference


@pytest.fixture(params=[0.08, 0.4], ids=["sparse", "dense"], scope="module")
def data(request):
    """Binary features, so that distances tie often. Some rows are equal, and some are empty."""
    random = np.random.default_rng(0)
    X = (random.random((130, 20)) < request.param).astype(float)
    X[:5], X[5:10] = 0, X[10]
    Y = (X[:, :4] + random.random((130, 4)) > 0.8).astype(int)
    return X[:100], Y[:100], X[100:]


@pytest.mark.parametrize("scale", [np.asarray, normalize])
def test_neighbours_in_blocks_with_ties_by_row_index(monkeypatch, data, scale):
    monkeypatch.setattr(neighbors, "BLOCK_PAIRS", 1)
    monkeypatch.setattr(neighbors, "MIN_BLOCK_ROWS", 7)
    X, X_new = scale(data[0]), scale(data[2])
    index = neighbors.NeighborIndex(X)
    for k in (1, 7, 17):
        np.testing.assert_array_equal(index.search_own(k), reference.neighbors(X, k))
        np.testing.assert_array_equal(index.search(X_new, k), reference.neighbors(X, k, X_new))


def test_neighbours_far_from_the_origin():
    X = np.random.default_rng(0).random((50, 3))
    found = neighbors.NeighborIndex(X + 1e8).search_own(3)
    np.testing.assert_array_equal(found, reference.neighbors(X, 3))


@pytest.mark.parametrize(("k", "smoothing"), [(1, 1), (10, 1), (7, 0.3)])
def test_mlknn_matches_the_leave_one_out_transcription(data, k, smoothing):
    (X, Y, X_new), rule = data, "per_label_f1_in_sample"
    model = MLkNN(k, smoothing=smoothing, threshold=rule).fit(sparse.csr_array(X), Y)
    own = reference.neighbor_counts(normalize(X), Y, k)
    new = reference.neighbor_counts(normalize(X), Y, k, normalize(X_new))
    expected = reference.posteriors(own, Y, new, k, smoothing)
    np.testing.assert_allclose(model.predict_scores(X_new), expected)
    left_out = reference.posteriors(own, Y, own, k, smoothing)
    np.testing.assert_allclose(model.thresholds_, tune_thresholds(rule, Y, left_out))


@pytest.mark.parametrize("positions", [[0, 1, 10, 11], [1, 1, 10, 10]])
def test_a_row_is_not_its_own_neighbour(positions):
    X, Y = np.c_[positions], np.c_[[1, 0, 1, 0]]
    # In training the neighbour always disagrees, and here it is the first row, a positive.
    np.testing.assert_allclose(MLkNN(1).fit(X, Y).predict_scores([[-1]]), [[0.25]])


@pytest.mark.parametrize("method", [MLkNN, KRAM])
def test_fewer_rows_than_neighbours(data, method):
    X, Y, X_new = data[0][20:26], data[1][20:26], data[2]
    model = method(n_neighbors=50).fit(X, Y)
    assert model.n_neighbors_ == 5
    expected = method(n_neighbors=5).fit(X, Y).predict_scores(X_new)
    np.testing.assert_array_equal(model.predict_scores(X_new), expected)


def test_changing_x_after_the_fit_changes_nothing(data):
    X, Y, X_new = sparse.csr_array(data[0]), data[1], data[2]
    model = MLkNN(normalize=False).fit(X, Y)
    before = model.predict_scores(X_new)
    X.data[:] = 7
    np.testing.assert_array_equal(model.predict_scores(X_new), before)


def test_kram_is_ridge_on_the_counts_with_and_without_each_label(data):
    X, Y, X_new = normalize(data[0]), data[1], normalize(data[2])

    def augmented(rows, counts):
        return np.hstack([rows, counts, 5 - counts])

    rows = augmented(X, reference.neighbor_counts(X, Y, 5))
    new_rows = augmented(X_new, reference.neighbor_counts(X, Y, 5, X_new))
    expected = Ridge().fit(rows, Y)
    model = KRAM(n_neighbors=5, count_weight=5 * np.sqrt(2), threshold="global_f1_in_sample")
    model.fit(sparse.csr_array(X), Y)
    np.testing.assert_allclose(model.predict_scores(X_new), expected.predict(new_rows), atol=1e-9)
    cuts = tune_thresholds("global_f1", Y, expected.predict(rows))
    np.testing.assert_allclose(model.thresholds_, cuts)


def test_kram_with_another_learner(data):
    X, Y, X_new = data
    model = KRAM(BinaryRelevance(LogisticRegression()), count_weight=10, normalize=False).fit(X, Y)
    rows = np.hstack([X, reference.neighbor_counts(X, Y, 10)])
    new_rows = np.hstack([X_new, reference.neighbor_counts(X, Y, 10, X_new)])
    expected = LogisticRegression().fit(rows, Y[:, 0]).predict_proba(new_rows)[:, 1]
    np.testing.assert_allclose(model.predict_scores(X_new)[:, 0], expected, atol=1e-6)
