import numpy as np
import pytest
from sklearn.datasets import make_multilabel_classification
from sklearn.linear_model import Lasso
from sklearn.preprocessing import normalize

from labelfold.methods import LLSF
from tests.reference.llsf import fit_llsf


@pytest.fixture(params=[(20, 40), (300, 10)], ids=str, scope="module")
def data(request):
    n_features, length = request.param
    X, Y = make_multilabel_classification(150, n_features, length=length, random_state=0)
    return normalize(X), Y


@pytest.mark.parametrize(("correlation", "sparsity"), [(0, 0), (0.05, 0.1), (0.01, 2)])
def test_matches_the_transcription(data, correlation, sparsity):
    model = LLSF(correlation=correlation, sparsity=sparsity, max_iter=30, tol=0, normalize=True)
    weights, objectives = fit_llsf(*data, correlation, sparsity, 30)
    np.testing.assert_allclose(model.fit(*data).coef_.T, weights, atol=1e-3)
    np.testing.assert_allclose(model.objective_history_, objectives, rtol=1e-3)
    assert (model.n_iter_, model.converged_) == (30, False)


def test_without_correlation_it_converges_to_the_lasso(data):
    X, Y = data
    model = LLSF(correlation=0, sparsity=0.5, max_iter=5000, tol=1e-5, normalize=True).fit(X, Y)
    lasso = Lasso(0.5 / len(X), fit_intercept=False, tol=1e-9, max_iter=10_000).fit(X, Y)
    assert model.converged_
    assert model.n_iter_ < 5000
    np.testing.assert_allclose(model.predict_scores(X), lasso.predict(X), atol=5e-3)


@pytest.mark.parametrize("correlation", [8, 256, 1024])
def test_a_large_correlation_stops_where_the_loss_reaches_zero(data, correlation):
    model = LLSF(correlation=correlation, normalize=True).fit(*data)
    weights, objectives = fit_llsf(*data, correlation, 0.1, 100)
    assert model.n_iter_ == len(objectives) < 100
    np.testing.assert_allclose(model.coef_.T, weights, atol=1e-3)


def test_overflow_names_the_parameter(data):
    with pytest.raises(FloatingPointError, match=r"correlation=1e\+39"):
        LLSF(correlation=1e39).fit(*data)


def test_a_huge_sparsity_is_no_divergence(data):
    assert not LLSF(sparsity=1024).fit(*data).coef_.any()
