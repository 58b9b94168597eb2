from types import SimpleNamespace

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import Ridge
from sklearn.metrics import cohen_kappa_score

from labelfold.numerics.phrase_discovery.candidates import set_kappa
from labelfold.numerics.phrase_discovery.credit import Lesson, credit_for, learn_weights
from labelfold.numerics.phrase_discovery.ranker import Prior, Ranker
from labelfold.numerics.phrase_discovery.space import PENALTY, Space


def test_the_weights_minimise_the_stated_loss():
    rng = np.random.default_rng(0)
    designs = rng.normal(size=(3, 200, 4))
    lessons = [Lesson(design, np.exp(design[:, 0]) * rng.random(200)) for design in designs]
    prior, total = rng.normal(size=4), sum(credit.sum() for _, credit in lessons)

    def loss(weights):
        fit = sum(credit @ log_softmax(design @ weights) for design, credit in lessons)
        return -fit / total + 0.3 * np.square(weights - prior).sum() / 2

    found = learn_weights(lessons, prior, 0.3, n_steps=12)
    np.testing.assert_allclose(found, minimize(loss, prior).x, atol=1e-4)


def test_without_lessons_the_prior_stands():
    np.testing.assert_array_equal(learn_weights([], np.array([1.0, 2]), 1.0, 3), [1, 2])


def test_credit_goes_to_the_best_match_and_more_for_a_good_one():
    credit = credit_for(np.array([[0.9, 0], [0.5, 0], [0, 0.3], [0, 0]]))
    runner_up = (0.5 / 0.9) ** 5
    first = 0.9**1.5 / np.sqrt(1 + runner_up)
    np.testing.assert_allclose(credit, [first, first * runner_up, 0.3**1.5, 0])


def test_directions_are_those_of_ridge_regression():
    rng = np.random.default_rng(0)
    rows, targets = rng.normal(3, 1, size=(50, 6)), rng.random((50, 2))
    space = Space(rows)
    ridge = Ridge(PENALTY * 50 * rows.var(axis=0).mean()).fit(rows, targets)
    np.testing.assert_allclose(space.regress(targets), ridge.coef_.T, atol=1e-5)
    np.testing.assert_allclose((space.rows @ space.standardise(ridge.coef_.T)).std(axis=0), 1, 1e-4)


def test_agreement_is_cohen_s_kappa():
    rng = np.random.default_rng(0)
    groups = rng.random((40, 200)) < rng.uniform(0.05, 0.7, (40, 1))
    columns = (groups[:3] ^ (rng.random((3, 200)) < 0.2)).T
    expected = [[cohen_kappa_score(group, column) for column in columns.T] for group in groups]
    found = set_kappa(sparse.csr_array(groups, dtype=np.float32), columns.astype(np.float32))
    np.testing.assert_allclose(found, np.maximum(expected, 0), atol=1e-5)


def test_verdicts_favour_what_sets_the_accepted_apart():
    size = np.array([2.0, -2.0, 1.0, -1.0])
    no_labels = SimpleNamespace(Y=np.zeros((5, 0)), describe=lambda labels, rows: {})
    ranker, prior = Ranker({"size": size}, no_labels, 2), Prior({"size": (1.0, 0.0)}, {})
    assert np.ptp(ranker.merits(prior, np.arange(0))) == 0
    merits = ranker.merits(prior, np.arange(0), accepted=np.array([0]), rejected=np.array([1]))
    assert merits[2] > merits[3]
