"""Splits are written out, and another program's scores come back as a method."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.neighbors import KNeighborsRegressor

from labelfold.errors import ConfigError, DataError
from labelfold.pipeline.store.score_files import read_scores

LABELS = ["y0", "y1", "y2", "y3"]
SPLITS = Path("results/studies/s/splits")
THEIRS = {"scores": "{split}.npy"}


@pytest.fixture
def study(workbench, table):
    def make(theirs=THEIRS, dataset=(), **keys):
        data = dict(dataset) or {"path": "a.csv", "labels": "y*", "features": "x*"}
        knn = {"class": "sklearn.neighbors.KNeighborsRegressor"}
        metrics = ["average_precision", "micro_f1", "macro_f1"]
        entry = {"datasets": ["a"], "methods": ["knn", "theirs"], "metrics": metrics, **keys}
        methods = {"knn": knn, "theirs": theirs}
        return workbench({"datasets": {"a": data}, "methods": methods, "studies": {"s": entry}})

    return make


@pytest.mark.parametrize("rule", [None, "per_label_f1"])
def test_a_model_scores_the_same_when_it_runs_elsewhere(study, table, rule):
    table.assign(y4=np.arange(80) == 3).astype({"y4": int}).to_csv("a.csv", index=False)
    theirs = {"scores": "{setting}-{split}.npy", "held_out_scores": "{setting}-{split}-held.npy"}
    keys = {"threshold": rule, "splits": {"kind": "kfold", "folds": 2}}
    keys["training"] = {"missing_labels": [0, 0.3]}
    study(theirs, **keys).run("export", study="s")
    X = np.loadtxt(SPLITS / "a/features.csv", delimiter=",")
    np.testing.assert_array_equal(X, table.filter(like="x"))
    for path in SPLITS.glob("a/*/*/split.json"):
        split, Y = json.loads(path.read_text()), np.full((80, 5), np.nan)
        Y[split["train"]] = np.loadtxt(path.with_name("train_labels.csv"), delimiter=",")
        for suffix, folds in (("", [split]), ("-held", split.get("held_out", [split]))):
            models = [KNeighborsRegressor().fit(X[f["train"]], Y[f["train"]]) for f in folds]
            scores = [m.predict(X[f["test"]]) for m, f in zip(models, folds, strict=True)]
            np.save(f"{path.parts[-3]}-{path.parts[-2]}{suffix}.npy", np.vstack(scores))
    metrics = pd.read_parquet(study(theirs, **keys).run("collect", study="s") / "metrics.parquet")
    values = metrics.pivot(index=["level", "split", "metric"], columns="method", values="value")
    assert len(values) == 12
    np.testing.assert_allclose(values["theirs"], values["knn"])


def test_new_scores_are_a_new_job_and_useless_ones_are_noticed(study, table):
    study().run("export", study="s")
    truth = table[LABELS].to_numpy()[json.loads((SPLITS / "a/r0/split.json").read_text())["test"]]
    keys, notes = [], []
    for scores in (truth, 1 - truth):
        np.save("r0.npy", scores)
        bench = study()
        keys.append(bench.plan.job("tables", study="s").key)
        notes.append((bench.run("tables", study="s") / "summary.txt").read_text("utf-8"))
    assert keys[0] != keys[1]
    assert ["as good as chance" in note for note in notes] == [False, True]


def test_texts_and_sparse_rows_are_exported_as_they_are_without_hidden_labels(study, table):
    texts = [f'=1+1, "row"\n{n} é' for n in range(80)]
    table.assign(body=texts).to_csv("b.csv", index=False)
    data = {"path": "b.csv", "labels": "y*", "text": "body", "id": "key"}
    study(dataset=data, labels={"known_shares": [0.5]}).run("export", study="s")
    lines = (SPLITS / "a/features.jsonl").read_text().splitlines()
    assert [json.loads(line)["body"] for line in lines] == texts
    assert json.loads((SPLITS / "a/dataset.json").read_text())["ids"] == list(table["key"])
    assert json.loads((SPLITS / "a/r0/split.json").read_text())["labels"] == ["y0", "y1"]
    assert np.loadtxt(SPLITS / "a/r0/train_labels.csv", delimiter=",").shape == (64, 2)

    X = sparse.csr_matrix(np.eye(80) * 0.1)
    dump_svmlight_file(X, table[LABELS].to_numpy(), "c.svm", multilabel=True)
    study(dataset={"path": "c.svm"}).run("export", study="s")
    np.testing.assert_allclose(io.mmread(SPLITS / "a/features.mtx").toarray(), X.toarray())


@pytest.mark.parametrize(
    ("theirs", "keys", "message"),
    [
        (THEIRS, {"threshold": "global_f1"}, "Give it `held_out_scores`"),
        ({"scores": "{dataset}.npy"}, {"splits": {"repeats": 2}}, "Put {split} in it"),
        (THEIRS, {"training": {"rows": [0.5, 1]}}, "Put {setting} in it"),
        ({"scores": "{splits}.npy"}, {}, "Did you mean 'split'?"),
        ({"scores": "{split.npy"}, {}, "brace without a partner"),
        ({**THEIRS, "class": "a.B"}, {}, "class does not apply to scores from another program"),
        (THEIRS, {"params": {"theirs": {"k": 3}}}, "can set only its threshold"),
    ],
)
def test_mistakes_in_the_config_are_named(study, theirs, keys, message):
    with pytest.raises(ConfigError, match=re.escape(message)):
        study(theirs, **keys)


def write(path, content):
    if isinstance(content, str):
        path.write_text(content)
    elif isinstance(content, dict):
        np.savez(path, **content)
    else:
        np.save(path, content)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.npz", {"scores": [[4, 3.5], [2, 1]], "rows": [9, 5], "labels": ["b", "a*"]}),
        ("s.csv", ",b,row,a*\n0,4,9,3.5\n1,2,5,1\n"),
        ("s.csv", "Row;a*;b\n5;1;2\n9;3,5;4\n"),
    ],
)
def test_named_rows_and_labels_may_come_in_any_order(tmp_path, name, content):
    found, has_rows = read_scores(
        write(tmp_path / name, content), np.array([5, 9]), ["a*", "b"], ""
    )
    assert (found.tolist(), has_rows) == ([[1, 2], [3.5, 4]], True)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("s.npy", np.ones((3, 2)), "shape (3, 2), but the split has 2 test rows and 2 labels"),
        ("s.npy", np.array([[1, 2], [np.nan, 1]]), "score 1 of row 2 is missing"),
        ("s.npy", np.array([{}, {}]), "holds no matrix of numbers"),
        ("s.npz", "not an archive", "holds no matrix of numbers"),
        ("s.npz", {"scores": np.eye(2), "row": [5, 9]}, "It has scores, row"),
        ("s.npz", {"scores": np.eye(2), "rows": [5, 5]}, "lacks 1 of the 2 test rows, such as 9"),
        ("s.csv", "row,a,b\n6,1,2\n10,3,4\n", "Rows count from 0"),
        ("s.csv", "row,a,c\n5,1,2\n9,3,4\n", "0 columns named 'b'"),
    ],
)
def test_scores_that_do_not_fit_the_split_are_refused(tmp_path, name, content, message):
    with pytest.raises(DataError, match=re.escape(message)):
        read_scores(write(tmp_path / name, content), np.array([5, 9]), ["a", "b"], "test")
