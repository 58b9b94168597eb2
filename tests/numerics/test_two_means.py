import numpy as np
from sklearn.cluster import KMeans

from labelfold.numerics.two_means import two_means_cuts


def test_cut_is_halfway_between_the_centres_of_k_means():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(500, 3)) + 6 * (rng.random((500, 3)) < [0.1, 0.3, 0.8])
    expected = [
        KMeans(2, tol=0, n_init=3, random_state=0).fit(column[:, None]).cluster_centers_.mean()
        for column in scores.T
    ]
    np.testing.assert_allclose(two_means_cuts(scores), expected, atol=0.02)


def test_constant_column_has_no_member():
    scores = np.full((7, 3), [0.1, 0, -0.3])
    assert not (scores > two_means_cuts(scores)).any()
