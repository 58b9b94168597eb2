import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import spearmanr

from labelfold.data import load_dataset
from labelfold.data.catalog.builtin.topics import TOPICS, make_topics
from labelfold.methods import DLCL, GuidedDiscovery, NMFDiscovery
from labelfold.metrics import average_precision, matched_f1
from labelfold.metrics.latent.matching import pairwise_f1

TRAIN, TEST = slice(1600), slice(1600, None)


@pytest.fixture(scope="module")
def topics():
    return make_topics()


def recovery(model, X, Y, n_known):
    model.fit(X[TRAIN], Y[TRAIN, :n_known])
    found, hidden = model.predict_latent(X), Y[:, n_known:]
    return matched_f1(hidden[TEST], found[TEST], hidden[TRAIN], found[TRAIN])


def test_recovers_and_describes_the_hidden_topics(topics):
    model = GuidedDiscovery(4)
    assert recovery(model, topics.X, topics.Y, 10) > 0.7
    described = [{word for word, _ in top} for top in model.top_features(4, topics.feature_names)]
    for name in topics.label_names[10:]:
        assert sum(words <= set(TOPICS[name].split()) for words in described) == 1


@pytest.mark.parametrize("n_hidden", [1, 4, 7])
def test_auto_comes_within_two(topics, n_hidden):
    model = GuidedDiscovery(random_state=0).fit(topics.X, topics.Y[:, :-n_hidden])
    assert max(n_hidden - 2, 1) <= model.n_latent_ <= n_hidden + 2


def test_nothing_hidden_nothing_proposed(topics):
    model = GuidedDiscovery(random_state=0).fit(topics.X, topics.Y)
    assert model.predict_latent(topics.X).shape == (2000, 0)
    assert model.top_features() == []


def test_confidence_tracks_quality(topics):
    model = GuidedDiscovery(20).fit(topics.X[TRAIN], topics.Y[TRAIN, :10])
    quality = pairwise_f1(topics.Y[TEST, 10:], model.predict_latent(topics.X[TEST])).max(axis=0)
    confidence = model.latent_confidence_
    assert (np.diff(confidence) <= 0).all()
    assert 0 < confidence[-1] < confidence[0] < 1
    assert spearmanr(confidence, quality).statistic > 0.5


def test_does_not_need_rows_without_labels(topics):
    rows = topics.Y[:, :10].any(axis=1)
    model = GuidedDiscovery(4).fit(topics.X[rows], topics.Y[rows, :10])
    assert pairwise_f1(topics.Y[:, 10:], model.predict_latent(topics.X)).max(axis=1).min() > 0.6


def test_known_labels_are_ranked_as_well_as_by_dlcl(topics):
    X, Y = topics.X, topics.Y[:, :10]
    ours, theirs = (
        average_precision(Y[TEST], model.fit(X[TRAIN], Y[TRAIN]).predict_scores(X[TEST]))
        for model in (GuidedDiscovery(4), DLCL(4, random_state=0))
    )
    assert ours > theirs - 0.01


def test_the_two_most_confident_digits_look_like_hidden_ones():
    data = load_dataset("digits")
    model = GuidedDiscovery(3)
    baseline = recovery(NMFDiscovery(3, random_state=0), data.X, data.Y, 7)
    assert recovery(model, data.X, data.Y, 7) > baseline
    ink = np.linalg.lstsq(data.Y.astype(float), data.X)[0]
    pictures = model.latent_coef_ * np.ptp(data.X[TRAIN], axis=0)
    # The third is a second style of 7, not the 8: see docs/evidence/discovery.md.
    likeness = np.corrcoef(pictures[:2], ink[7:])[:2, 2:]
    assert likeness.max(axis=1).min() > 0.7
    assert len(set(likeness.argmax(axis=1))) == 2


def test_signed_features_and_labels_that_leave_no_deficit():
    rng = np.random.default_rng(0)
    Y = (rng.random((2000, 8)) < 0.15).astype(int)
    X = Y @ rng.normal(size=(8, 40)) + rng.normal(size=(2000, 40))
    assert recovery(GuidedDiscovery(2), X, Y, 6) > 0.7


def test_storage_does_not_matter(topics):
    X, Y = topics.X[:400], topics.Y[:400, :10]
    dense, stored = (GuidedDiscovery(4).fit(rows, Y) for rows in (X.toarray(), X))
    np.testing.assert_allclose(dense.latent_coef_, stored.latent_coef_, atol=1e-9)


@pytest.mark.parametrize("method", [GuidedDiscovery, NMFDiscovery])
@pytest.mark.parametrize("n_latent", [0, 1, 9])
@pytest.mark.parametrize(
    "X", [np.zeros((6, 3)), np.ones((6, 3)), -np.eye(6, 3), np.eye(6, 3).repeat(3, axis=0)[:6]]
)
@pytest.mark.parametrize("Y", [np.eye(6, 2), np.zeros((6, 2))])
def test_returns_as_many_as_asked_even_from_nothing(method, n_latent, X, Y):
    scores = method(n_latent, random_state=0).fit(X, Y).predict_latent_scores(X)
    assert scores.shape == (6, n_latent)
    assert np.isfinite(scores).all()
    # Rows 4 and 5 are equal in each X, so nothing may tell them apart.
    np.testing.assert_allclose(scores[4], scores[5], atol=1e-6)


def test_large_sparse_input_stays_sparse():
    rng = np.random.default_rng(0)
    X = sparse.random_array((12_000, 12_000), density=4e-4, rng=rng, format="csr")
    Y = rng.random((12_000, 3)) < 0.2
    tracemalloc.start()
    GuidedDiscovery(2).fit(X, Y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # One square matrix would take 1,152 MB.
    assert peak < 200e6


@pytest.mark.parametrize(
    ("name", "value"), [("n_latent", -1), ("n_latent", "many"), ("penalty", 0)]
)
def test_bad_parameters_are_named(name, value):
    with pytest.raises(ValueError, match=name):
        GuidedDiscovery(**{name: value}).fit(np.eye(3), np.eye(3))
