import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from labelfold.errors import DataError, LabelfoldError
from labelfold.features import Texts
from labelfold.tagging import Tagger
from labelfold.tagging.audit.drift import SAMPLE, TextSample
from tests.tagging.commands import DISCOVER, decide, labelfold, proposal_on, table

TEXTS = ["My parcel is late", "The CSV export is empty", "My coupon gives no discount", "zebra"]


def test_the_tagger_follows_the_decisions_without_the_first_file(found):
    (found.parent / "tickets.csv").unlink()
    assert Tagger.load(found).predict(TEXTS[:3]) == [["shipping"], [], []]
    decide("rename", "shipping", to="delivery")
    decide("merge", proposal_on("export"), into="crash")
    decide("add", "discount")
    decide("reject", "login")
    tagger = Tagger.load("found")
    assert tagger.predict(TEXTS[:3]) == [["delivery"], ["crash"], ["discount"]]
    assert set(tagger.predict_proba(TEXTS)) == {
        "billing",
        "crash",
        "delivery",
        "discount",
        "refund",
    }
    assert tagger.predict([]) == []
    html = "<html><style>.parcel { courier: late }</style><p>My coupon gives no discount</p></html>"
    assert tagger.predict_proba([html]).equals(tagger.predict_proba(TEXTS[2:3]))
    decide("threshold", "delivery", value=1)
    decide("accept", "unicorns")
    with pytest.warns(UserWarning, match="line 6: there is no tag"):
        assert Tagger.load(found).predict(TEXTS[:1]) == [[]]


def test_a_minimum_precision_is_met_and_at_least_one_fills_the_gaps(found):
    tickets = table("tickets.csv")
    # Every second row on a parcel loses its tag, so that tag is right half of the time.
    tickets.loc[::2, "tags"] = tickets["tags"].str.replace("shipping", "")
    tickets.to_csv("tickets.csv", index=False)
    labelfold(f"{DISCOVER} --n-latent 1")
    tagger, texts = Tagger.load(found), [TEXTS[0], "The login page rejects my password."]
    assert tagger.predict(texts, min_precision=0.8) == [[], ["login"]]
    assert tagger.predict(texts, min_precision=0.8, at_least_one=True) == [["shipping"], ["login"]]
    pd.DataFrame({"body": texts}).to_csv("new.csv", index=False)
    said = labelfold("apply found new.csv --out out.csv --min-precision 0.8 --at-least-one").output
    assert "--at-least-one gave 1 such" in said


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet", "jsonl"])
def test_apply_keeps_every_column(found, suffix):
    new = pd.DataFrame(
        {"p_login": ["007", "x", "y", "z"], "body": [f" {text}\n" for text in TEXTS]}
    )
    new.to_csv("new.csv", index=False)
    labelfold(f"apply found new.csv --out out.{suffix}")
    result = {
        "csv": pd.read_csv,
        "tsv": lambda path: pd.read_csv(path, sep="\t"),
        "xlsx": pd.read_excel,
        "parquet": pd.read_parquet,
        "jsonl": lambda path: pd.read_json(path, lines=True),
    }[suffix](f"out.{suffix}")
    assert result.iloc[:, :2].equals(new)
    assert list(result["predicted_tags"][0]) in (["shipping"], list("shipping"))
    assert_allclose(result.iloc[:, 4:], Tagger.load(found).predict_proba(TEXTS), atol=1e-3)


def test_tagging_a_tagged_file_says_where_the_new_tags_are(found):
    pd.DataFrame({"body": TEXTS}).to_csv("new.csv", index=False)
    assert "new ones" not in labelfold("apply found new.csv --out once.csv").output
    assert "new ones are predicted_tags_2" in labelfold("apply found once.csv --out 2.csv").output


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_no_rows_give_an_empty_result(found, suffix):
    (found.parent / "new.csv").write_text("id,message\n")
    labelfold(f"apply found new.csv --text message --no-probabilities --out out.{suffix}")
    result = getattr(pd, f"read_{suffix}")(f"out.{suffix}")
    assert (list(result), len(result)) == (["id", "message", "predicted_tags", "needs_review"], 0)


@pytest.mark.parametrize("name", ["new.csv", "new.jsonl"])
def test_an_empty_file_gives_an_empty_result(found, name):
    (found.parent / name).touch()
    labelfold(f"apply found {name} --no-probabilities --out out.csv")
    assert table("out.csv").to_dict("list") == {
        "body": [],
        "predicted_tags": [],
        "needs_review": [],
    }


def test_a_new_file_may_have_the_header_that_the_first_lacked(found):
    table("tickets.csv")[["body", "tags"]][:150].to_csv("bare.csv", header=False, index=False)
    labelfold("discover bare.csv --columns body,tags --text body --labels tags --n-latent 1")
    for content in (f"id,body\n7,{TEXTS[0]}\n", f"{TEXTS[0]},\n"):
        (found.parent / "new.csv").write_text(content)
        labelfold("apply discovered new.csv --out out.csv")
        assert table("out.csv")["predicted_tags"].tolist() == ["shipping"]


def test_undoing_what_the_model_has_learnt_asks_for_a_new_fit(found):
    decide("merge", "refund", into="billing")
    decide("reject", "crash")
    labelfold(f"{DISCOVER} --n-latent 1")
    assert "out of date" not in labelfold("apply found new_tickets.csv --out out.csv").stdout
    (found / "decisions.jsonl").write_text("")
    with pytest.warns(UserWarning, match="out of date for 'billing', 'crash', 'refund'"):
        Tagger.load(found)


def test_several_processes_keep_the_order(found, monkeypatch):
    monkeypatch.setattr("labelfold.tagging.workers._PIECES_IN_ONE_PROCESS", 1)
    texts = np.random.default_rng(0).choice(TEXTS, 16_000)
    pd.DataFrame({"body": texts}).to_csv("new.csv", index=False)
    labelfold("apply found new.csv --jobs 2 --out out.csv")
    result = table("out.csv")
    assert result["body"].tolist() == texts.tolist()
    assert ((result["predicted_tags"] == "shipping") == (texts == TEXTS[0])).all()


def test_a_new_subject_is_named_and_old_ones_are_not(found):
    assert "rare before" not in labelfold("apply found new_tickets.csv --out out.csv").stdout
    loans = [f"What is the rate of a mortgage over {years} years?" for years in range(8)]
    pd.DataFrame({"body": [*table("new_tickets.csv")["body"], *loans]}).to_csv("new.csv")
    lines = labelfold("apply found new.csv --out out.csv").stdout.splitlines()
    (subject,) = [line for line in lines if "of the rows" in line]
    assert "mortgage" in subject
    assert "28.6% of the rows, against 0.0% before" in subject


def test_the_sample_of_a_stream_is_even_and_bounded():
    sample = TextSample()
    for start in range(0, 99_000, 3001):
        sample.add(range(start, start + 3001))
    assert sample.texts == list(range(0, 99_033, 16))
    assert len(sample.texts) <= SAMPLE


@pytest.mark.parametrize("out", ["new_tickets.csv", "tickets.csv", "found/decisions.jsonl"])
def test_no_input_is_overwritten(found, out):
    with pytest.raises(LabelfoldError, match="is an input"):
        labelfold(f"apply found new_tickets.csv --out {out}")


def test_numbers_and_categories_are_found_by_name(found):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"size": rng.normal(size=120), "plan": rng.choice(["free", "paid"], 120)})
    rows["tags"] = np.where(
        rows["plan"] == "paid", "invoice", np.where(rows["size"] > 0, "big", "")
    )
    rows.to_csv("rows.csv", index=False)
    labelfold("discover rows.csv --labels tags --out out")
    decide("add", "tiny", folder="out")
    for row in rows["size"].sort_values().index[[0, 1, 2, 3, -1, -2, -3, -4]]:
        decide("yes" if rows["size"][row] < 0 else "no", "tiny", folder="out", row=row + 1)
    tagger = Tagger.load("out")
    new = pd.DataFrame({"plan": ["Paid", "free"], "other": 1, "size": [-2.5, 2]})
    assert tagger.predict(new) == [["invoice", "tiny"], ["big"]]
    with pytest.raises(DataError, match="no column 'plan'"):
        tagger.predict(new[["size"]])


def test_text_vectors_and_categories_all_reach_the_stored_model(found):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {"plan": rng.choice(["free", "paid"], 150), "vector": list(rng.normal(size=(150, 2)))}
    )
    rows["body"] = [
        " ".join(rng.choice(["late", "parcel", "broken", "lamp", "box"], 3)) for _ in range(150)
    ]
    facts = {
        "invoice": rows.plan == "paid",
        "late": rows.body.str.contains("late"),
        "east": rows.vector.str[0] > 0,
    }
    rows["tags"] = [list(row.index[row]) for _, row in pd.DataFrame(facts).iterrows()]
    rows.to_parquet("rows.parquet")
    columns = "--labels tags --text body --categories plan --vectors vector"
    labelfold(f"discover rows.parquet {columns} --out out")
    new = {
        "body": ["late parcel box", "broken lamp box"],
        "plan": ["free", "paid"],
        "vector": [[2.0, 0], [-2.0, 0]],
    }
    pd.DataFrame(new).to_parquet("new.parquet")
    labelfold("apply out new.parquet --out tagged.parquet")
    assert list(map(set, pd.read_parquet("tagged.parquet").predicted_tags)) == [
        {"east", "late"},
        {"invoice"},
    ]


def test_ready_made_vectors(found):
    tickets = table("tickets.csv")[:150]
    vectors = np.random.default_rng(0).normal(size=(150, 8))
    tickets.assign(tags=np.where(vectors[:, 0] > 0, "up", "down"), v=list(vectors)).to_parquet(
        "v.parquet"
    )
    labelfold("discover v.parquet --text body --labels tags --vectors v --n-latent 2 --out out")
    tagger = Tagger.load("out")
    assert tagger.predict(Texts(["?", "?"], np.outer([1, -1], np.eye(8)[0]))) == [["up"], ["down"]]
    with pytest.raises(DataError, match="ready-made vectors"):
        tagger.predict(["?"])
