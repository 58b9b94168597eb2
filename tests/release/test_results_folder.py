"""A results folder of a release opens, and the workflow runs on in it."""

import joblib
import numpy as np
import pandas as pd
import yaml
from numpy.testing import assert_allclose
from sklearn.datasets import make_multilabel_classification

CONFIG = {
    "run": ["kept"],
    "store_models": True,
    "datasets": {"own": {"path": "own.csv", "labels": ["y0", "y1", "y2", "y3"]}},
    "studies": {
        "kept": {
            "datasets": ["own"],
            "methods": ["br", "nmf"],
            # Tuned thresholds have moved to held-out scores since.
            "params": {"br": {"threshold": 0.4}, "nmf": {"threshold": 0.4}},
            "labels": {"known_shares": [0.75]},
            "preprocess": [
                {"class": "labelfold.preprocessing.FrequentFeatures", "params": {"n_features": 6}}
            ],
            "splits": {"kind": "stratified", "folds": 2},
            "tuning": {"metric": "average_precision", "folds": 2},
            "metrics": ["average_precision", "macro_f1", "matched_f1"],
        }
    },
}


def assert_stored_models_give_stored_scores(results, X):
    paths = sorted(results.glob("runs/*/own/*/*/model.joblib"))
    assert len(paths) == 4
    for path in paths:
        stored = joblib.load(path)
        protocol, split = path.parents[3].name, path.parent.name
        rows = X[np.load(results / "splits" / protocol / "own" / split / "split.npz")["test"]]
        for transformer in stored["preprocess"]:
            rows = transformer.transform(rows)
        expected = np.load(path.with_name("predictions.npz"))["scores"]
        assert_allclose(stored["model"].predict_scores(rows), expected, rtol=1e-5, atol=1e-7)


def test_running_on_gives_the_same_metrics(release, today, tmp_path):
    X, Y = make_multilabel_classification(80, 8, n_classes=4, length=15, random_state=0)
    table = pd.concat([pd.DataFrame(X).add_prefix("x"), pd.DataFrame(Y).add_prefix("y")], axis=1)
    table.to_csv(tmp_path / "own.csv", index=False)
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(CONFIG))
    metrics = tmp_path / "results/studies/kept/metrics.parquet"

    release.snakemake(cwd=tmp_path)
    then = pd.read_parquet(metrics)
    files = {path for path in (tmp_path / "results").glob("[!.]*/**/*") if path.is_file()}
    assert_stored_models_give_stored_scores(tmp_path / "results", X)

    today.snakemake(cwd=tmp_path)
    pd.testing.assert_frame_equal(pd.read_parquet(metrics)[then.columns], then, rtol=1e-6)
    assert not [path for path in files if not path.exists()]
    assert_stored_models_give_stored_scores(tmp_path / "results", X)
