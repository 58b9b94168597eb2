import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

from labelfold.data import load_dataset
from labelfold.data.catalog.builtin.topics import TOPICS, make_topics


def test_each_label_goes_with_its_own_words():
    data = load_dataset("topics")
    X = data.X.toarray()
    for name, y in zip(data.label_names, data.Y.T == 1, strict=True):
        top = np.argsort(X[~y].mean(axis=0) - X[y].mean(axis=0))[:5]
        assert {data.feature_names[column] for column in top} <= set(TOPICS[name].split())


def test_labels_can_be_learnt_but_not_perfectly():
    data = load_dataset("topics")
    scores = Ridge(100).fit(data.X[:1500], data.Y[:1500]).predict(data.X[1500:])
    assert 0.9 < roc_auc_score(data.Y[1500:], scores) < 0.995


def test_parameters():
    data = make_topics(n_rows=50, n_topics=4, seed=1)
    assert data.Y.shape == (50, 4)
    assert set(data.Y.sum(axis=1)) == {1, 2, 3}
    assert (make_topics(50, 4, seed=1).X != data.X).nnz == 0
    assert (make_topics(50, 4, seed=2).X != data.X).nnz > 0
    with pytest.raises(ValueError, match="n_topics"):
        make_topics(n_topics=15)
