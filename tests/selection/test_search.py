import numpy as np
import pytest
from sklearn.datasets import make_multilabel_classification
from sklearn.metrics import hamming_loss, make_scorer
from sklearn.model_selection import GridSearchCV, KFold, ParameterGrid
from sklearn.neighbors import KNeighborsClassifier

from labelfold.errors import LabelfoldError
from labelfold.methods import LLSF, MLkNN
from labelfold.metrics.registry import find_metric
from labelfold.selection.fitting import Fold
from labelfold.selection.search import cross_validate, list_candidates

X, Y = make_multilabel_classification(90, 8, random_state=0)
FOLDS = [Fold(X[a], Y[a], X[b], Y[b]) for a, b in KFold(3).split(X)]
LOSS = find_metric("hamming_loss")
GRID = {"b": [1, 2, 3], "a": ["x", "y"]}


def test_a_grid_within_the_cap_is_whole():
    assert list_candidates(GRID, 6, seed=0) == list(ParameterGrid(GRID))


def test_a_capped_grid_is_the_untuned_setting_and_a_seeded_sample():
    untuned, *sample = list_candidates(GRID, 4, seed=0)
    assert untuned == {}
    assert len({str(each) for each in sample}) == 3
    assert all(each in list(ParameterGrid(GRID)) for each in sample)
    assert list_candidates(dict(reversed(GRID.items())), 4, seed=0)[1:] == sample


class ChangesItsInput(KNeighborsClassifier):
    def fit(self, X, Y):
        given = X.copy()
        X *= -1
        return super().fit(given, Y)


class OwnScores(MLkNN):
    def _predict_scores(self, X):
        return 1 - super()._predict_scores(X)


class OwnPredictions(MLkNN):
    def predict(self, X):
        return 1 - super().predict(X)


@pytest.mark.parametrize(
    "method", [KNeighborsClassifier, MLkNN, ChangesItsInput, OwnScores, OwnPredictions]
)
def test_search_equals_scikit_learns(method):
    grid = {"n_neighbors": [1, 5, 9, 30]}
    expected = GridSearchCV(
        method(), grid, cv=KFold(3), scoring=make_scorer(hamming_loss, greater_is_better=False)
    ).fit(X, Y)
    candidates = list_candidates(grid, None, seed=0)
    values, best = cross_validate(lambda params: method(**params), candidates, FOLDS, LOSS)
    np.testing.assert_allclose(values.mean(axis=1), -expected.cv_results_["mean_test_score"])
    assert best == expected.best_index_


def test_a_diverging_candidate_loses_without_ending_the_search():
    candidates = [{"correlation": 1e39, "max_iter": 1000}, {}]
    values, best = cross_validate(lambda params: LLSF(**params), candidates, FOLDS, LOSS)
    assert np.isnan(values[0]).all()
    assert best == 1
    with pytest.raises(LabelfoldError, match="No candidate could be judged"):
        cross_validate(lambda params: LLSF(**params), candidates[:1], FOLDS, LOSS)


class Singular(MLkNN):
    def _fit(self, X, Y):
        if self.n_neighbors == 5:
            raise np.linalg.LinAlgError("Singular matrix")
        super()._fit(X, Y)


def test_a_candidate_that_raises_loses_and_leaves_the_others_as_they_are():
    candidates = [{"n_neighbors": k} for k in (1, 5, 9)]
    expected, _ = cross_validate(lambda params: MLkNN(**params), candidates, FOLDS, LOSS)
    values, _ = cross_validate(lambda params: Singular(**params), candidates, FOLDS, LOSS)
    expected[1] = np.nan
    np.testing.assert_allclose(values, expected)
    with pytest.raises(LabelfoldError, match="first failed with LinAlgError: Singular matrix"):
        cross_validate(lambda params: Singular(**params), candidates[1:2], FOLDS, LOSS)
