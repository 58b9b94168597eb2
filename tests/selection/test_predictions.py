from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB

from labelfold.errors import LabelfoldError
from labelfold.methods import BinaryRelevance
from labelfold.selection.predictions import as_accepted, predict

X = np.zeros((2, 3))
VALUES = np.array([[0.2, 0.7], [-0.1, 0.4]])


@pytest.mark.parametrize(
    ("method", "values", "expected"),
    [
        ("predict_proba", VALUES, [[0, 1], [0, 0]]),
        ("decision_function", VALUES, [[1, 1], [0, 1]]),
        ("predict", sparse.csr_array(np.eye(2, dtype=int)), [[1, 0], [0, 1]]),
    ],
)
def test_any_one_prediction_method_is_enough(method, values, expected):
    output = predict(SimpleNamespace(**{method: lambda _: values}), X, np.eye(2))
    np.testing.assert_array_equal(output.scores, sparse.csr_array(values).toarray())
    np.testing.assert_array_equal(output.predictions, expected)


def test_probabilities_per_label_with_constant_labels():
    features = np.array([[0.0], [1.0]] * 5)
    Y = np.array([[0, 0, 1], [0, 1, 1]] * 5)
    forest = RandomForestClassifier(5, bootstrap=False, random_state=0).fit(features, Y)
    np.testing.assert_array_equal(predict(forest, features, Y).scores, Y)


def test_bad_output_is_refused():
    with pytest.raises(LabelfoldError, match=r"shape \(2, 2\) for 2 rows and 3 labels"):
        predict(SimpleNamespace(predict=lambda _: VALUES), X, np.eye(3))
    with pytest.raises(FloatingPointError, match="NaN"):
        predict(SimpleNamespace(predict_proba=lambda _: VALUES * np.nan), X, np.eye(2))


def test_sparse_rows_stay_sparse_where_declared():
    rows = sparse.csr_array(X)
    assert sparse.issparse(as_accepted(RandomForestClassifier(), rows))
    assert sparse.issparse(as_accepted(BinaryRelevance(RandomForestClassifier()), rows))
    assert isinstance(as_accepted(BinaryRelevance(GaussianNB()), rows), np.ndarray)
    assert isinstance(as_accepted(GaussianNB(), rows), np.ndarray)
    assert isinstance(as_accepted(object(), rows), np.ndarray)
