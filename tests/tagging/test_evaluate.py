from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import precision_recall_fscore_support

from labelfold.errors import ConfigError, DataError
from tests.browser import assert_opens_cleanly
from tests.tagging.commands import DISCOVER, decide, labelfold, table

MEASURES = ["precision", "recall", "f1"]


@pytest.fixture
def later(found):
    """Tagged rows that were not in the fit, some without text, as later.csv."""
    rows = table("tickets.csv")[:200]
    rows["body"] = rows["body"] + " <b>Today</b> & now"
    rows.loc[:9, "body"] = "?"
    rows.to_csv("later.csv", index=False)
    return rows


def scores(arguments="later.csv"):
    said = labelfold(f"evaluate found {arguments} --out scores.csv").stdout
    return table("scores.csv").set_index("tag"), said


@pytest.mark.parametrize("options", ["", "--min-precision 0.85", "--at-least-one"])
def test_it_agrees_with_scikit_learn_on_the_output_of_apply(later, options):
    decide("add", "discount")
    later.loc[20:24, "tags"] = "praise"
    later.to_csv("later.csv", index=False)
    found, said = scores(f"later.csv {options}")
    labelfold(f"apply found later.csv --out out.csv {options}")
    true, given = (
        table("out.csv")[column]
        .str.get_dummies(sep)
        .reindex(columns=found.index[:-1], fill_value=0)
        for column, sep in (("tags", ", "), ("predicted_tags", "; "))
    )
    each = precision_recall_fscore_support(true, given, zero_division=0)
    assert_allclose(found[[*MEASURES, "support"]][:-1].T, each, atol=1e-6)
    micro = precision_recall_fscore_support(true, given, average="micro")[:3]
    assert_allclose(found.loc["(overall)", MEASURES], micro, atol=1e-6)
    for measure in MEASURES:
        assert found[measure].between(found[f"{measure}_low"], found[f"{measure}_high"]).all()
    assert len(found) == 8
    assert "always missed: praise" in said
    assert "always counted as wrong: discount" in said


def test_rows_of_the_fit_are_left_out(later):
    pd.concat([table("tickets.csv")[300:350], later]).to_csv("mixed.csv", index=False)
    found, said = scores("mixed.csv")
    assert found.equals(scores()[0])
    assert "Left out 50 of 250 rows, which were in the fit." in said
    assert "Rows with a near-duplicate in the fit" in said
    with pytest.raises(DataError, match=r"Every row of tickets\.csv was in the fit"):
        scores("tickets.csv")


def test_other_layouts_of_the_file_give_the_same_scores(later):
    expected = scores()[0]
    lines = later.assign(tags=later["tags"].str.upper().str.split(", ")).explode("tags")
    lines.to_csv("long.csv", index=False)
    assert scores("long.csv")[0].equals(expected)
    later[["tags", "body"]].set_axis(["t", "b"], axis=1).to_parquet("other.parquet")
    assert scores("other.parquet --labels t --text b")[0].equals(expected)


def test_words_that_are_joined_otherwise_name_the_same_tag(later):
    decide("rename", "shipping", to="late parcel")
    expected = scores()[0]
    later["tags"] = later["tags"].str.replace("shipping", "Late_parcel")
    later.to_csv("later.csv", index=False)
    found, said = scores()
    assert found.equals(expected)
    assert "Late_parcel = late parcel" in said


def test_the_files_tags_follow_the_decisions(later):
    decide("rename", "shipping", to="delivery")
    decide("merge", "refund", into="billing")
    decide("reject", "crash")
    support = scores()[0]["support"]
    assert set(support.index) == {"delivery", "billing", "login", "(overall)"}
    assert support["billing"] == later["tags"].str.contains("billing|refund").sum()


def test_a_file_may_keep_its_columns_of_tags_though_an_export_changed_them(later):
    for name, rows in {"tickets": table("tickets.csv")[:400], "later": later}.items():
        flags = rows["tags"].str.get_dummies(", ")[["billing", "refund", "login"]]
        rows[["id", "body"]].join(flags).to_csv(f"{name}.csv", index=False)
    options = "--text body --labels billing,refund,login --n-latent 1 --out found --replace"
    labelfold(f"discover tickets.csv {options}")
    decide("merge", "refund", into="billing")
    decide("rename", "login", to="access")
    labelfold("export found --out next.csv")
    labelfold(f"discover next.csv {options}")
    support = scores()[0]["support"]
    assert support["billing"] == later["tags"].str.contains("billing|refund").sum()
    assert support["access"] == later["tags"].str.contains("login").sum()


def test_predictions_are_no_truth(later):
    labelfold("apply found later.csv --out out.csv")
    with pytest.raises(DataError, match="a model gave"):
        scores("out.csv --labels predicted_tags")


def test_an_earlier_fit_is_measured_on_the_same_rows(later):
    first = scores()[0]
    tickets = table("tickets.csv")
    tickets["tags"] = np.random.default_rng(0).permutation(tickets["tags"])
    tickets.to_csv("tickets.csv", index=False)
    labelfold(f"{DISCOVER} --n-latent 1")
    found, said = scores("later.csv --fit 1")
    assert_allclose(found.loc[first.index, "earlier_f1"], first["f1"])
    assert "fit 2 is worse" in said
    page = assert_opens_cleanly(Path("scores.html"))
    assert page.count("<polyline") == 2
    assert "The surest wrong tags" in page


def test_nothing_of_the_users_is_overwritten(later):
    Path("scores.html").write_text("mine")
    for out in ("scores.csv", "later.csv", "found/tags.csv", "found/model.json"):
        with pytest.raises(ConfigError):
            labelfold(f"evaluate found later.csv --out {out}")
    assert Path("scores.html").read_text() == "mine"
    assert "found/evaluation.html" in labelfold("evaluate found later.csv").stdout
