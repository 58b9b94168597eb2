"""What holds for every method that takes a base learner."""

import tracemalloc

import numpy as np
import pytest
from imblearn.combine import SMOTEENN, SMOTETomek
from imblearn.ensemble import BalancedBaggingClassifier
from imblearn.over_sampling import ADASYN, SMOTE, BorderlineSMOTE
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import NearMiss, RandomUnderSampler
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_multilabel_classification
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeClassifier

from labelfold import methods

X, Y = make_multilabel_classification(90, 12, n_classes=4, length=200, random_state=0)
NAMES = [
    "BinaryRelevance",
    "ClassifierChain",
    "EnsembleOfChains",
    "StackedRelevance",
    "CalibratedLabelRanking",
    "LabelPowerset",
    "RAkEL",
    "COCOA",
]


class OnlyPredicts(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.model_ = RidgeClassifier().fit(X, y)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X):
        return self.model_.predict(X)


@pytest.fixture(params=NAMES)
def method(request):
    return getattr(methods, request.param)


@pytest.mark.parametrize(
    "estimator", [RidgeClassifier(), OnlyPredicts(), SVC(decision_function_shape="ovo")]
)
def test_learners_without_probabilities(method, estimator):
    scores = method(estimator, random_state=0).fit(X, Y).predict_scores(X)
    assert roc_auc_score(Y, scores) > 0.7


def test_seed_reaches_nested_estimators_for_any_n_jobs(method):
    nested = make_pipeline(MaxAbsScaler(), ExtraTreeClassifier(max_depth=3))
    first, parallel, other = (
        method(nested, random_state=seed, n_jobs=n_jobs).fit(X, Y).predict_scores(X)
        for seed, n_jobs in [(0, None), (0, 2), (1, None)]
    )
    np.testing.assert_array_equal(first, parallel)
    assert not np.array_equal(first, other)
    assert nested[-1].random_state is None


def test_a_learners_own_seed_is_kept_without_a_random_state():
    tree = ExtraTreeClassifier(max_depth=3, random_state=7)
    scores = methods.BinaryRelevance(tree).fit(X, Y).predict_scores(X)
    np.testing.assert_array_equal(scores[:, 2], tree.fit(X, Y[:, 2]).predict_proba(X)[:, 1])


@pytest.mark.parametrize("estimator", [None, KNeighborsClassifier(5)])
def test_problems_with_one_class_or_few_rows(method, estimator):
    # Two equal labels, one nested in them, and one with a single positive.
    labels = np.array([[1, 1, 1, 0], [1, 1, 0, 0], [0, 0, 0, 1], [0, 0, 0, 0]])
    scores = method(estimator, random_state=0).fit(X[:4], labels).predict_scores(X)
    assert np.isfinite(scores).all()
    if estimator is None:
        assert scores[:4][labels == 1].mean() > scores[:4][labels == 0].mean()


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(SMOTE(), RidgeClassifier()),
        make_pipeline(RandomUnderSampler(), RidgeClassifier()),
        *(
            make_pipeline(sampler(), RidgeClassifier())
            for sampler in (ADASYN, BorderlineSMOTE, NearMiss, SMOTEENN, SMOTETomek)
        ),
        BalancedBaggingClassifier(RidgeClassifier(), 2, bootstrap=False),
        BalancedBaggingClassifier(RidgeClassifier(), 2, bootstrap=False, sampler=SMOTE()),
    ],
)
@pytest.mark.filterwarnings("ignore:A label was fitted without")
def test_samplers_work_with_few_positives(estimator):
    labels = np.repeat(np.eye(4, 3, dtype=int), [1, 2, 5, len(X) - 8], axis=0)
    features = np.column_stack([X / 100, 10 * labels])
    model = methods.BinaryRelevance(estimator, random_state=0).fit(features, labels)
    np.testing.assert_array_equal(model.predict(features), labels)


def test_smote_keeps_as_many_neighbors_as_there_are():
    labels = (np.arange(len(X))[:, np.newaxis] < [3, 20]).astype(int)
    model = methods.BinaryRelevance(make_pipeline(SMOTE(), RidgeClassifier())).fit(X, labels)
    assert [member[0].k_neighbors for member in model.estimators_] == [2, 5]


@pytest.mark.parametrize("sampler", [ADASYN(), SMOTETomek()])
@pytest.mark.filterwarnings("error")
def test_a_rare_label_is_still_over_sampled(sampler):
    labels = (np.arange(len(X))[:, np.newaxis] < 3).astype(int)
    model = methods.BinaryRelevance(make_pipeline(sampler, GaussianNB()), random_state=0)
    assert model.fit(X, labels).estimators_[0][-1].class_count_.min() > 70


def test_a_sampler_that_gives_up_is_reported():
    labels = (np.arange(len(X))[:, np.newaxis] < 10).astype(int)
    model = methods.BinaryRelevance(make_pipeline(ADASYN(), GaussianNB()))
    with pytest.warns(UserWarning, match="without resampling"):
        model.fit(X + 1000 * labels, labels)
    assert model.estimators_[0][-1].class_count_.tolist() == [80, 10]


@pytest.mark.parametrize("labels", [Y, np.column_stack([Y[:, 0], 1 - Y[:, 0]])])
def test_cocoa_weights_class_1_as_present(labels):
    plain, weighted = (
        methods.COCOA(LogisticRegression(C=1e-4, class_weight=weights), random_state=0)
        .fit(X, labels)
        .predict_scores(X)
        for weights in (None, {0: 1, 1: 5})
    )
    assert (weighted.mean(axis=0) > plain.mean(axis=0) + 0.15).all()


def test_huge_sparse_input_stays_sparse(method):
    n = 100_000
    labels = np.random.default_rng(0).integers(2, size=(n, 2))
    columns = np.where(np.arange(n) % 100, labels @ [1, 2], np.arange(n))
    features = sparse.csr_array((np.ones(n), (np.arange(n), columns)), shape=(n, n))
    model = method(LogisticRegression(tol=0.02), random_state=0)
    if "n_chains" in model.get_params():
        model.set_params(n_chains=2)
    tracemalloc.start()
    try:
        predictions = model.fit(features, labels).predict(features)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 400e6
    assert (predictions == labels).mean() > 0.98


def test_default_learner_is_indifferent_to_units():
    rescaled = X * np.logspace(-4, 4, X.shape[1]) + 2000
    expected = methods.BinaryRelevance().fit(X, Y).predict_scores(X)
    scores = methods.BinaryRelevance().fit(rescaled, Y).predict_scores(rescaled)
    np.testing.assert_allclose(scores, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("BinaryRelevance", {"estimator": "svm"}, "estimator must be an instance"),
        ("BinaryRelevance", {"estimator": SVC}, "estimator must be an instance"),
        ("BinaryRelevance", {"estimator": SVC(C=-1)}, "'C' parameter"),
        (
            "BinaryRelevance",
            {"estimator": make_pipeline(SMOTE(sampling_strategy="most"), SVC())},
            "sampling_strategy",
        ),
        ("BinaryRelevance", {"n_jobs": 0}, "n_jobs"),
        ("ClassifierChain", {"order": [0, 1, 1, 2]}, "each of 0 to 3 once"),
        ("ClassifierChain", {"order": "reverse"}, "order must be"),
        ("EnsembleOfChains", {"n_chains": 0}, "n_chains"),
        ("StackedRelevance", {"n_folds": 1}, "n_folds"),
        ("RAkEL", {"n_subsets": 1}, "Raise n_subsets"),
        ("RAkEL", {"voting": "mean"}, "voting"),
        ("COCOA", {"n_partners": -1}, "n_partners"),
    ],
)
def test_bad_parameters_are_named(name, params, message):
    with pytest.raises(ValueError, match=message):
        getattr(methods, name)(**params).fit(X, Y)
