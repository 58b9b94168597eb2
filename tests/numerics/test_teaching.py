import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.stats import norm
from sklearn.linear_model import Ridge

from labelfold.numerics.teaching.imitation import Imitator
from labelfold.numerics.teaching.learner import Answers, Evidence, Learner
from labelfold.numerics.teaching.likeness import Whitening
from labelfold.numerics.teaching.posterior import fit_posterior

CUT = -1.5


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_likeness_is_the_whitened_product(form):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(200, 10)) + 1) * np.geomspace(0.6, 0.02, 10)
    whitening = Whitening([form(X)], [1])
    expected = X @ np.linalg.inv(X.T @ X / 200 + 0.01 * np.eye(10)) @ X.T
    features, variances = whitening([form(X)]), whitening.variances(0.01)
    assert_allclose(features.likeness(variances), expected / expected.diagonal().mean(), atol=1e-3)
    amounts = rng.normal(size=200)
    scores = features.times(features.combined(amounts, variances))
    assert_allclose(scores, features.likeness(variances) @ amounts, atol=1e-2)


def test_each_block_counts_for_its_share():
    rng = np.random.default_rng(0)
    blocks = [rng.normal(size=(100, 5)), 30 * rng.normal(size=(100, 8))]
    together, alone = Whitening(blocks, [1, 0.25]), [Whitening([each], [1]) for each in blocks]
    first, second = (
        each([block]).likeness(each.variances(0.1))
        for each, block in zip(alone, blocks, strict=True)
    )
    assert_allclose(
        together(blocks).likeness(together.variances(0.1)), first + second / 4, atol=1e-3
    )


def test_imitation_is_ridge_regression_on_the_terms_that_members_share():
    rng = np.random.default_rng(0)
    members = np.arange(300) < 30
    shared = rng.random((300, 3)) < np.where(members, 0.7, 0.05)[:, None]
    # One member holds the fourth term, every row the fifth, and no member the last.
    X = np.column_stack([shared, np.arange(300) == 0, np.ones(300), ~members]) / 2
    weights, intercept = Imitator(sparse.csr_array(X))(members)
    assert not weights[3:].any()
    scores = X @ weights + intercept
    assert_allclose([scores[members].mean(), scores[~members].mean()], [1, 0], atol=1e-6)
    expected = Ridge(alpha=0.5).fit(X[:, :3], members).coef_
    assert_allclose(weights[:3] / weights.sum(), expected / expected.sum(), rtol=0.01)


@pytest.mark.parametrize("n_members", [0, 1, 20, 40])
def test_there_is_nothing_to_imitate_if_no_term_sets_the_members_apart(n_members):
    X = sparse.csr_array(np.column_stack([np.eye(40), np.ones(40)]))
    assert Imitator(X)(np.arange(40) < n_members) is None


def test_the_posterior_matches_the_moments_of_each_answer_in_turn():
    rng = np.random.default_rng(0)
    X, start, values = rng.normal(size=(12, 5)), rng.normal(size=12), rng.random(8) < 0.5
    prior = X @ X.T
    mean, covariance, grid = start.copy(), prior.copy(), np.linspace(-9, 9, 20001)
    for i, value in enumerate(values):
        variance, along = covariance[i, i], covariance[i] / covariance[i, i]
        points = mean[i] + np.sqrt(variance) * grid
        density = norm.pdf(grid) * norm.cdf((1 if value else -1) * points / np.sqrt(0.3))
        new_mean = np.average(points, weights=density)
        new_variance = np.average((points - new_mean) ** 2, weights=density)
        mean = mean + along * (new_mean - mean[i])
        covariance = covariance + np.outer(along, along) * (new_variance - variance)
    found = fit_posterior(prior[:8, :8].copy(), start[:8], values, 0.3)
    assert_allclose(start + found.dual @ prior[:8], mean, atol=1e-6)
    assert_allclose(prior[8:, 8:] - found.explained(prior[:8, 8:]), covariance[8:, 8:], atol=1e-6)


def members_after(X, start, rows, values, asked=False):
    """The members, as the model and the answers leave them."""
    whitening = Whitening([X], [1])
    sample, rows = Evidence(whitening([X]), start), np.array(rows)
    answers = Answers(sample.take(rows), np.full(len(rows), values), np.full(len(rows), asked))
    said = np.full(len(start), np.nan)
    said[rows] = values
    correction = Learner(sample, whitening, CUT, Imitator(sparse.csr_array(X))).fit(answers, said)
    members = sample.corrected(correction) > CUT
    members[rows] = values
    return members


@pytest.mark.parametrize("asked", [False, True])
@pytest.mark.parametrize("n_columns", [1, 3, 100])
@pytest.mark.parametrize("spread", [0, 0.02, 1])
def test_a_few_answers_never_flood_a_tag(n_columns, spread, asked):
    """All other rows lie just below the cut, and are tied or alike."""
    rng = np.random.default_rng(0)
    X = np.sign(rng.normal(size=(900, n_columns)) + 1) / np.sqrt(n_columns)
    start = np.where(np.arange(900) < 12, 1, CUT - 0.01 - spread * rng.random(900))
    for n in (1, 5):
        members = members_after(X, start, np.argsort(start)[:n], True, asked)
        assert 12 <= members.sum() <= ((12 + 2 * n) * 1.15**n if asked else 1.5 * 12 + 3 * n)


@pytest.mark.parametrize("asked", [False, True])
@pytest.mark.parametrize("size", [5, 30])
def test_denials_do_not_empty_a_tag_whose_members_are_alike(size, asked):
    rng = np.random.default_rng(0)
    X = np.column_stack([np.arange(500) < size, rng.normal(size=(500, 20)) / 20])
    start = CUT + np.where(np.arange(500) < size, 0.2, -2) + rng.random(500) / 10
    members = members_after(X, start, range(5), False, asked)
    assert members.sum() >= max((size - 5) * 2 // 3, 1)


def test_a_picked_row_brings_the_few_that_share_something_rare_with_it():
    rng = np.random.default_rng(0)
    X = np.column_stack([np.ones(600), np.arange(600) >= 596, rng.normal(size=(600, 80)) / 25]) / 2
    start = np.where(np.arange(600) < 10, 1, CUT - 1)
    members = members_after(X, start, [599], True)
    assert np.flatnonzero(members).tolist() == [*range(10), 596, 597, 598, 599]


def test_questions_raise_rows_with_a_term_that_only_unanswered_members_hold():
    rows = np.arange(600)
    term = ((rows >= 10) & (rows < 40)) | (rows >= 597)
    X = sparse.csr_array(np.column_stack([term, np.eye(600)]) / np.sqrt(2))
    whitening = Whitening([X], [1])
    sample = Evidence(whitening([X]), np.where(rows < 40, 1, CUT - 1))
    answers = Answers(sample.take(rows[:10]), np.ones(10, bool), np.ones(10, bool))
    said = np.where(rows < 10, 1, np.nan)
    without, imitated = (
        sample.corrected(Learner(sample, whitening, CUT, each).fit(answers, said))
        for each in (None, Imitator(X))
    )
    assert (imitated > without + 1)[597:].all()
    assert (imitated < without)[40:597].all()


def test_a_frequent_tag_asks_more_of_a_row_than_a_rare_one():
    """The same answers on rows at the cut, and other rows that are either sure or far below."""
    near = CUT + np.linspace(1, -1, 200)
    asked, values = range(90, 110), np.arange(20) % 4 == 0
    rare, frequent = (
        members_after(np.zeros((900, 1)), np.r_[near, np.full(700, rest)], asked, values, True)
        for rest in (-9, 9)
    )
    assert frequent[:200].sum() < 0.6 * rare[:200].sum()


def test_only_questions_move_the_threshold():
    """The rows share nothing, so only the threshold can carry an answer to another row."""
    X, start = sparse.eye_array(400, format="csr"), CUT + np.linspace(1, -4, 400)
    just_below = range(80, 100)
    assert members_after(X, start, just_below, True).sum() <= 102
    assert members_after(X, start, just_below, True, asked=True).sum() > 150
    assert members_after(X, start, range(60, 80), False, asked=True).sum() < 50
