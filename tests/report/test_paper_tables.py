"""Tables of conditions, failures, costs and labels, and the options of their layout."""

from dataclasses import replace

import pandas as pd
import pytest

from labelfold.metrics.registry import find_metric
from labelfold.report.study.notices import notices
from labelfold.report.study.results import TableStyle
from labelfold.report.study.tables import main_table_text, write_tables
from tests.report.studies import REASON, damaged_study, make_study
from tests.report.test_tables import rows

SMALL = {"datasets": ["d0", "d1"], "shares": [1.0], "metrics": ["macro_f1"]}


@pytest.fixture(scope="module")
def failing(tmp_path_factory):
    directory = tmp_path_factory.mktemp("failing")
    write_tables(make_study(**SMALL, failing=[("b", "d1")]), directory)
    return directory


def test_a_failed_cell_is_marked_and_its_other_splits_count_nowhere(failing):
    _, first, second, mean, rank, counts = rows(failing / "macro_f1.csv")
    assert (first[2], second[2]) == ("0.101 ± 0.001 ●", "failed")
    assert mean[1:] == ["0.006", "failed", "0.206 *"]
    assert (rank[2], counts[2]) == ("2.50", "1/0/0")
    assert rows(failing / "summary.csv")[2] == ["B", "failed"]
    assert rows(failing / "failures.csv")[1:] == [["B", "d1", "1 of 3", REASON]]
    means = pd.read_csv(failing / "means.csv").query("failed")
    assert means[["dataset", "method", "splits"]].to_numpy().tolist() == [["d1", "b", 0]]
    assert pd.read_csv(failing / "labels.csv").query("dataset == 'd1' and method == 'b'").empty


def test_costs(failing):
    expected = [["d0", "0.100", "1.000", "10.0"], ["d1", "0.100", "failed", "10.0"]]
    assert rows(failing / "cpu_time.csv")[1:] == expected
    assert rows(failing / "tuning_time.csv")[1] == ["d0", "–", "300"]
    assert rows(failing / "peak_memory.csv")[1] == ["d0", "<1", "50", "100"]


def test_labels_without_a_test_positive_are_left_out_of_frequent_against_rare(failing):
    _, frequent, rare, _, failed = rows(failing / "frequent_rare_f1.csv")
    assert frequent == ["d0", "Frequent", "60 to 100", "0.000", "0.020", "0.040 *"]
    assert rare == ["d0", "Rare", "10 to 50", "0.000", "0.065", "0.130 *"]
    assert failed[4] == "failed"
    labels = rows(failing / "labels_d0.csv")
    assert labels[2] == ["tag 1", "90", "8.0", "0.010", "0.040", "0.020", "0.520"]
    assert labels[-1] == ["tag 9", "10", "0.0", "–", "–", "–", "–"]


def test_every_hidden_label_stands_beside_the_name_found_for_it(failing):
    expected = [["dog", "cat 2 (0.20)"], ["cat", "dog 1 (0.10)"], ["unfound", "–"]]
    assert rows(failing / "hidden_d0.csv")[1:] == expected


def test_unequal_treatment_is_stated(failing):
    assert rows(failing / "fairness.csv")[2:] == [
        ["B", "0.5", "untuned", "–", "–"],
        ["C", "global_f1", "3", "25", "0 to 2"],
    ]
    study = replace(make_study(**SMALL), capped_by="The quick budget")
    cut, untuned, thresholds = notices(study)
    assert cut == "The quick budget cut the grid of C (3 of 25)."
    assert untuned == "Tuned methods (C) are compared with untuned ones (A and B)."
    assert "which moves Macro F1" in thresholds
    assert f"Note: {cut}" in main_table_text(study)
    alike = study.runs.assign(threshold="0.5", candidates=25, grid_size=25)
    assert notices(replace(study, runs=alike)) == []


def test_a_metric_that_no_method_has_is_named():
    study = make_study(**SMALL)
    study.measures["brier_score"] = find_metric("brier_score")
    assert "there is no Brier score" in notices(study)[0]


def test_a_study_in_which_everything_failed(tmp_path):
    study = make_study(["a"], ["d0"], splits=1, metrics=["macro_f1"], failing=[("a", "d0")])
    write_tables(study, tmp_path)
    assert rows(tmp_path / "failures.csv")[1][-1] == REASON
    assert main_table_text(study).startswith("The study has no results.\n\nNote: A failed on d0")


def test_each_condition_has_a_table_of_its_levels(tmp_path):
    write_tables(damaged_study(datasets=["d0", "d1"]), tmp_path)
    missing = rows(tmp_path / "missing_labels_precision_at_1.csv")[1:]
    assert [(row[0], row[2]) for row in missing] == [
        ("0%", "0.106"),
        ("30%", "0.076"),
        ("60%", "0.046"),
    ]
    assert [row[0] for row in rows(tmp_path / "rows_precision_at_1.csv")[1:]] == ["50%", "100%"]
    levels = [row[1] for row in rows(tmp_path / "precision_at_1.csv")[1:5]]
    assert levels == ["intact", "30% missing", "60% missing", "50% of rows"]


def test_layout_options_and_titles_in_latex(tmp_path):
    study = make_study(**SMALL | {"metrics": ["ranking_loss"]})
    study.methods["c"] |= {"title": "A", "latex_title": r"$\ell_1$"}
    study.measures["ranking_loss"] = replace(study.measures["ranking_loss"], latex_title="$L_r$")
    write_tables(replace(study, style=TableStyle(4, True, "rows", True)), tmp_path)
    header, first, *_ = rows(tmp_path / "ranking_loss.csv")
    assert header == ["Method", "d0", "d1", "Mean", "Average rank", "Win/tie/loss"]
    assert first[1] == "0.0010 ± 0.0010 (1) ○ *"
    latex = (tmp_path / "ranking_loss.tex").read_text()
    parts = [r"\begin{table*}", r"\label{tab:made_up:ranking_loss}", r"\caption{{$L_r$} $\down"]
    parts += ["\nA & ", "\n{$\\ell_1$} & ", r"{$\ell_1$} is significantly"]
    assert [part for part in parts if part not in latex] == []


def test_a_users_metric_overwrites_no_other_table(tmp_path):
    study = make_study(**SMALL)
    metrics = study.metrics.assign(metric="Summary")
    measures = {"Summary": replace(study.measures["macro_f1"], name="Summary")}
    write_tables(
        replace(study, metrics=metrics, measures=measures, omissions=study.omissions[:0]), tmp_path
    )
    assert rows(tmp_path / "summary.csv")[0][0] == "Method"
    assert rows(tmp_path / "Summary_2.csv")[0][0] == "Dataset"
