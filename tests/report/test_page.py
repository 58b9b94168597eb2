import re
from dataclasses import replace
from html import escape

import numpy as np
import pytest

from labelfold.report.study.figures import write_figures
from labelfold.report.study.gallery import read_index, write_index
from labelfold.report.study.page import write_page
from labelfold.report.study.page.sentences import findings, findings_by_setting
from tests.browser import visit
from tests.report.studies import (
    AWKWARD,
    awkward_study,
    bare_study,
    damaged_study,
    make_study,
    sweep_study,
)


def page_of(study, directory, draw=True):
    if draw:
        write_figures(study, directory)
    else:
        write_index(directory, [])
    write_page(study, directory, directory / "report.html")
    return (directory / "report.html").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    directory = tmp_path_factory.mktemp("page")
    return directory, page_of(awkward_study(), directory)


def test_every_figure_is_saved_and_shown_once(awkward):
    directory, page = awkward
    entries = read_index(directory)
    sections = {"overview", "ranks", "discovery", "images", "imbalance", "convergence", "published"}
    sections |= {"cost"}
    assert {entry.section for entry in entries} == sections
    assert page.count('src="data:image/png') == len(entries)
    assert all((directory / f"{e.name}.pdf").read_bytes().startswith(b"%PDF") for e in entries)


def test_users_text_stays_text(awkward):
    _, page = awkward
    assert "<b>" not in page
    assert all(escape(text) in page for text in AWKWARD)


def test_every_link_leads_within_the_page(awkward):
    _, page = awkward
    targets = {f"#{name}" for name in re.findall(r' id="([^"]+)"', page)}
    assert set(re.findall(r'<a href="([^"]+)"', page)) <= targets
    assert "<script" not in page


def test_a_browser_loads_it_without_a_request_or_a_complaint(awkward):
    seen = visit(awkward[0] / "report.html")
    assert "Provenance" in seen.dom
    assert (seen.console, seen.requests) == ([], [])


def test_what_ran_and_what_did_not(tmp_path):
    study = make_study()
    study.runs.loc[0, "versions"] = '{"numpy": "2.3.0"}'
    page = page_of(study, tmp_path, draw=False)
    facts = ["not run: mediamill", "4000000002", "c0ffee012345", "numpy 2.0.1", "numpy 2.3.0"]
    facts += ["same version of numpy.", "tol=0.001", "penalty=100", "8 of 12", "12.5%"]
    assert [fact for fact in facts if fact not in page] == []


def test_findings_are_plain_sentences():
    study = make_study(shares=[0.7, 0.9])
    ranks, paired = findings(study, "ranking_loss")
    assert ranks.startswith(
        "A has the best average rank, 1.00. Over 8 dataset–setting pairs, Friedman's test"
    )
    assert "By Nemenyi's test, A is better than C. Results on one dataset" in ranks
    assert "C wins 0, ties 0 and loses 16, by a paired t-test" in paired
    assert list(findings_by_setting(study, "ranking_loss")) == ["70% known", "90% known"]
    assert findings(study, "f_novel")[0].endswith("for lack of this metric: A and B.")


def test_no_post_hoc_claim_follows_a_friedman_test_that_finds_nothing():
    ranks, _ = findings(make_study(datasets=["d0", "d1"]), "average_precision")
    assert "finds no difference" in ranks
    assert "Nemenyi" not in ranks


def test_a_sweep_shows_curves_instead_of_tests(tmp_path):
    page = page_of(sweep_study(), tmp_path)
    assert [entry.name for entry in read_index(tmp_path)] == [
        "sweep_1_penalty",
        "sweep_1_penalty_heatmap",
        "sweep_2_start",
    ]
    assert page.count("<img") == 3
    assert 'id="tests"' not in page


def test_each_level_has_its_own_test(tmp_path):
    study = damaged_study()
    found = findings_by_setting(study, "precision_at_1")
    assert list(found) == ["Complete data", "30% missing", "60% missing", "50% of rows"]
    assert all("Over 4 datasets, Friedman's test" in text for text in found.values())
    assert all("C wins 8, ties 0 and loses 0" in text for text in found.values())
    assert escape(found["60% missing"]).replace("&#x27;", "&#39;") in page_of(
        study, tmp_path, False
    )


def test_studies_with_little_or_nothing_to_show(tmp_path):
    study = bare_study()
    assert "nothing to test" in page_of(study, tmp_path)
    undefined = page_of(replace(study, metrics=study.metrics.assign(value=np.nan)), tmp_path)
    assert not re.search(r"\bnan\b", undefined)
    empty = page_of(bare_study(metrics=study.metrics[:0], datasets=study.datasets[:0]), tmp_path)
    assert "0 datasets" in empty
