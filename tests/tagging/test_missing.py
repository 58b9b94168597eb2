import numpy as np
from numpy.testing import assert_allclose

from labelfold.tagging.missing import find_missing_labels, out_of_fold_scores


def quiet(step):
    pass


def test_a_row_is_scored_without_its_own_labels():
    rng = np.random.default_rng(0)
    X, Y = rng.random((40, 30)), rng.integers(2, size=(40, 3), dtype=np.int8)
    flipped = Y.copy()
    flipped[7] = 1 - Y[7]
    before, after = (out_of_fold_scores(X, labels, 0, quiet) for labels in (Y, flipped))
    assert_allclose(before[7], after[7])
    assert not np.allclose(before, after)


def test_of_two_equal_rows_the_one_with_fewer_labels_comes_first():
    Y = np.tile(np.array([[1, 0, 0], [0, 1, 0]], np.int8), (30, 1))
    X = Y[:, :2].astype(float)
    Y[0], Y[2] = [0, 0, 1], [0, 0, 0]
    missing = find_missing_labels(X, Y, 0, quiet)
    assert (missing.rows.tolist(), missing.labels.tolist()) == ([2, 0], [0, 0])
