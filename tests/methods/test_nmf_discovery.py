import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import Ridge

from labelfold.data.catalog.builtin.topics import make_topics
from labelfold.methods import NMFDiscovery
from labelfold.metrics.latent.matching import pairwise_f1


def test_known_labels_are_ridge_on_tf_idf():
    data = make_topics(300)
    rows = TfidfTransformer().fit_transform(data.X).toarray()
    scores = NMFDiscovery(3, random_state=0).fit(data.X, data.Y).predict_scores(data.X)
    np.testing.assert_allclose(scores, Ridge().fit(rows, data.Y).predict(rows), atol=1e-8)


def test_finds_planted_topics_whatever_is_known():
    data = make_topics(800, n_topics=4)
    first, second = (
        NMFDiscovery(5, random_state=0).fit(data.X, data.Y[:, [known]]).predict_latent(data.X)
        for known in (0, 1)
    )
    np.testing.assert_array_equal(first, second)
    assert pairwise_f1(data.Y, first).max(axis=1).min() > 0.6
