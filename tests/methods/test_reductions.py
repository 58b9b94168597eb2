"""Each reduction to ordinary classification against scikit-learn or a plain transcription."""

from itertools import permutations

import numpy as np
import pytest
from scipy import sparse
from sklearn import multioutput
from sklearn.datasets import make_multilabel_classification
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from labelfold.methods import (
    COCOA,
    BinaryRelevance,
    CalibratedLabelRanking,
    ClassifierChain,
    EnsembleOfChains,
    LabelPowerset,
    RAkEL,
    StackedRelevance,
)
from labelfold.methods.shared import confidence

X, Y = make_multilabel_classification(150, 12, n_classes=5, random_state=0)
X, X_new, Y = X[:100] / 5, X[100:] / 5, Y[:100]
# Y behind a label that is never positive.
SHIFTED = np.pad(Y, ((0, 0), (1, 0)))


def logistic():
    return LogisticRegression(solver="newton-cholesky", tol=1e-10)


def scores_of(model, labels=Y):
    return model.fit(X, labels).predict_scores(X_new)


@pytest.mark.parametrize(
    "estimator", [logistic(), MultinomialNB(), SGDClassifier("modified_huber", random_state=0)]
)
def test_binary_relevance_equals_scikit_learn(estimator):
    expected = OneVsRestClassifier(estimator).fit(X, Y).predict_proba(X_new)
    np.testing.assert_allclose(scores_of(BinaryRelevance(estimator)), expected, atol=1e-9)


def test_margins_are_cut_at_zero():
    expected = OneVsRestClassifier(LinearSVC()).fit(X, Y).predict(X_new)
    np.testing.assert_array_equal(BinaryRelevance(LinearSVC()).fit(X, Y).predict(X_new), expected)


def test_wide_models_are_stored_sparsely_with_the_same_scores():
    wide, wide_new = (sparse.csr_array(np.pad(rows, ((0, 0), (0, 5000)))) for rows in (X, X_new))
    model = BinaryRelevance(LogisticRegression()).fit(wide, Y)
    assert sparse.issparse(model.estimators_[0].coef_)
    expected = scores_of(BinaryRelevance(LogisticRegression()))
    np.testing.assert_allclose(model.predict_scores(wide_new), expected, atol=1e-8)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("estimator", [logistic(), MultinomialNB()])
def test_chain_equals_scikit_learn(estimator, container):
    order = [3, 0, 4, 2, 1]
    expected = multioutput.ClassifierChain(estimator, order=order).fit(X, Y).predict_proba(X_new)
    chain = ClassifierChain(estimator, order=order).fit(container(X), Y)
    np.testing.assert_allclose(chain.predict_scores(container(X_new)), expected, atol=1e-8)


def test_chain_order_counts_constant_labels():
    chain = ClassifierChain(logistic(), order=[4, 1, 0, 5, 3, 2])
    expected = scores_of(ClassifierChain(logistic(), order=[3, 0, 4, 2, 1]))
    np.testing.assert_allclose(scores_of(chain, SHIFTED)[:, 1:], expected)
    assert chain.order_.tolist() == [4, 1, 5, 3, 2]


def test_ensemble_averages_its_chains():
    ensemble = EnsembleOfChains(logistic(), n_chains=3, bootstrap=False, random_state=0)
    scores = scores_of(ensemble, SHIFTED)[:, 1:]
    chains = [multioutput.ClassifierChain(logistic(), order=o - 1) for o in ensemble.orders_]
    expected = np.mean([chain.fit(X, Y).predict_proba(X_new) for chain in chains], axis=0)
    np.testing.assert_allclose(scores, expected, atol=1e-8)
    assert len(np.unique(ensemble.orders_, axis=0)) > 1


def test_each_chain_gets_its_own_rows():
    ensemble = EnsembleOfChains(DummyClassifier(), random_state=0).fit(X, Y[:, :1])
    assert len({links[0].class_prior_[1] for links in ensemble.estimators_}) > 3


def test_stacking_equals_a_leave_one_out_transcription():
    rows, labels = X[:20], Y[:20, :3]

    def level(features, targets, new):
        return OneVsRestClassifier(MultinomialNB()).fit(features, targets).predict_proba(new)

    held_out = [level(np.delete(rows, i, 0), np.delete(labels, i, 0), rows[[i]]) for i in range(20)]
    extended_new = np.hstack([X_new, level(rows, labels, X_new)])
    expected = level(np.hstack([rows, np.vstack(held_out)]), labels, extended_new)
    model = StackedRelevance(MultinomialNB(), n_folds=50, random_state=0).fit(rows, labels)
    np.testing.assert_allclose(model.predict_scores(X_new), expected)


@pytest.mark.parametrize("block_size", [150, confidence.BLOCK_SIZE])
def test_calibrated_ranking_equals_a_count_of_votes(block_size, monkeypatch):
    monkeypatch.setattr(confidence, "BLOCK_SIZE", block_size)
    # The virtual label is relevant in no row and loses to exactly the relevant labels.
    relevant = OneVsRestClassifier(logistic()).fit(X, Y).predict(X_new)
    votes, virtual_votes = relevant.copy(), (1 - relevant).sum(axis=1, keepdims=True)
    for first, second in permutations(range(5), 2):
        rows = Y[:, first] != Y[:, second]
        votes[:, first] += logistic().fit(X[rows], Y[rows, first]).predict(X_new)
    model = CalibratedLabelRanking(logistic())
    np.testing.assert_array_equal(np.floor(scores_of(model)), votes - virtual_votes)
    np.testing.assert_array_equal(model.predict(X_new), votes >= virtual_votes)


def test_calibrated_ranking_splits_the_vote_of_equal_labels():
    scores = scores_of(CalibratedLabelRanking(logistic()), Y[:, [0, 1, 0]])
    np.testing.assert_allclose(scores[:, 0], scores[:, 2])


def powerset_votes(labels):
    """The likeliest set and the marginals, with sets coded as binary numbers."""
    bits = 2 ** np.arange(labels.shape[1])
    model = MultinomialNB().fit(X, labels @ bits)
    sets = model.classes_[:, np.newaxis] & bits > 0
    return model.predict(X_new)[:, np.newaxis] & bits > 0, model.predict_proba(X_new) @ sets


def test_powerset_predicts_the_likeliest_set():
    likeliest, marginals = powerset_votes(Y)
    model = LabelPowerset(MultinomialNB())
    np.testing.assert_allclose(scores_of(model), (likeliest + marginals) / 2)
    np.testing.assert_array_equal(model.predict(X_new), likeliest)


@pytest.mark.parametrize("voting", ["hard", "soft"])
def test_rakel_averages_its_members(voting):
    model = RAkEL(MultinomialNB(), n_subsets=4, voting=voting, random_state=0)
    scores = scores_of(model, SHIFTED)
    votes = np.full((4, *scores.shape), np.nan)
    for member, subset in zip(votes, model.subsets_, strict=True):
        member[:, subset] = powerset_votes(SHIFTED[:, subset])[voting == "soft"]
    np.testing.assert_allclose(scores[:, 1:], np.nanmean(votes[..., 1:], axis=0))


@pytest.mark.parametrize(("n_subsets", "expected"), [(None, 20), (4, 4), (500, 120)])
def test_rakel_covers_every_label_with_distinct_subsets(n_subsets, expected):
    model = RAkEL(DummyClassifier(), n_subsets=n_subsets, random_state=0).fit(X, np.tile(Y, 2))
    assert len({frozenset(row) for row in model.subsets_ if len(set(row)) == 3}) == expected
    assert set(model.subsets_.ravel()) == set(range(10))


def test_cocoa_balances_three_classes_and_averages_the_present_one():
    model = COCOA(MultinomialNB(), n_partners=2, random_state=0)
    scores = scores_of(model, SHIFTED)
    for label, partners, members in zip(
        range(1, 6), model.partners_, model.estimators_, strict=True
    ):
        present = SHIFTED[:, label] == 1
        size = min(present.sum(), (~present).sum())
        assert len(set(partners) - {0, label}) == 2
        assert members[0].class_count_.tolist() == [size, size]
        for partner, member in zip(partners, members[1:], strict=True):
            counts = np.insert(np.bincount(SHIFTED[~present, partner]), 1, present.sum())
            np.testing.assert_array_equal(member.class_count_, np.minimum(counts, size))
        expected = np.mean([member.predict_proba(X_new)[:, 1] for member in members], axis=0)
        np.testing.assert_allclose(scores[:, label], expected)


def test_cocoas_published_rule_cuts_where_training_f1_is_highest():
    rule = "per_label_f1_in_sample"
    model = COCOA(KNeighborsClassifier(), n_partners=1, threshold=rule, random_state=0).fit(X, Y)
    for y, scores, predicted in zip(
        Y.T, model.predict_scores(X).T, model.predict(X).T, strict=True
    ):
        best = max(f1_score(y, scores >= cut) for cut in np.unique(scores))
        assert f1_score(y, predicted) == pytest.approx(best)


def test_cocoa_does_not_give_a_rare_label_to_every_row():
    labels = np.column_stack([Y, np.arange(len(Y)) < 2])
    predicted = COCOA(n_partners=2, random_state=0).fit(X, labels).predict(X_new)
    assert predicted[:, -1].mean() < 0.2
