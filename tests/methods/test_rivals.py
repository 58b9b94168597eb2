"""LSML, LIFT and the label-frequency baseline."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import make_multilabel_classification
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

from labelfold.methods import LIFT, LSML, LabelFrequency
from tests.reference.lsml import fit_lsml

X, Y = make_multilabel_classification(150, 18, length=20, random_state=0)
X = normalize(X)
LAMBDAS = "consistency", "sparsity", "recovery_sparsity", "correlation"


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("lambdas", [(100, 1e-5, 1e-3, 1e-5), (1, 0.5, 2, 3)])
def test_lsml_matches_the_transcription(container, lambdas):
    params = dict(zip(LAMBDAS, lambdas, strict=True))
    model = LSML(**params, start_penalty=2, tol=0, normalize=True).fit(container(X), Y)
    W, C, objectives = fit_lsml(X, Y, lambdas, 2, 30)
    np.testing.assert_allclose(model.predict_scores(X), X @ W[:-1] + W[-1], atol=1e-7)
    np.testing.assert_allclose(model.recovery_, C, atol=1e-7)
    np.testing.assert_allclose(model.objective_history_, objectives, rtol=1e-6)


def test_lsml_stops_at_the_first_small_change():
    *_, objectives = fit_lsml(X, Y, (100, 1e-5, 1e-3, 1e-5), 1, 100)
    first = np.argmax(abs(np.diff(objectives)) <= 0.01 * objectives[:-1]) + 2
    model = LSML(max_iter=100, normalize=True).fit(X, Y)
    assert (model.n_iter_, model.converged_) == (first, True)


def test_lift_learns_from_the_distances_to_each_side_s_centres():
    model = LIFT(LogisticRegression(), normalize=True, random_state=0).fit(X, Y)
    for y, member, scores in zip(Y.T, model.estimators_, model.predict_scores(X).T, strict=True):
        centres = member[0].centres_
        assert len(centres) == 2 * -(-min(y.sum(), (1 - y).sum()) // 10)
        for rows, own in zip((X[y == 1], X[y == 0]), np.split(centres, 2), strict=True):
            nearest = cdist(rows, own).argmin(axis=1)
            means = [rows[nearest == cluster].mean(axis=0) for cluster in range(len(own))]
            np.testing.assert_allclose(own, means, atol=1e-9)
        distances = cdist(X, centres)
        expected = LogisticRegression().fit(distances, y).predict_proba(distances)[:, 1]
        np.testing.assert_allclose(scores, expected, atol=1e-5)


def test_lift_learns_what_no_linear_model_can():
    points = np.random.default_rng(0).uniform(-1, 1, (400, 2))
    labels = np.column_stack([points.prod(axis=1) > 0, np.hypot(*points.T) < 0.6])
    model = LIFT(random_state=0).fit(points[:300], labels[:300])
    assert roc_auc_score(labels[300:], model.predict_scores(points[300:])) > 0.97


@pytest.mark.parametrize("ratio", [0, 1.5, "all"])
def test_lift_refuses_a_bad_ratio(ratio):
    with pytest.raises(ValueError, match="cluster_ratio"):
        LIFT(cluster_ratio=ratio).fit(X, Y)


def test_label_frequency_is_scikit_learn_s_prior():
    tables = DummyClassifier().fit(X, Y).predict_proba(X)
    np.testing.assert_allclose(
        LabelFrequency().fit(X, Y).predict_proba(X), np.array(tables)[..., 1].T
    )
