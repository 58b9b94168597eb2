"""One model has one result, however it is wrapped."""

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.datasets import make_multilabel_classification
from sklearn.neighbors import KNeighborsRegressor

from labelfold.methods import MultiLabelClassifier
from labelfold.pipeline.store.arrays import read_arrays
from tests.pipeline import spies


class Outside(BaseEstimator):
    """Never wrong on its own rows. Each label's score depends on all others, and can be below 0."""

    def __init__(self, k=10):
        self.k = k

    def fit(self, X, Y):
        assert np.ptp(Y, axis=0).all(), "Many estimators refuse a label with one class."
        self.model_ = KNeighborsRegressor(self.k, weights="distance").fit(X, Y)
        return self

    def predict_scores(self, X):
        scores = self.model_.predict(X)
        return scores - 0.3 * scores.mean(axis=1, keepdims=True)


class Ours(MultiLabelClassifier):
    def __init__(self, k=10, threshold=0.5):
        self.k = k
        self.threshold = threshold

    def _fit(self, X, Y):
        self.model_ = Outside(self.k).fit(X, Y)

    def _predict_scores(self, X):
        return self.model_.predict_scores(X)


SUPERVISED = {"class": "tests.pipeline.test_fairness.Projection"}


class Projection(TransformerMixin, BaseEstimator):
    def fit(self, X, Y):
        self.weights_ = np.linalg.lstsq(X, Y[:, np.ptp(Y, axis=0) > 0], rcond=None)[0]
        return self

    def transform(self, X):
        return X @ self.weights_


def wrappings():
    for name in ("Outside", "Ours"):
        model = {"class": f"{__name__}.{name}"}
        yield name, {**model, "grid": {"k": [3, 10]}, "preprocess": [SUPERVISED]}
        steps = {"steps": [["first", SUPERVISED], ["last", model]]}
        piped = {"class": "sklearn.pipeline.Pipeline", "params": steps}
        yield f"{name}_piped", {**piped, "grid": {"last__k": [3, 10]}}


@pytest.mark.parametrize("rule", [None, 0.3, "global_f1", "per_label_f1"])
def test_one_model_scores_alike_however_it_is_wrapped(workbench, rule):
    X, Y = make_multilabel_classification(120, 12, n_classes=5, random_state=0)
    X = X + np.random.default_rng(0).normal(0, 0.1, X.shape)
    # Labels on test rows only, on all rows, and on one training row.
    Y = np.column_stack([Y, np.arange(120) > 110, np.ones(120), np.arange(120) == 0]).astype(int)
    table = pd.DataFrame(X).add_prefix("x").join(pd.DataFrame(Y).add_prefix("y"))
    table.assign(part=["train"] * 90 + ["test"] * 30, who=np.arange(120) // 3).to_csv("a.csv")
    methods = dict(wrappings())
    study = {
        "datasets": ["a"],
        "methods": list(methods),
        "metrics": ["average_precision", "micro_f1", "macro_f1", "hamming_loss"],
        "splits": {"kind": "predefined"},
        "tuning": {"metric": "micro_f1", "folds": 2},
        "threshold": rule,
    }
    data = {"path": "a.csv", "labels": "y*", "features": "x*", "folds": "part", "groups": "who"}
    config = {"datasets": {"a": data}, "methods": methods, "studies": {"s": study}}
    bench = workbench(config | {"store_models": True})
    metrics = pd.read_parquet(bench.run("collect", study="s") / "metrics.parquet")
    assert metrics.groupby("metric")["value"].agg(np.ptp).max() < 1e-9

    ids = {"protocol": "s.standard", "dataset": "a", "split": "predefined"}
    searches = [
        pd.read_parquet(bench.run("tune", method=name, **ids) / "search.parquet")["value"]
        for name in methods
    ]
    assert np.ptp(searches, axis=0).max() < 1e-9
    folder = bench.run("fit", method="Outside_piped", **ids)
    arrays = read_arrays(folder / "predictions.npz")
    assert (arrays["scores"].argmin(axis=1) == 5).all()
    assert (arrays["predictions"][:, [5, 6]] == [0, 1]).all()
    stored = joblib.load(folder / "model.joblib")["model"]
    np.testing.assert_array_equal(stored.predict(X[90:]), arrays["predictions"])


def test_the_folds_of_a_studys_threshold_keep_groups_together(workbench, table):
    study = {"datasets": ["a"], "methods": ["m"], "metrics": ["micro_f1"], "threshold": "global_f1"}
    data = {"path": "a.csv", "labels": "y*", "features": "x*", "groups": "patient"}
    methods = {"m": {"class": "tests.pipeline.spies.Spy"}}
    workbench({"datasets": {"a": data}, "methods": methods, "studies": {"s": study}}).run(
        "collect", study="s"
    )
    calls = spies.calls()
    assert [len(call["Y"]) for call in calls] == [40, 44, 44, 64]
    assert all(set(np.unique(call["groups"], return_counts=True)[1]) == {4} for call in calls)
