"""What a fit says of its tags must hold for new rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from labelfold.tagging import Tagger
from labelfold.tagging.audit.quality import measure
from labelfold.tagging.audit.synonyms import find_synonyms
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.project import Project
from labelfold.tagging.scoring.known import assured_precisions, lowest_thresholds
from tests.tagging.commands import decide, labelfold, proposal_on, table

EXPORTS = Path(__file__).parents[1] / "data" / "tables" / "exports"


def verdicts(folder):
    return table(f"{folder}/tags.csv").set_index("tag")["verdict"]


@pytest.mark.parametrize("folder", ["found", "elsewhere"])
@pytest.mark.parametrize("by_hand", [False, True])
def test_a_models_tags_are_no_evidence_of_its_precision(found, folder, by_hand):
    decide("accept", proposal := proposal_on("coupon"))
    decide("rename", proposal, to="coupons")
    labelfold("export found --out next.csv")
    if by_hand:
        tickets = table("next.csv")
        tickets.loc[tickets["tags"].eq("").idxmax(), "tags"] = "coupons"
        tickets.to_csv("next.csv", index=False)
    labelfold(f"discover next.csv --text body --labels tags --id id --out {folder} --n-latent 1")
    assert verdicts(folder)["coupons"] == "unverified"
    assert "coupons" in Tagger.load(folder).withheld(0.5)


def test_predictions_that_are_fed_back_are_no_evidence(found):
    labelfold("apply found tickets.csv --out tagged.csv")
    labelfold("discover tagged.csv --text body --labels predicted_tags --out again --n-latent 1")
    assert set(verdicts("again")) == {"unverified"}


def test_a_verdict_covers_the_rows_that_a_child_or_a_threshold_adds(found):
    assert set(verdicts("found")[["billing", "crash"]]) == {"unattended"}
    decide("accept", proposal_on("coupon"), parent="billing")
    decide("threshold", "crash", value=0.999999)
    decide("move", "refund", parent="shipping")
    quality = {tag.name: each for tag, each in Project.open(found).quality.items()}
    assert quality["billing"].verdict != "unattended" != quality["crash"].verdict
    # A row that truly has the child has the parent too.
    assert quality["shipping"].precision > 0.8
    tickets = table("tickets.csv")
    given = ["billing" in tags for tags in Tagger.load(found).predict(tickets["body"])]
    precision = tickets["tags"][given].str.contains("billing").mean()
    assert quality["billing"].precision == pytest.approx(precision, abs=0.05)


def test_random_tags_on_quoted_threads_are_unreliable_and_marked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    threads = table(EXPORTS / "quoted_threads.csv")
    threads[:320].to_csv("old.csv", index=False)
    threads[320:].to_csv("new.csv", index=False)
    labelfold("discover old.csv --text text --labels tags --out found --n-latent 1")
    assert set(verdicts("found")) == {"unreliable"}
    said = labelfold("apply found new.csv --out out.csv --min-precision 0.8").stdout
    assert "Withheld, since nothing shows a precision of 0.8: blue, green, red." in said
    assert set(table("out.csv")["predicted_tags"]) == {""}
    labelfold("apply found new.csv --out out.csv")
    result = table("out.csv")
    assert result["unreliable_tags"].equals(result["predicted_tags"])
    assert result["predicted_tags"].ne("").mean() > 0.5


def test_near_duplicates_are_one_piece_of_evidence():
    Y = sparse.csr_array(np.arange(200)[:, None] < 40, dtype=float)
    assert measure(Y, Y * 0.9, np.array([0.5]), np.arange(200))[0].verdict == "unattended"
    assert measure(Y, Y * 0.9, np.array([0.5]), np.arange(200) // 10)[0].verdict == "suggest"


@pytest.mark.parametrize("least", [0.8, 0.9])
def test_lucky_rare_tags_do_not_pass_for_precise(least):
    """The model overrates its rare tags, whose precision is 0.7 at any threshold."""
    rng = np.random.default_rng(0)
    shape, is_rare = (2000, 210), np.arange(210) >= 10
    chances = 1 - 0.6 * rng.random(shape) ** 3
    chances *= rng.random(shape) < np.where(is_rare, 0.005, 0.3)
    true_chances = np.where(is_rare, 0.7 * (chances > 0), chances)
    Y = sparse.csr_array(rng.random(shape) < true_chances, dtype=float)
    assured = assured_precisions(sparse.csr_array(chances), Y, np.arange(2000))
    thresholds = lowest_thresholds(assured, np.full(210, 0.4), least)
    assert np.isfinite(thresholds[~is_rare]).all()
    assert np.isfinite(thresholds[is_rare]).mean() < 0.08
    assert least <= true_chances[chances > thresholds].mean() < least + 0.07


@pytest.mark.parametrize("share", [0.55, 0.9, 0.97, 1])
@pytest.mark.parametrize("n_untagged", [0, 60])
def test_tags_on_most_rows_are_no_synonyms_but_twins_are(fitted, share, n_untagged):
    tickets = table(fitted / "tickets.csv")
    twin = tickets["tags"].str.contains("login")
    Y = np.column_stack([twin, twin, np.random.default_rng(0).random((600, 2)) < share])
    Y[:n_untagged] = False
    found = find_synonyms(sparse.csr_array(Y, dtype=float), Rows(tickets[["body"]], ["body"]))
    assert [{pair.tag, pair.other} for pair in found] == [{0, 1}]


def test_threads_do_not_make_synonyms():
    threads = table(EXPORTS / "quoted_threads.csv")
    Y = sparse.csr_array(pd.get_dummies(threads["tags"]).to_numpy(float))
    assert find_synonyms(Y, Rows(threads[["text"]], ["text"])) == []
