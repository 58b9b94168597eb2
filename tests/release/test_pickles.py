"""Estimators that a release has pickled open, and give the same numbers."""

import pickle

from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from tests.release import usage


def test_pickled_estimators_predict_the_same(recorded):
    assert len(recorded["models"]) > 30
    for kind, pickled, expected in recorded["models"]:
        model = pickle.loads(pickled)
        found = usage.answers(model, recorded["inputs"][kind][0])
        assert expected
        for name in expected:
            where = f"{model!r}.{name} on {kind} rows"
            assert_allclose(found[name], expected[name], rtol=1e-5, atol=1e-7, err_msg=where)


def test_pickled_estimators_are_fitted_again_like_new_ones(recorded):
    X, Y = recorded["inputs"]["sparse"]
    for kind, pickled, _ in recorded["models"]:
        if kind == "sparse":
            model = pickle.loads(pickled)
            expected = clone(model).fit(X[:30], Y[:30]).predict_scores(X)
            assert_array_equal(model.fit(X[:30], Y[:30]).predict_scores(X), expected, repr(model))
