"""Export, fit on the export, and export again."""

from pathlib import Path

import pandas as pd
import pytest

from labelfold.errors import DataError
from labelfold.files import remove
from labelfold.tagging import Tagger
from labelfold.tagging.project import Project
from tests.tagging.commands import DISCOVER, decide, exported, f1, labelfold, proposal_on, table

EXPORT = "How do I export my report to Excel?"


def fit_on_export(change=lambda rows: rows, options=""):
    change(table("exported.csv")).to_csv("back.csv", index=False)
    return labelfold(f"{DISCOVER.replace('tickets', 'back')} --n-latent 4 {options}")


def having(name, tags):
    return set(tags.index[tags.map(lambda each: name in each)])


def test_a_removed_name_can_be_reused_and_two_can_swap(found):
    first = exported()
    decide("reject", "crash")
    decide("rename", "login", to="crash")
    for old, new in [("billing", "x"), ("refund", "billing"), ("x", "refund")]:
        decide("rename", old, to=new)
    before = exported()
    fit_on_export(lambda rows: rows[::-1])
    assert exported().sort_index().equals(before)
    for old, new in [("login", "crash"), ("billing", "refund"), ("refund", "billing")]:
        assert having(new, before) == having(old, first)
    assert Tagger.load(found).predict(["I want my money back."]) == [["billing"]]
    (found / "decisions.jsonl").write_text("")
    assert exported().sort_index().equals(first)


def test_a_merge_is_a_union_whatever_was_denied_before(found):
    key = min(having("refund", tags := exported()) & having("billing", tags))
    decide("no", "billing", id=key)
    decide("merge", "refund", into="billing")
    assert "billing" in exported()[key]
    fit_on_export()
    assert "billing" in exported()[key]


def test_a_merged_proposal_takes_no_later_one_of_its_name(found):
    handle = proposal_on("export")
    name = table("found/new_labels.csv").set_index("label")["name"][handle]
    decide("merge", handle, into="crash")
    before = exported()
    new = [f"Customs hold the {name} licence for ship {n}" for n in range(40)]
    added = pd.DataFrame({"id": range(40), "body": new})
    fit_on_export(lambda rows: pd.concat([rows, added]))
    after = exported()
    assert after[before.index].equals(before)
    project = Project.open(found)
    assert [len(tag.group) for tag in project.tags if tag.name == "crash"] == [2]
    assert not any(tag.decided for tag in project.proposals)


def test_a_correction_in_the_export_holds_even_if_it_takes_back_the_only_answer(found):
    key = min(having("login", exported()))
    decide("no", "login", id=key)
    assert "login" not in exported()[key]
    table("tickets.csv").to_csv("exported.csv", index=False)
    result = labelfold(f"{DISCOVER.replace('tickets', 'exported')} --n-latent 1")
    assert "edited in the file: 1." in result.stderr
    labelfold("export found --out again.csv")
    assert "login" in table("again.csv").set_index("id")["tags"][key]
    decide("no", "login", id=key)
    labelfold("export found --out again.csv")
    assert "login" not in table("again.csv").set_index("id")["tags"][key]


@pytest.mark.parametrize("keeps_column", [True, False])
def test_a_model_s_tags_come_back_as_a_model_s(found, keeps_column):
    decide("rename", handle := proposal_on("export"), to="exports")
    decide("accept", handle)
    before = exported()
    guessed = table("exported.csv").set_index("id")["tags_from_model"]
    assert set(guessed.index[guessed == "exports"]) == having("exports", before) != set()
    fit_on_export(lambda rows: rows if keeps_column else rows.drop(columns="tags_from_model"))
    assert table("found/tags.csv").set_index("tag")["verdict"]["exports"] == "unverified"
    assert exported().equals(before)
    assert table("exported.csv").set_index("id")["tags_from_model"].equals(guessed)
    (found / "decisions.jsonl").write_text("")
    assert not having("exports", exported())


def test_another_folder_knows_them_too_and_can_give_them(found):
    decide("rename", handle := proposal_on("export"), to="exports")
    decide("accept", handle)
    exported()
    rows = table("exported.csv")
    rows.loc[rows.index[rows["tags"] == ""][0], "tags"] = "exports"
    rows.to_csv("back.csv", index=False)
    labelfold("discover back.csv --labels tags --ignore id --n-latent 1 --out other")
    assert table("other/tags.csv").set_index("tag")["verdict"]["exports"] == "unverified"
    assert Tagger.load("other").predict([EXPORT]) == [["exports"]]
    labelfold("export other --out again.csv")
    assert table("again.csv").equals(rows)


def test_a_fit_changes_no_row_of_a_taught_tag(found):
    decide("add", "voucher")
    tickets = table("tickets.csv")
    for key in tickets["id"][tickets["body"].str.contains("coupon")][:4]:
        decide("yes", "voucher", id=key)
    before = exported()
    new = table("new_tickets.csv")
    fit_on_export(lambda rows: pd.concat([new, rows[:450]])[::-1])
    after = exported()
    assert after[before.index[:450]].equals(before[:450])
    predicted = pd.Series(Tagger.load(found).predict(new["body"]), new["id"])
    assert having("voucher", after[new["id"]]) == having("voucher", predicted) != set()


def test_yesterday_s_export_and_the_first_file_can_both_come_back(found):
    decide("rename", "login", to="access")
    exported()
    Path("exported.csv").rename("yesterday.csv")
    decide("rename", "crash", to="login")
    decide("merge", "refund", into="billing")
    today = exported()
    for name in ("yesterday", "tickets"):
        labelfold(f"{DISCOVER.replace('tickets', name)} --n-latent 1")
        assert exported().equals(today)


def test_decisions_outlive_a_grown_and_reordered_file(found):
    export, privacy = proposal_on("export"), proposal_on("personal")
    before = table("found/new_labels.csv").set_index("label")["name"]
    tickets = table("tickets.csv")
    row = tickets.index[tickets["tags"] == "login"][0]
    decide("rename", export, to="exports")
    decide("accept", export)
    decide("reject", privacy)
    decide("no", "login", row=int(row) + 1)
    pd.concat([tickets, table("new_tickets.csv")])[::-1].to_csv("tickets.csv", index=False)
    labelfold(DISCOVER)

    rows, after = table("found/assignments.csv"), table("found/new_labels.csv")
    assert f1(rows["known_tags"].str.contains("exports"), rows["text"].str.contains("export")) > 0.8
    assert rows.set_index("id")["known_tags"][tickets["id"][row]] == ""
    for word in ("export", "personal"):
        assert all(f1(rows[k] == 1, rows["text"].str.contains(word)) < 0.6 for k in after["label"])
    kept = after[after["label"].isin(before.index)]
    assert proposal_on("discount") in set(kept["label"])
    assert kept["name"].tolist() == before[kept["label"]].tolist()


def test_a_label_outlives_its_columns_and_its_method(found):
    labelfold(f"{DISCOVER} --method nmf --n-latent 8")
    decide("rename", export := proposal_on("export"), to="exports")
    decide("accept", export)
    before = exported()
    table("tickets.csv").rename(columns={"body": "message"}).to_csv("tickets.csv", index=False)
    labelfold(f"{DISCOVER.replace('body', 'message')} --n-latent 1")
    assert exported().equals(before)
    assert Tagger.load(found).predict([EXPORT]) == [["exports"]]


def test_decisions_that_were_carried_out_in_the_owner_s_system_take_effect_once(found):
    decide("reject", "crash")
    decide("rename", "login", to="crash")
    expected = table("tickets.csv").set_index("id")["tags"].str.contains("login")
    tickets = table("tickets.csv")
    tickets["tags"] = tickets["tags"].str.replace("crash", "").str.replace("login", "crash")
    tickets.to_csv("tickets.csv", index=False)
    labelfold(f"{DISCOVER} --n-latent 1")
    assert having("crash", exported()) == set(expected.index[expected])


def test_a_separator_that_one_export_needed_is_not_forced_on_the_first_file(found):
    tickets = table("tickets.csv")
    tickets.assign(tags=tickets["tags"].str.replace(", ", "#")).to_csv("tickets.csv", index=False)
    labelfold(command := f"{DISCOVER} --n-latent 1 --tag-separator #")
    before = exported("#")
    labelfold("export found --out lists.jsonl")
    for name in ("lists.jsonl", "tickets.csv"):
        assert "edited" not in labelfold(command.replace("tickets.csv", name)).stderr
    assert exported("#").equals(before)


def login_rows(path):
    rows = table(path).set_index("id")
    return set(rows.index[rows["tags"].str.contains("login")])


@pytest.mark.parametrize(
    ("name", "n_denied", "n_in_file", "stems_from"),
    [
        ("saved-as.csv", 7, 3, "exported"),
        ("elsewhere/exported.csv", 1, 0, "exported"),
        ("exported.csv", 6, 0, "tickets"),
        ("tickets.csv", 3, 1, "tickets"),
        ("tickets.csv", 3, 2, None),
        ("saved-as.csv", 1, 0, None),
    ],
)
def test_a_table_with_only_some_exported_answers(found, name, n_denied, n_in_file, stems_from):
    every = sorted(login_rows("tickets.csv"))
    for key in every[:n_denied]:
        decide("no", "login", id=key)
    exported()
    rows = table("tickets.csv")
    rows.loc[rows["id"].isin(every[:n_in_file]), "tags"] = rows["tags"].str.replace("login", "")
    Path("elsewhere").mkdir()
    rows.to_csv(name, index=False)
    command = f"{DISCOVER.replace('tickets.csv', name)} --n-latent 1"
    if stems_from is None:
        with pytest.raises(DataError, match=r"--based-on exported\.csv.*tickets\.csv"):
            labelfold(command)
        command += " --based-on exported.csv"
    labelfold(command)
    labelfold("export found --out again.csv")
    assert login_rows("again.csv") == set(
        every[n_denied if stems_from == "tickets" else n_in_file :]
    )


def test_an_export_may_be_moved_over_the_one_that_was_fitted(found):
    first = exported()
    labelfold(command := f"{DISCOVER.replace('tickets', 'exported')} --n-latent 1")
    decide("no", "login", id=min(having("login", first)))
    labelfold("export found --out next.csv")
    Path("next.csv").replace("exported.csv")
    labelfold(command)
    (found / "decisions.jsonl").write_text("")
    labelfold("export found --out again.csv")
    assert login_rows("again.csv") == having("login", first)


def test_an_export_is_understood_when_only_the_decisions_are_left(found):
    decide("reject", "crash")
    decide("rename", "login", to="crash")
    before = exported()
    for path in found.iterdir():
        if path.name != "decisions.jsonl":
            remove(path)
    fit_on_export()
    assert exported().equals(before)


def test_an_answer_waits_for_its_row(found):
    new = table("new_tickets.csv")
    decide("yes", "crash", id=new["id"][0])
    exported()
    fit_on_export(lambda rows: pd.concat([rows, new]))
    assert "crash" in exported()[new["id"][0]]
