"""What a run produces."""

import re
import zipfile

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score

from labelfold.pipeline.store.layout import LAYOUTS
from tests.browser import assert_opens_cleanly
from tests.workflow.project import small_table

LABELS = ["y0", "y1", "y2", "y3"]


def load(project, name):
    with np.load(project.folder / "results" / name) as arrays:
        return dict(arrays)


def test_metrics_equal_a_computation_by_hand(finished):
    split = load(finished, "splits/small.standard/first/r1/split.npz")
    table = small_table(0)
    X, Y = table.drop(columns=LABELS).to_numpy(), table[LABELS].to_numpy()
    predicted = Ridge().fit(X[split["train"]], Y[split["train"]]).predict(X[split["test"]]) > 0.5
    metrics = finished.metrics()
    released = ["dataset", "known_share", "method", "split", "metric", "value"]
    assert list(metrics) == [*released, "condition", "level"]
    value = metrics.query("method == 'mine' and split == 'r1' and metric == 'macro_f1'")["value"]
    assert value.item() == pytest.approx(f1_score(Y[split["test"]], predicted, average="macro"))


def test_the_run_ends_with_its_table_and_records_its_provenance(finished):
    assert (finished.study / "summary.txt").read_text().strip() in finished.output
    assert str(finished.study / "report.html") in finished.output
    run = pd.read_parquet(finished.study / "runs.parquet").query("method == 'br'").iloc[0]
    page = (finished.study / "report.html").read_text()
    assert run["code"][:8] in page
    assert np.__version__ in page


def test_hidden_labels_and_test_labels_change_no_prediction(fresh, tmp_path):
    discoverer = {"class": "labelfold.methods.DLCL", "grid": {"sparsity": [0.01, 1]}}
    guided = {"class": "labelfold.methods.GuidedDiscovery"}
    selector = {"class": "sklearn.decomposition.PCA", "params": {"n_components": 5}}
    fresh.set("methods.dlcl", {**discoverer, "hidden_count": "n_latent"})
    fresh.set("methods.guided", {**guided, "hidden_count": "n_latent", "preprocess": [selector]})
    fresh.set("studies.small.methods", ["br", "mlknn", "dlcl", "guided"])
    fresh.set("studies.small.labels", {"known_shares": [0.5]})
    fresh.set("studies.small.splits.repeats", 1)
    fresh.set("studies.small.metrics", ["average_precision", "matched_f1"])
    fresh.set("studies.small.ceiling", {"class": "labelfold.methods.RidgeRelevance"})
    scrambled = fresh.copy(tmp_path / "scrambled")
    fresh.run_to_metrics()

    test_rows = load(fresh, "splits/small.standard.known50/first/r0/split.npz")["test"]
    table, rng = small_table(0), np.random.default_rng(0)
    table[["y2", "y3"]] = rng.integers(2, size=(len(table), 2))
    table.loc[test_rows, LABELS] = rng.integers(2, size=(len(test_rows), 4))
    table.to_csv(scrambled.folder / "first.csv", index=False)
    scrambled.run_to_metrics()

    for method in ("br", "mlknn", "dlcl", "guided"):
        name = f"runs/small.standard.known50/first/{method}/r0/predictions.npz"
        np.testing.assert_equal(load(fresh, name), load(scrambled, name))
    assert load(fresh, name)["latent"].shape == (len(test_rows), 2)
    assert not fresh.metrics()["value"].equals(scrambled.metrics()["value"])
    latent = set(fresh.metrics().query("metric == 'matched_f1'")["method"])
    assert latent >= {"dlcl", "guided", "random_1", "all_positive", "ceiling"}


def test_text_with_predefined_parts_a_sweep_and_stored_models(fresh):
    words = {"red": "apple cherry", "blue": "ocean sky"}
    rows = [{"body": f"{words[tag]} note", "tags": tag} for tag in words] * 10
    pd.DataFrame(rows).to_csv(fresh.folder / "train.csv", index=False)
    pd.DataFrame(rows[:6]).assign(body=lambda t: t["body"] + " unseen").to_csv(
        fresh.folder / "test.csv", index=False
    )
    entry = {"path": "train.csv", "test": "test.csv", "labels": "tags", "text": "body"}
    fresh.set("datasets.first", entry)
    fresh.set("store_models", True)
    fresh.set("studies.small.methods", ["br"])
    fresh.set("studies.small.splits", {"kind": "predefined"})
    fresh.set("studies.small.sweep", [{"parameter": "penalty", "values": [0.5, 2]}])
    fresh.run()
    assert list(fresh.metrics()["value"]) == [1, 1, 1, 1]
    models = [joblib.load(path)["model"] for path in fresh.folder.rglob("model.joblib")]
    assert sorted(model.penalty for model in models) == [0.5, 2]
    # The word that only the test rows have is not in the vocabulary.
    terms = {"apple", "cherry", "note", "ocean", "sky"}
    terms |= {"apple cherry", "cherry note", "ocean sky", "sky note"}
    assert {model.n_features_in_ for model in models} == {len(terms)}
    encoder = joblib.load(next(fresh.folder.rglob("model.joblib")))["encoder"]
    assert set(encoder.get_feature_names_out()) == terms


def test_rules_name_their_data_and_all_that_their_steps_write(finished):
    jobs = re.findall(r"rule (\w+):\n +input: (.*)\n +output: (.*)", finished.output)
    assert {"parse", "fit", "report"} <= {step for step, _, _ in jobs}
    for step, _, outputs in jobs:
        names = {path.rpartition("/")[2] for path in outputs.split(", ")}
        assert names == {*LAYOUTS[step].outputs, f"{step}.receipt.json"}
    read = {path for step, inputs, _ in jobs if step == "fit" for path in inputs.split(", ")}
    assert read >= {
        "results/datasets/first/dataset.npz",
        "results/splits/small.standard/first/r1/split.npz",
        "results/runs/small.standard/first/br/r1/best.json",
    }


def test_snakemakes_report_holds_the_figures_and_tables_but_no_stale_ones(project):
    project.set("methods.mine.params", {"alpha": 5})
    output = project.snakemake("--report", "all.zip", succeeds=False)
    assert "Cannot make the report" in output
    assert "`alpha` changed" in output
    assert not (project.folder / "all.zip").exists()
    project.run("--report", "all.zip", "--report-after-run")
    with zipfile.ZipFile(project.folder / "all.zip") as archive:
        names = {name.rpartition("/")[2] for name in archive.namelist()}
    made = {path.name for path in [*project.study.glob("*/*.png"), *project.study.glob("*/*.csv")]}
    assert {name.rpartition(".")[2] for name in made} == {"png", "csv"}
    assert made <= names


def test_a_browser_opens_the_report_without_errors_or_requests(finished):
    assert "Average precision" in assert_opens_cleanly(finished.study / "report.html")
