"""``discover --tag-list``: tags on no row, and parents."""

import re
from pathlib import Path

import pytest

from labelfold.errors import DataError
from labelfold.tagging import Tagger
from labelfold.tagging.project import Project
from tests.tagging.commands import DISCOVER, decide, exported, f1, labelfold, table

LIST = """tag,name,description,parent
billing,,,
refund,,Money back,billing
X.17,export,"Spreadsheets, CSV and Excel",
X.18,discount,Coupons and vouchers,billing
"""
WITH_LIST = f"{DISCOVER} --tag-list list.csv --n-latent 1"
COUPON = "My coupon gives no discount"


@pytest.fixture
def listed(found):
    Path("list.csv").write_text(LIST)
    labelfold(WITH_LIST)
    return found


def test_a_tag_on_no_row_is_found_from_the_list_and_brings_its_parent(listed):
    tags, tickets = exported(), table("tickets.csv").set_index("id")
    assert f1(tags.map(lambda t: "X.17" in t), tickets["body"].str.contains("export")) > 0.8
    guessed = table("exported.csv").set_index("id")["tags_from_model"]
    children = tags.index[tags.map(lambda each: "X.18" in each)]
    assert all("billing" in tags[key] for key in children)
    assert ["billing" in guessed[k] for k in children] == [
        "billing" not in tickets["tags"][k] for k in children
    ]
    # The file's own tags are only audited.
    assert {"refund"} in tags.tolist()

    tagger = Tagger.load(listed)
    assert tagger.predict([COUPON, "I want my money back."]) == [
        ["billing", "X.18"],
        ["billing", "refund"],
    ]
    chances = tagger.predict_proba(tickets["body"])
    assert (chances["billing"] >= chances[["refund", "X.18"]].max(axis=1)).all()

    decide("no", "billing", id=(key := guessed.index[guessed.str.contains("billing")][0]))
    assert not exported()[key] & {"billing", "X.18"}


def test_a_yes_to_a_child_keeps_or_brings_its_parent(listed):
    tags, rows = exported(), table("exported.csv").set_index("id")
    implied = rows.index[rows["tags_from_model"].str.contains("billing")][0]
    missed, typed = tags.index[tags == {"login"}][:2]
    for key, chosen_by in [(implied, "check"), (missed, "person")]:
        decide("yes", "X.18", id=key, chosen_by=chosen_by)
    assert all(exported()[key] >= {"billing", "X.18"} for key in (implied, missed))
    # What is typed into the file stays as it is typed.
    rows = table("exported.csv").set_index("id")
    rows.loc[typed, "tags"] = "login, X.18"
    rows.to_csv("back.csv")
    labelfold(WITH_LIST.replace("tickets", "back"))
    assert exported()[typed] == {"login", "X.18"}


def test_a_list_that_spells_a_tag_otherwise_is_pointed_out(found):
    Path("list.csv").write_text("tag\nbilling\nrefunds\n")
    output = labelfold(WITH_LIST).output
    assert "Listed tags: 2, 0 with a description, 0 with a parent." in output
    assert "Listed but on no row, so a model chooses their rows: refunds." in output
    assert re.search("On rows but not listed: (?!.*billing).*refund", output)


@pytest.mark.parametrize("first", ["tickets.csv", "some.csv --labels tags"])
def test_a_listed_tag_is_learnt_from_the_file_once_that_has_it(found, first):
    tickets = table("tickets.csv")[:400]
    tickets.to_csv("tickets.csv", index=False)
    tickets.assign(tags=tickets["tags"].str.replace("refund", "")).to_csv("some.csv", index=False)
    Path("list.csv").write_text("tag,description\nrefund,My money or my password\n")
    options = "--text body --id id --n-latent 1 --out two"
    labelfold(f"discover {first} {options} --tag-list list.csv")
    labelfold(f"discover tickets.csv --labels tags {options}")
    refund = table("two/tags.csv").set_index("tag").loc["refund"]
    assert refund["support"] == tickets["tags"].str.contains("refund").sum()
    assert refund["verdict"] in ("suggest", "unattended")


def test_the_list_still_means_its_tags_after_decisions_and_an_export(listed):
    decide("rename", "X.17", to="exports")
    decide("reject", "X.18")
    decide("move", "refund")
    before = exported()
    labelfold(WITH_LIST.replace("tickets", "exported"))
    labelfold("export found --out again.csv")
    assert table("again.csv").equals(table("exported.csv"))
    tags = {tag.name: tag for tag in Project.open(listed).tags}
    assert tags.keys() == set().union(*before)
    assert (tags["exports"].title, tags["refund"].parent) == ("export", None)


def test_a_cycle_is_refused_before_the_fit(found):
    Path("list.csv").write_text(LIST.replace("billing,,,", "billing,,,refund"))
    with pytest.raises(DataError, match="cycle"):
        labelfold(WITH_LIST)
    assert len(Project.open(found).folder.history()) == 1


@pytest.mark.parametrize(("deleted", "left"), [("billing", "X.18"), ("X.18", "billing")])
def test_deleting_a_parent_or_a_child_by_hand_leaves_the_other(listed, deleted, left):
    tags, rows = exported(), table("exported.csv").set_index("id")
    key = rows.index[(tags == {deleted, left}) & rows["tags_from_model"].str.contains("billing")][0]
    rows.loc[key, ["tags", "tags_from_model"]] = left
    rows.to_csv("back.csv")
    labelfold(WITH_LIST.replace("tickets", "back"))
    assert exported()[key] == {left}


def test_a_description_helps_a_rare_tag(found):
    tickets = table("tickets.csv")[:300]
    on_topic = tickets["body"].str.contains("coupon")
    tickets.loc[tickets.index[on_topic][:2], "tags"] = "X.18"
    tickets.drop(tickets.index[on_topic][2:]).to_csv("few.csv", index=False)
    Path("list.csv").write_text("tag,description\nX.18,promo codes and gift cards\n")
    chances = []
    for out, option in [("plain", ""), ("described", "--tag-list list.csv")]:
        labelfold(f"discover few.csv --text body --labels tags --n-latent 1 {option} --out {out}")
        stack = Project.open(Path(out)).fit.known.stack
        chances.append(stack.predict_proba(["My card"])[0, stack.label_names_.index("X.18")])
    assert chances[1] > chances[0]
