import joblib
import numpy as np
import pandas as pd


def test_a_stored_model_gives_the_stored_scores_for_raw_rows(workbench):
    rng = np.random.default_rng(0)
    words = np.array(["apple", "cherry", "ocean", "sky", "note", "stone"])
    raw = pd.DataFrame({"body": [" ".join(rng.choice(words, 4)) for _ in range(40)]})
    raw["size"] = np.where(rng.random(40) < 0.2, np.nan, rng.integers(9, size=40))
    raw.assign(tags=rng.choice(["red", "blue", "red;blue"], 40)).to_csv("a.csv", index=False)
    study = {"datasets": ["a"], "methods": ["br"], "metrics": ["macro_f1"]}
    study["preprocess"] = [{"class": "sklearn.preprocessing.MaxAbsScaler"}]
    dataset = {"path": "a.csv", "labels": "tags", "text": "body", "features": "size"}
    bench = workbench({"store_models": True, "datasets": {"a": dataset}, "studies": {"s": study}})
    ids = {"protocol": "s.standard", "dataset": "a", "split": "r0"}
    folder = bench.run("fit", method="br", **ids)

    stored = joblib.load(folder / "model.joblib")
    X = raw.iloc[np.load(bench.run("split", **ids) / "split.npz")["test"]]
    for transformer in (stored["encoder"], *stored["preprocess"]):
        X = transformer.transform(X)
    expected = np.load(folder / "predictions.npz")["scores"]
    np.testing.assert_allclose(stored["model"].predict_scores(X), expected)


def test_kernel_stack_gets_the_columns_beside_the_text_and_predicts_a_raw_table(workbench):
    rng = np.random.default_rng(0)
    words = np.array(["apple", "cherry", "ocean", "sky", "note", "stone"])
    raw = pd.DataFrame({"body": [" ".join(rng.choice(words, 4)) for _ in range(100)]})
    raw["size"] = rng.integers(9, size=100)
    raw.assign(tags=np.where(raw["size"] > 4, "big", "small")).to_csv("a.csv", index=False)
    study = {"datasets": ["a"], "methods": ["kernel_stack"], "metrics": ["macro_f1"]}
    dataset = {"path": "a.csv", "labels": "tags", "text": "body", "features": "size"}
    bench = workbench({"store_models": True, "datasets": {"a": dataset}, "studies": {"s": study}})
    ids = {"protocol": "s.standard", "dataset": "a", "split": "r0"}
    folder = bench.run("fit", method="kernel_stack", **ids)

    stored = joblib.load(folder / "model.joblib")
    X = raw.iloc[np.load(bench.run("split", **ids) / "split.npz")["test"]]
    scores = np.load(folder / "predictions.npz")["scores"]
    assert stored["encoder"] is None
    np.testing.assert_allclose(stored["model"].predict_scores(X), scores, rtol=1e-6)
    assert np.mean((scores[:, 0] > 0.5) == (X["size"] > 4)) > 0.85
