import csv
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from labelfold.report.study.tables import main_table_text, write_tables
from tests.report.studies import awkward_study, bare_study, make_study, sweep_study, with_published


def rows(path):
    return list(csv.reader(path.read_text(encoding="utf-8").splitlines()))


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tables")
    write_tables(with_published(make_study()), directory)
    return directory


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    directory = tmp_path_factory.mktemp("awkward")
    write_tables(awkward_study(), directory)
    return directory


def test_a_metric_table_has_means_marks_ranks_and_counts(tables):
    header, first, *_, mean, rank, counts = rows(tables / "average_precision.csv")
    assert header == ["Dataset", "Known", "A", "B", "C"]
    assert first == ["d0", "70%", "0.001 ± 0.001 ●", "0.101 ± 0.001 ●", "0.201 ± 0.001 *"]
    assert mean[2:] == ["0.016", "0.116", "0.216 *"]
    assert rank[2:] == ["3.00", "2.00", "1.00 *"]
    assert counts[2:] == ["4/0/0", "4/0/0", "–"]


def test_the_best_loss_is_the_lowest_in_every_format(tables):
    assert rows(tables / "ranking_loss.csv")[1][2] == "0.001 ± 0.001 ○ *"
    assert "**0.001 ± 0.001 ○**" in (tables / "ranking_loss.md").read_text(encoding="utf-8")
    assert (
        r"\textbf{0.001 $\pm$ 0.001}\makebox[0pt][l]{\,$\circ$}"
        in (tables / "ranking_loss.tex").read_text()
    )


def test_a_reference_stands_beside_the_discoverers_and_is_never_best(tables):
    assert rows(tables / "f_novel.csv")[0][2:] == ["C", "Ceiling (reference)"]
    assert rows(tables / "summary.csv")[-1] == ["Ceiling (reference)", "–", "–", "0.316"]


def test_means_are_given_in_full_for_programs(tables):
    means = pd.read_csv(tables / "means.csv").set_index(["dataset", "method", "metric"])
    assert len(means) == 4 * (3 + 3 + 2)
    row = means.loc["d2", "b", "ranking_loss"]
    assert row[["mean", "sd", "splits"]].tolist() == pytest.approx([0.121, 0.001, 3])


def test_agreement_with_published_figures(tables):
    # Of four datasets, two are within the tolerance; ours is lower on one and higher on one.
    assert rows(tables / "published.csv")[1][1:] == ["12", "50%", "75%", "1.00", "C", "C"]
    precision = [row[2] for row in rows(tables / "published_average_precision.csv")[1:]]
    assert precision == ["0.001 (0.001?)", "0.011 (0.031)", "0.021 (0.071) ○", "0.031 (-0.019) ●"]
    assert rows(tables / "published_ranking_loss.csv")[3][2] == "0.021 (0.071) ●"


def test_a_reversed_published_order_is_reported(tmp_path):
    study = with_published(make_study())
    published = study.published.assign(mean=1 - study.published["mean"])
    write_tables(replace(study, published=published), tmp_path)
    assert rows(tmp_path / "published.csv")[1][-3:] == ["-1.00", "C", "A"]


def test_datasets_omissions_and_the_five_best_matched_labels(tables):
    assert rows(tables / "datasets.csv")[1][:5] == ["d0", "1,200", "64", "10", "2.00"]
    assert rows(tables / "omissions.csv")[1] == ["d0", "70%", "12.5%"]
    best = rows(tables / "discovered_d1.csv")[1:]
    assert [row[2] for row in best] == ["0.600", "0.500", "0.400", "0.300", "0.200"]
    assert best[0] == ["C", "cat", "0.600", "cat (1), dog (0.25)"]


def test_an_undefined_metric_is_a_dash_and_takes_its_block_from_every_mean(tmp_path):
    study = make_study()
    undefined = study.metrics.eval("dataset == 'd3' and method == 'a'")
    metrics = study.metrics.assign(value=study.metrics["value"].mask(undefined))
    write_tables(replace(study, metrics=metrics, tests={"alpha": 0.05, "metrics": {}}), tmp_path)
    *_, last, mean = rows(tmp_path / "average_precision.csv")
    assert last[2] == "–"
    assert mean[2:] == ["0.011", "0.111", "0.211 *"]


def test_a_sweep_has_a_table_per_parameter_in_order_of_value(tmp_path):
    write_tables(sweep_study(), tmp_path)
    settings = [row[2:5] for row in rows(tmp_path / "sweep_1_penalty.csv")[1:4]]
    assert settings == [
        ["k=1", "0.1", "0.101 ± 0.001"],
        ["k=1", "1", "0.201 ± 0.001"],
        ["k=1", "100", "0.001 ± 0.001"],
    ]
    assert not (tmp_path / "average_precision.csv").exists()
    assert "The effect of start" in main_table_text(sweep_study())


def test_the_terminal_table():
    lines = main_table_text(make_study()).splitlines()
    assert lines[0] == "Known labels: mean over 4 datasets"
    assert ["C", "0.216*", "0.216"] in [line.split() for line in lines]


def test_the_smallest_studies(tmp_path):
    study = bare_study()
    write_tables(study, tmp_path)
    assert rows(tmp_path / "macro_f1.csv") == [["Dataset", "A"], ["d0", "0.000"]]
    write_tables(bare_study(metrics=study.metrics.assign(value=np.nan)), tmp_path)
    assert rows(tmp_path / "macro_f1.csv")[1] == ["d0", "–"]
    assert main_table_text(bare_study(metrics=study.metrics[:0])) == "The study has no results."


def test_no_csv_cell_is_a_formula(awkward):
    texts = [cell for path in awkward.glob("*.csv") for row in rows(path) for cell in row]
    assert "'=1+1" in texts
    assert not [text for text in texts if text.startswith("=")]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_every_latex_table_compiles(awkward):
    # pdfLaTeX has no Greek words without a package of the author's choice.
    tables = [p.read_text(encoding="utf-8").replace("Ελληνικά", "") for p in awkward.glob("*.tex")]
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    document = "\\clearpage\n".join([preamble, *tables, r"\end{document}"])
    (awkward / "paper.ltx").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.ltx"]
    done = subprocess.run(command, cwd=awkward, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-1500:]
