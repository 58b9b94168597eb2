import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from labelfold.methods.logistic import CompiledLogistic


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("C", [0.1, 10])
def test_equals_scikit_learn(container, n_classes, C):
    X, y = make_classification(120, 10, n_informative=5, n_classes=n_classes, random_state=0)
    X, y = np.maximum(X, 0), np.array(list("dbca"))[y]
    expected = LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12).fit(X, y)
    exact = CompiledLogistic(C=C, tol=0).fit(container(X), y)
    np.testing.assert_allclose(exact.coef_, expected.coef_, atol=1e-5)
    np.testing.assert_allclose(exact.predict_proba(X), expected.predict_proba(X), atol=1e-5)
    default = CompiledLogistic(C=C).fit(container(X), y)
    np.testing.assert_allclose(default.predict_proba(X), expected.predict_proba(X), atol=5e-3)


def test_warns_if_it_runs_out_of_steps():
    with pytest.warns(ConvergenceWarning, match="raise max_iter"):
        CompiledLogistic(max_iter=1).fit(*make_classification(random_state=0))


@parametrize_with_checks([CompiledLogistic()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
