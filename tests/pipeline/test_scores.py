"""What scoring stores, checked against the stored predictions."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from labelfold.methods import NMFDiscovery
from labelfold.pipeline.steps.shared.results import load_results
from labelfold.pipeline.store.records import read_records, write_table
from labelfold.report.study.notices import notices
from labelfold.report.study.tables import write_tables


class Naming(NMFDiscovery):
    latent_names_ = ("first", "second", "third")


@pytest.fixture
def config(table):
    study = {"datasets": ["a"], "methods": ["br"], "metrics": ["macro_f1"]}
    return {
        "datasets": {"a": {"path": "a.csv", "labels": ["y0", "y1", "y2", "y3"]}},
        "methods": {"naming": {"class": f"{__name__}.Naming", "params": {"n_latent": 3}}},
        "studies": {"s": study},
    }


def test_each_labels_scores_equal_scikit_learns(workbench, config, table):
    bench = workbench(config)
    labels = pd.read_parquet(bench.run("collect", study="s") / "labels.parquet")
    (fit,) = (job for job in bench.done if job.step == "fit")
    with np.load(fit.folder / "predictions.npz") as stored:
        Y = table.loc[stored["row_ids"].astype(int), stored["label_names"]]
        expected = precision_recall_fscore_support(Y, stored["predictions"], zero_division=0)
        auc = roc_auc_score(Y, stored["scores"], average=None)
    found = labels[["precision", "recall", "f1", "support", "auc"]].to_numpy().T
    assert found == pytest.approx(np.array([*expected, auc]))
    assert labels["positives"].tolist() == table[labels["label"]].sum().tolist()


def test_the_names_beside_the_hidden_labels_add_up_to_matched_f1(workbench, config, tmp_path):
    hiding = {"methods": ["naming"], "metrics": ["matched_f1"], "labels": {"known_shares": [0.5]}}
    config["studies"]["s"] |= hiding
    folder = workbench(config).run("tables", study="s")
    hidden = pd.read_csv(folder / "tables/hidden_a.csv", index_col=0)["naming"]
    assert sorted(hidden.index) == ["y2", "y3"]
    pairs = hidden.str.extract(r"(first|second|third) \((.*)\)")
    assert pairs[0].nunique() == 2
    (value,) = pd.read_parquet(folder / "metrics.parquet").query("method == 'naming'")["value"]
    assert pairs[1].astype(float).mean() == pytest.approx(value, abs=0.005)


def test_the_report_knows_conditions_layout_and_the_budgets_cut(workbench, config, tmp_path):
    config["budgets"] = {"tiny": {"candidates": 2, "folds": 2}}
    config["budget"] = "tiny"
    config["studies"]["s"] |= {
        "training": {"wrong_labels": [0, 0.2]},
        "tuning": {"metric": "psndcg_at_2"},
        "tables": {"decimals": 1},
    }
    bench = workbench(config)
    bench.run("compare", study="s")
    study = load_results(bench.plan.job("tables", study="s"))
    assert notices(study) == ["The tiny budget cut the grid of BR (2 of 5)."]
    assert "as many as 0% or 20% of the positive" in study.protocol["Training data"]
    write_tables(study, tmp_path)
    levels = pd.read_csv(tmp_path / "wrong_labels_macro_f1.csv", index_col=0, dtype=str)["BR"]
    assert levels.str.len().to_dict() == {"0%": 3, "20%": 3}


def test_a_table_without_the_later_columns_opens_as_intact_data(tmp_path):
    row = {"dataset": "a", "known_share": 1.0, "method": "m", "split": "r0", "label": "x"}
    row |= {"imbalance_ratio": 2.0, "f1": 0.5}
    write_table(tmp_path / "labels.parquet", pa.Table.from_pylist([row]))
    (found,) = read_records(tmp_path / "labels.parquet").to_pylist()
    assert found.items() >= (row | {"condition": "none", "level": 0, "auc": None}).items()
