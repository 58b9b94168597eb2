"""A table in a paper stands alone, so its caption has the conventions and the test's limits."""

from dataclasses import replace

import pytest

from labelfold.metrics.registry import find_metric
from labelfold.report.study.tables import write_tables
from tests.report.studies import make_study


@pytest.mark.parametrize(
    ("absent", "convention", "test", "caveat"),
    [
        ("skip", "no predicted test positive is left out", "paired_t", "which is optimistic"),
        ("count", "counts as 0", "corrected_t", "allows for overlapping training rows"),
    ],
)
def test_latex_captions(tmp_path, absent, convention, test, caveat):
    study = make_study(metrics=["macro_f1"], tests=[test, "wilcoxon_holm", "bayesian_signed_rank"])
    measures = {"macro_f1": find_metric("macro_f1", absent_labels=absent)}
    write_tables(replace(study, measures=measures), tmp_path)
    texts = {path.stem: path.read_text("utf-8") for path in tmp_path.glob("*.tex")}
    assert all(
        convention in texts[name] for name in ("summary", "macro_f1", "differences_macro_f1")
    )
    assert all(caveat in texts[n] for n in ("macro_f1", "differences_macro_f1", "win_tie_loss"))
    # C leads A by 0.2 on each of four datasets, so the exact p-value is 2 / 16.
    assert "& C & A & 0.12 & 0.38" in texts["wilcoxon"]
    assert r"& C & A & 0.01 & \textbf{1.00} & 0.00 & 0.00" in texts["bayesian_signed_rank"]
    assert "+0.200 {[}+0.200, +0.200{]}" in texts["differences_macro_f1"]
