import numpy as np
from scipy import sparse
from sklearn.metrics import f1_score

from labelfold.numerics.guided import merit
from labelfold.numerics.guided.candidates import Candidates, single_features


def pool_of(columns):
    X = sparse.csr_array(np.array(columns, dtype=float).T)
    return Candidates.score(single_features(np.arange(len(columns)), len(columns)), X)


def test_f1_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    columns, Y = rng.random((4, 50)) < 0.3, (rng.random((50, 3)) < 0.3).astype(np.int8)
    expected = [[f1_score(y, column) for y in Y.T] for column in columns]
    np.testing.assert_allclose(merit.f1_with_labels(pool_of(columns), Y), expected, rtol=1e-6)


def test_a_twin_falls_behind_a_weaker_stranger():
    pool = pool_of([[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1]])
    terms = dict.fromkeys(merit.WEIGHTS, np.zeros(3)) | {"lead": np.array([3.0, 2, 1])}
    assert merit.choose(pool, terms, 3)[0].tolist() == [0, 2, 1]


def test_only_repeated_words_are_bursty():
    counts = np.vstack([np.tile([4.0, 1, 1], (10, 1)), np.zeros((90, 3))])
    assert np.sign(merit.burstiness(counts)).tolist() == [1, -1, -1]
    assert not merit.burstiness(counts / 7).any()
    assert not merit.burstiness(np.sign(counts)).any()
