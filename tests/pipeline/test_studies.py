"""What a study's settings do to the rows that a method sees, and to what is stored."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupKFold

from labelfold.errors import ConfigError, DataError
from labelfold.features import SentenceEmbedder
from labelfold.methods import RidgeRelevance
from labelfold.pipeline.cache.receipts import facts_of
from labelfold.pipeline.steps import fit, tune
from labelfold.pipeline.store.arrays import read_arrays, write_arrays
from tests.pipeline import spies

LABELS = ["y0", "y1", "y2", "y3"]
IDS = {"protocol": "s.standard", "dataset": "a", "split": "r0"}
SPY = {"class": "tests.pipeline.spies.Spy", "grid": {"alpha": [1, 1e4]}}
TUNING = {"metric": "average_precision", "folds": 2}


@pytest.fixture
def study(workbench, table):
    """Makes the study ``s`` of the method ``m`` on the dataset ``a``."""

    def make(method=SPY, dataset=(), top=(), **keys):
        columns = {"labels": "y*", "features": "x*", "id": "key"}
        entry = {"datasets": ["a"], "methods": ["m"], "metrics": ["macro_f1"], **keys}
        datasets = {"a": {"path": "a.csv", **columns, **dict(dataset)}}
        config = {"datasets": datasets, "methods": {"m": method}, "studies": {"s": entry}}
        return workbench(config | dict(top))

    return make


def stored(bench, step, name, **ids):
    return read_arrays(bench.run(step, **IDS | ids) / name)


def fitted(bench, **ids):
    arrays = stored(bench, "fit", "predictions.npz", method="m", **ids)
    return arrays, facts_of(bench.plan.job("fit", method="m", **IDS | ids))


@pytest.mark.parametrize(
    ("training", "name"),
    [
        ({"missing_labels": [0.5]}, "missing50"),
        ({"wrong_labels": [0.5]}, "wrong50"),
        ({"rows": [0.5]}, "rows50"),
    ],
)
def test_complete_training_labels_cannot_reach_a_damaged_run(study, table, training, name):
    bench = study(training=training, tuning=TUNING, threshold="global_f1")
    protocol = f"s.standard.{name}"
    split = stored(bench, "split", "split.npz", protocol=protocol)
    expected, _ = fitted(bench, protocol=protocol)
    seen = spies.calls()[-1]["Y"]
    complete = table[LABELS].drop(split["test"]).to_numpy()
    if name == "rows50":
        assert len(seen) == len(complete) / 2
    else:
        assert seen.sum() / complete.sum() == pytest.approx(1.5 if "wrong" in name else 0.5, 0.02)
    jobs = [bench.plan.job(s, method="m", **IDS | {"protocol": protocol}) for s in ("tune", "fit")]
    search = pd.read_parquet(jobs[0].folder / "search.parquet")

    path = bench.run("parse", dataset="a") / "dataset.npz"
    arrays = read_arrays(path)
    write_arrays(path, {**arrays, "Y": 1 - arrays["Y"]})
    tune.run(jobs[0])
    fit.run(jobs[1])
    pd.testing.assert_frame_equal(pd.read_parquet(jobs[0].folder / "search.parquet"), search)
    np.testing.assert_equal(read_arrays(jobs[1].folder / "predictions.npz"), expected)


def test_conditions_share_their_test_rows_whose_labels_stay_whole(study, table):
    bench = study(training={"missing_labels": [0, 0.6], "rows": [0.5, 1]})
    protocols = list(bench.plan.studies["s"].protocols)
    assert protocols == ["s.standard", "s.standard.missing60", "s.standard.rows50"]
    metrics = pd.read_parquet(bench.run("collect", study="s") / "metrics.parquet")
    test = table.iloc[stored(bench, "split", "split.npz")["test"]]
    for protocol, value in zip(protocols, metrics["value"], strict=True):
        arrays, _ = fitted(bench, protocol=protocol)
        assert (list(arrays["row_ids"]), list(arrays["label_names"])) == (list(test["key"]), LABELS)
        expected = f1_score(test[LABELS], arrays["predictions"], average="macro")
        assert value == pytest.approx(expected)


def test_groups_stay_together_in_outer_and_inner_folds(study):
    fitted(study(dataset={"groups": "patient"}, tuning=TUNING))
    calls = spies.calls()
    assert [len(call["Y"]) for call in calls] == [32] * 4 + [64]
    assert all(set(np.unique(call["groups"], return_counts=True)[1]) == {4} for call in calls)


def test_a_search_gets_the_groups_for_its_splitter(study, monkeypatch):
    given, split = [], GroupKFold.split
    monkeypatch.setattr(
        GroupKFold, "split", lambda *shown, groups: given.append(groups) or split(*shown, groups)
    )
    folds = {
        "class": "sklearn.model_selection.GroupKFold",
        "params": {"n_splits": 2, "shuffle": True},
    }
    inner = {"class": "labelfold.methods.RidgeRelevance"}
    params = {"estimator": inner, "param_grid": {"penalty": [1, 9]}, "cv": folds}
    search = {"class": "sklearn.model_selection.GridSearchCV", "params": params}
    fitted(study(search, {"groups": "patient"}))
    # The training rows are those of 16 patients, with four each.
    assert np.unique(given[-1], return_counts=True)[1].tolist() == [4] * 16


def test_a_column_gives_the_folds(study):
    bench = study(dataset={"folds": "part"}, splits={"kind": "column", "folds": 4})
    assert list(stored(bench, "split", "split.npz", split="r0f2")["test"]) == list(range(40, 60))
    with pytest.raises(ConfigError, match=re.escape("Set `splits: {kind: column, folds: 4}`")):
        study(dataset={"folds": "part"}, splits={"kind": "column"})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "a has no predefined test part"),
        ({"dataset": {"folds": "part"}}, "a has folds and no test part"),
        ({"datasets": ["bibtex_split", "emotions"]}, "emotions has no predefined test part"),
        ({"datasets": ["digits"]}, "digits has no predefined test part"),
    ],
)
def test_a_missing_test_part_is_refused_before_any_job(study, keys, message):
    with pytest.raises(ConfigError, match=message):
        study(splits={"kind": "predefined"}, **keys)


@pytest.mark.parametrize("suffix", ["csv", "svm"])
def test_a_validation_part_serves_tuning_and_thresholds_and_is_never_fitted(study, table, suffix):
    X, Y = table.filter(like="x").to_numpy(), table[LABELS].to_numpy()
    for name, rows in {"train": slice(40), "dev": slice(40, 65), "test": slice(65, 80)}.items():
        table[rows].to_csv(f"{name}.csv", index=False)
        dump_svmlight_file(X[rows], Y[rows], f"{name}.svm", multilabel=True)
    parts = {"path": f"train.{suffix}", "validation": f"dev.{suffix}", "test": f"test.{suffix}"}
    parts |= dict.fromkeys(["labels", "features", "id"]) if suffix == "svm" else {}
    bench = study(
        dataset=parts, splits={"kind": "predefined"}, tuning=TUNING, threshold="global_f1"
    )
    arrays, facts = fitted(bench, split="predefined")
    calls = spies.calls()
    assert [call["Y"].tolist() for call in calls] == [Y[:40].tolist()] * 3

    model = Ridge(**json.loads(facts["tuned"])).fit(X[:40], Y[:40])
    held = model.predict(X[40:65])
    best = max(np.unique(held), key=lambda cut: f1_score(Y[40:65], held >= cut, average="micro"))
    cut = (best + held[held < best].max()) / 2
    np.testing.assert_array_equal(arrays["predictions"], model.predict(X[65:]) > cut)


def test_published_figures_that_match_nothing_are_reported(study):
    lines = ["a,m,macro_f1,0.5", "a,M,macro_f1,0.5", "b,m,macro_f1,0.5", "a,m,macroF1,0.5"]
    Path("paper.csv").write_text("\n".join(["dataset,method,metric,mean", *lines]))
    published = {"files": ["paper.csv"], "credit": "Somebody"}
    folder = study(published=published).run("tables", study="s")
    for name in ("summary.txt", "tables/published.tex"):
        text = " ".join((folder / name).read_text("utf-8").split())
        assert "Of 4 published figures, 3 stand beside no result" in text
        assert "no dataset b; no method M; no metric macroF1" in text


def test_test_texts_with_a_near_duplicate_in_training_are_counted(study, table):
    words = np.random.default_rng(0).integers(10_000, size=(80, 30))
    texts = [" ".join(f"word{n}" for n in row) for row in words]
    texts[60:65] = [f"{text} thanks" for text in texts[:5]]
    table.assign(body=texts, part=["train"] * 60 + ["test"] * 20).to_csv("a.csv", index=False)
    bench = study(dataset={"text": "body", "folds": "part"}, splits={"kind": "predefined"})
    folder = bench.run("tables", study="s")
    assert pd.read_csv(folder / "tables/datasets.csv")["Near-duplicates"].item() == "5 of 20"
    assert "near-duplicate in training (25% in a)" in (folder / "summary.txt").read_text("utf-8")


def test_a_text_model_gets_the_tag_list_without_hidden_tags(study, table):
    table.assign(body="some words").to_csv("a.csv", index=False)
    Path("tags.csv").write_text("tag,description,parent\ny0,Cats,y3\ny1,Pets,\ny3,Secret,y1\n")
    dataset = {"text": "body", "features": None, "tag_list": "tags.csv"}
    bench = study(
        {"class": "tests.pipeline.spies.TextSpy"}, dataset, labels={"known_shares": [0.5]}
    )
    fitted(bench, protocol="s.standard.known50")
    tags = spies.calls()[0]["tag_list"]
    assert (tags.parents, tags["y0"].description) == ({"y0": "y1", "y1": None}, "Cats")


def test_own_folds_may_not_part_a_group(study):
    bench = study(
        dataset={"folds": "patient", "groups": "part"}, splits={"kind": "column", "folds": 20}
    )
    with pytest.raises(DataError, match="puts 1 of its groups into both"):
        bench.run("collect", study="s")


@pytest.mark.parametrize(
    "method",
    [
        {"class": "labelfold.methods.RidgeRelevance", "grid": {"threshold": [0.1, 0.9]}},
        {"class": "sklearn.neighbors.KNeighborsClassifier"},
    ],
)
def test_one_threshold_holds_for_any_method(study, method):
    arrays, facts = fitted(study(method, threshold=0.3, tuning=TUNING))
    np.testing.assert_array_equal(arrays["predictions"], arrays["scores"] > 0.3)
    assert (arrays["predictions"] != (arrays["scores"] > 0.5)).any()
    assert (facts["threshold"], facts["candidates"]) == ("0.3", 0)
    assert ("probabilities" in arrays) == method["class"].startswith("sklearn")


def test_a_pipeline_is_ranked_by_its_methods_own_scores(study, table):
    ridge = {"class": "labelfold.methods.RidgeRelevance", "params": {"threshold": "per_label_f1"}}
    steps = [["same", {"class": "sklearn.preprocessing.FunctionTransformer"}], ["last", ridge]]
    bench = study({"class": "sklearn.pipeline.Pipeline", "params": {"steps": steps}})
    arrays, facts = fitted(bench)
    split, X = stored(bench, "split", "split.npz"), table.filter(like="x").to_numpy()
    model = RidgeRelevance().fit(X[split["train"]], table[LABELS].iloc[split["train"]])
    np.testing.assert_allclose(arrays["scores"], model.predict_scores(X[split["test"]]), atol=1e-6)
    assert facts["threshold"] == "per_label_f1"


@pytest.mark.parametrize(("better", "alpha"), [("higher", 1), ("lower", 1e4)])
def test_a_metric_of_ones_own_tunes(study, better, alpha):
    own = {"function": "tests.pipeline.spies.spread", "takes": "scores", "better": better}
    bench = study(top={"metrics": {"own": own}}, tuning={"metric": "own", "folds": 2})
    assert json.loads(fitted(bench)[1]["tuned"]) == {"alpha": alpha}


def test_a_required_argument_is_tuned_and_a_candidate_that_raises_loses(study):
    method = {"class": "tests.pipeline.spies.Demanding", "grid": {"alpha": [-1, -2, 3, 4]}}
    _, facts = fitted(study(method, tuning={**TUNING, "candidates": 3}))
    assert json.loads(facts["tuned"])["alpha"] > 0
    assert (facts["candidates"], facts["grid_size"]) == (3, 4)
    assert facts["failed_candidates"] in (1, 2)


def test_a_dataset_has_its_own_parameters_and_grid(study):
    for own, alphas in (({"params": {"alpha": 7}}, {7}), ({"grid": {"alpha": [2, 3]}}, {2, 3})):
        fitted(study({**SPY, "per_dataset": {"a": own, "digits": {}}}, tuning=TUNING))
        assert {call["alpha"] for call in spies.calls()} == alphas


@pytest.mark.parametrize("tuning", [None, TUNING])
def test_a_failure_is_marked_with_its_reason(study, tuning):
    broken = {**SPY, "class": "tests.pipeline.spies.Broken"}
    bench = study(broken, methods=["m", "br"], on_failure="mark", tuning=tuning)
    runs = pd.read_parquet(bench.run("collect", study="s") / "runs.parquet")
    assert "LinAlgError: Singular matrix" in runs["failure"][0]
    assert pd.isna(runs["failure"][1])


def test_a_text_model_gets_raw_texts_and_the_names_of_known_labels_only(study, table):
    texts = [f"Row number {'very ' * (n % 7)}late" for n in range(80)]
    table.assign(body=texts).to_csv("a.csv", index=False)
    method, words = {"class": "tests.pipeline.spies.TextSpy"}, {"text": "body", "features": None}
    bench = study(method, words, labels={"known_shares": [0.5]})
    fitted(bench, protocol="s.standard.known50")
    (call,) = spies.calls()
    train = stored(bench, "split", "split.npz", protocol="s.standard.known50")["train"]
    assert (call["X"], call["label_names"]) == ([texts[row] for row in train], ["y0", "y1"])
    assert call["embedder"] is None

    fitted(study(method, {"text": "body"}))
    assert spies.calls()[0]["X"].shape[1] > 6, "Beside other features, the text is encoded."


def test_texts_are_embedded_once_and_the_embedder_reaches_who_wants_it(study, table, monkeypatch):
    embedded = []

    def transform(self, texts):
        embedded.append((self.model, len(texts)))
        return np.ones((len(texts), 3), np.float32)

    monkeypatch.setattr(SentenceEmbedder, "transform", transform)
    table.assign(body="some words").to_csv("a.csv", index=False)
    dataset = {"text": "body", "features": None, "embed": "own/model"}
    method = {"class": "tests.pipeline.spies.TextSpy"}
    study(method, dataset, splits={"repeats": 2}).run("collect", study="s")
    assert [call["embedder"].model for call in spies.calls()] == ["own/model"] * 2
    fitted(study({**method, "params": {"embedder": None}}, dataset))
    assert spies.calls()[0]["embedder"] is None
    assert embedded == [("own/model", 80)]


def test_ready_made_vectors_serve_as_embeddings(study, table):
    table.assign(body="some words").to_csv("a.csv", index=False)
    dataset = {"text": "body", "features": None, "vectors": "x*"}
    bench = study({**SPY, "input": "embeddings"}, dataset)
    fitted(bench)
    train = stored(bench, "split", "split.npz")["train"]
    np.testing.assert_array_equal(spies.calls()[0]["X"], table.filter(like="x").iloc[train])


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ({"function": "tests.pipeline.spies.spred"}, "Did you mean 'spread'?"),
        (
            {"params": {"facter": 2}},
            "cannot be called as tests.pipeline.spies.spread(Y, scores, fa",
        ),
        ({"takes": "probabilities"}, "has no predict_proba, so it cannot be tuned on own"),
    ],
)
def test_mistakes_in_a_metric_are_named(study, own, message):
    own = {"function": "tests.pipeline.spies.spread", "takes": "scores", "better": "lower", **own}
    with pytest.raises(ConfigError, match=re.escape(message)):
        study(top={"metrics": {"own": own}}, tuning={"metric": "own"})
