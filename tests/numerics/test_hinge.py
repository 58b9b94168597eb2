"""The view under a squared hinge, against its loss minimised by SciPy."""

import numpy as np
import pytest
from scipy import optimize, sparse
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from labelfold.numerics.kernel_stack import hinge

N, PENALTY = 400, 2.0
RNG = np.random.default_rng(0)
X = normalize(RNG.random((N, 150)) * (RNG.random((N, 150)) < 0.08))
SCORES = X @ RNG.normal(size=(150, 6))
Y = (np.quantile(SCORES, [0.5, 0.7, 0.8, 0.9, 0.95, 0.97], axis=0).diagonal() < SCORES) * 1.0
# Groups of four rows, of which the first ten have parts of two.
GROUPS, PARTS = np.arange(0, N + 1, 4), np.arange(0, 41, 2)


def fit(Y, dtype="f4"):
    rows, targets = (sparse.csr_array(each, dtype=dtype) for each in (X, Y))
    return hinge.FoldedHinge(PENALTY, rows, targets, (GROUPS, PARTS), np.random.default_rng(1))


def minimiser_scores(train, y):
    features = np.column_stack([X, np.full(N, 0.5)])

    def loss(w):
        errors = features[train] @ w - y
        errors[((y == 1) & (errors > 0)) | ((y == 0) & (errors < 0))] = 0
        return errors @ errors + PENALTY * w @ w, 2 * (errors @ features[train] + PENALTY * w)

    return features @ optimize.minimize(loss, np.zeros(151), jac=True, method="L-BFGS-B").x


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(("passes", "error"), [(hinge._PASSES, 0.015), ((0, 1) * 100, 1e-4)])
def test_each_fold_minimises_the_loss_and_new_rows_get_the_mean(passes, error, dtype, monkeypatch):
    monkeypatch.setattr(hinge, "_PASSES", passes)
    monkeypatch.setattr(hinge, "_SMALLEST_WEIGHT", 0)
    # Some merged copies disagree.
    targets = np.where(np.arange(N)[:, None] % 10, Y, Y / 2)
    rows, folds = hinge._draw_folds(GROUPS, PARTS, np.random.default_rng(1))
    expected = np.empty((8, *Y.shape))
    for fold, label in np.ndindex(8, Y.shape[1]):
        train = np.setdiff1d(np.arange(N), rows[folds == fold])
        expected[fold, :, label] = minimiser_scores(train, targets[train, label])
    fitted = fit(targets, dtype)
    left_out = np.vstack([fitted.left_out(GROUPS), fitted.left_out(PARTS)])
    new = fitted.view.scores((sparse.csr_array(X, dtype=dtype),), [])
    assert left_out.dtype == new.dtype == dtype
    assert np.abs(left_out - expected[folds, rows]).mean() < error
    assert np.abs(new - expected.mean(axis=0)).mean() < error


@pytest.mark.parametrize(("bounds", "at"), [(GROUPS, 3), (GROUPS, 50), (PARTS, 7)])
def test_left_out_scores_owe_nothing_to_the_labels_left_out(bounds, at):
    own, flipped = slice(*bounds[at : at + 2]), Y.copy()
    flipped[own] = 1 - Y[own]
    before, after = (fit(each).left_out(bounds) for each in (Y, flipped))
    np.testing.assert_array_equal(before[own], after[own])
    assert np.abs(before - after).max() > 0.01


def test_threads_do_not_change_the_result(monkeypatch):
    fits = []
    for n_threads in (1, 3):
        monkeypatch.setattr(hinge, "_n_threads", lambda n=n_threads: n)
        fits.append(fit(Y))
    np.testing.assert_array_equal(*(each.left_out(GROUPS) for each in fits))
    np.testing.assert_array_equal(*(each.view.weights.toarray() for each in fits))


def test_threads_keep_to_the_limit_on_blas():
    with threadpool_limits(1):
        assert hinge._n_threads() == 1
