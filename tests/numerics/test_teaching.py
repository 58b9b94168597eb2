import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.stats import norm

from labelfold.numerics.teaching.learner import Answers, Evidence, Learner
from labelfold.numerics.teaching.likeness import Whitening
from labelfold.numerics.teaching.posterior import fit_posterior

CUT = -1.5


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_likeness_is_the_whitened_product(form):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(200, 10)) + 1) * np.geomspace(0.6, 0.02, 10)
    whitening = Whitening([form(X)])
    expected = X @ np.linalg.inv(X.T @ X / 200 + 0.01 * np.eye(10)) @ X.T
    features, variances = whitening([form(X)]), whitening.variances(0.01)
    assert_allclose(features.likeness(variances), expected / expected.diagonal().mean(), atol=1e-3)
    amounts = rng.normal(size=200)
    scores = features.times(features.combined(amounts, variances))
    assert_allclose(scores, features.likeness(variances) @ amounts, atol=1e-2)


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
    whitening = Whitening([X])
    sample, rows = Evidence(whitening([X]), start), np.array(rows)
    answers = Answers(sample.take(rows), np.full(len(rows), values), np.full(len(rows), asked))
    correction = Learner(sample, whitening, CUT).fit(answers, ~np.isin(np.arange(len(start)), rows))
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


def test_only_questions_move_the_threshold():
    """The rows share nothing, so only the threshold can carry an answer to another row."""
    X, start = sparse.eye_array(400, format="csr"), CUT + np.linspace(1, -4, 400)
    just_below = range(80, 100)
    assert members_after(X, start, just_below, True).sum() <= 102
    assert members_after(X, start, just_below, True, asked=True).sum() > 150
    assert members_after(X, start, range(60, 80), False, asked=True).sum() < 50
