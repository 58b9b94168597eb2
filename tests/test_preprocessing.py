import numpy as np
import pytest
from scipy import sparse
from sklearn.utils.estimator_checks import parametrize_with_checks

from labelfold.preprocessing import FrequentFeatures


@parametrize_with_checks([FrequentFeatures(2)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_rows_count_not_totals_and_ties_go_to_the_earlier(container):
    X = container(np.array([[9, 1, 0, 1], [0, 1, 1, 1], [0, 0, 1, 1]]))
    assert list(FrequentFeatures(2).fit(X).get_feature_names_out(list("abcd"))) == ["b", "d"]
