"""The files of a folder: their format, their history, their owners and their modes."""

import json
import re
import shutil
import stat
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from labelfold.errors import ArtifactError, ConfigError, DataError
from labelfold.features.texts import TEXT
from labelfold.tagging import Tagger
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.scorers import Description
from labelfold.tagging.store.records import read_record, write_record
from labelfold.tagging.store.schema import FIELDS
from tests.tagging.commands import DISCOVER, decide, exported, f1, labelfold, proposal_on, table

EXPORT = "How do I export my report to Excel?"
HOMES = ["a flat", "my house", "a farm", "our shop", "land"]
QUICK = f"{DISCOVER} --n-latent 1"


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def test_a_record_gives_back_what_it_got(tmp_path):
    frame = pd.DataFrame({"t": ["é\0", ""], "n": [1.5, np.nan], "c": pd.Categorical(["x", None])})
    rows = Rows(frame, list(frame))
    value = {(1, "k"): [rows, rows, Description("a", ("b",)), sparse.eye_array(2, format="csr")]}
    write_record(tmp_path / "a", value)
    ((first, second, description, matrix),) = read_record(tmp_path / "a").values()
    assert first is second
    pd.testing.assert_frame_equal(first.raw, frame.astype({"t": TEXT}))
    assert description == Description("a", ("b",))
    assert matrix.toarray().tolist() == [[1, 0], [0, 1]]


def test_the_folder_names_no_code_and_the_manual_names_every_kind(found):
    manual = (Path(__file__).parents[2] / "docs/reference/tagging-folder.md").read_text()
    assert [kind for kind in FIELDS if f"`{kind}`" not in manual] == []
    for path in found.glob("fits/**/*.json"):
        assert not re.search(r'labelfold\.|"_\w+":', path.read_text()), path
    with np.load(found / "fits/1/known.npz") as arrays:
        assert "known.stack.thresholds" in arrays


@pytest.mark.parametrize("command", [DISCOVER, "review found", "export found --out a.csv"])
def test_a_newer_format_is_refused_by_name(found, command):
    (found / "model.json").write_text('{"format": 99, "labelfold": "7.0"}')
    with pytest.raises(ArtifactError, match=r"format 99, from labelfold 7\.0"):
        labelfold(command)


def test_a_failed_fit_leaves_the_old_model(found, monkeypatch):
    def fail(*arguments):
        raise OSError("No space left on device")

    before = Tagger.load(found).predict_proba([EXPORT])
    monkeypatch.setattr("labelfold.tagging.store.folder.write_text", fail)
    with pytest.raises(OSError, match="No space"):
        labelfold(f"{DISCOVER} --method nmf --seed 1")
    assert Tagger.load(found).predict_proba([EXPORT]).equals(before)


def test_every_fit_is_kept_until_it_is_pruned(found):
    before = Tagger.load(found).predict_proba([EXPORT])
    tickets = table("tickets.csv")
    asks = ["Is there", "Who offers", "Can I get", "Tell me about", "I need", "We seek"]
    loans = [f"{ask} a mortgage for {what}" for ask in asks for what in HOMES]
    added = pd.DataFrame({"id": range(30), "body": loans})
    pd.concat([tickets[:400], added]).to_csv("tickets.csv", index=False)
    labelfold(DISCOVER)
    decide("rename", handle := proposal_on("mortgage"), to="loans")
    decide("accept", handle)
    later = Tagger.load(found).predict_proba([EXPORT, loans[0]])
    assert later["loans"][1] > 0.3 > later["loans"][0]
    assert not later[before.columns][:1].equals(before)

    assert "as fit 3: 600 rows" in labelfold("restore found 1").stdout
    restored = Tagger.load(found).predict_proba([EXPORT, loans[0]])
    assert restored[before.columns][:1].to_numpy() == pytest.approx(before.to_numpy(), abs=1e-6)
    assert restored["loans"].equals(later["loans"])
    assert len(table("found/assignments.csv")) == 600
    lines = [line.split() for line in labelfold("history found").stdout.splitlines()[2:5]]
    assert [(line[0], line[3], line[4]) for line in lines] == [
        ("1", "600", "5"),
        ("2", "430", "5"),
        ("3*", "600", "5"),
    ]
    assert "Deleted 2" in labelfold("history found --keep 1").stdout
    assert Tagger.load(found).predict_proba([EXPORT, loans[0]]).equals(restored)
    with pytest.raises(ArtifactError, match=r"no fit 2\. Those that it keeps: 3"):
        labelfold("restore found 2")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.assign(body=rows["body"].str[::-1]), "600 of its 600"),
        (lambda rows: rows[:150], "450 of its 600"),
        (lambda rows: rows.assign(tags=rows["tags"].str.extract("(login)")), "4 of its 5 known"),
    ],
)
def test_a_fit_that_loses_most_needs_a_flag(found, change, message):
    change(table("tickets.csv")).to_csv("tickets.csv", index=False)
    with pytest.raises(ConfigError, match=f"{message}.*--replace"):
        labelfold(QUICK)
    assert len(Tagger.load(found).tags) == 5
    labelfold(f"{QUICK} --replace")


@pytest.mark.parametrize("name", ["fits/2/known.npz", "model.json"])
def test_a_damaged_fit_gives_way_to_another(found, name):
    labelfold(QUICK)
    with pytest.raises(ConfigError, match="is an input"):
        labelfold(f"export found --out {(found / name).with_suffix('.json')}")
    (found / name).write_bytes(b"PK")
    with pytest.raises(ArtifactError, match=r"damaged.*labelfold restore"):
        Tagger.load(found)
    labelfold("restore found 1")
    assert len(Tagger.load(found).tags) == 5


def test_the_decisions_alone_rebuild_a_folder(found):
    decide("rename", handle := proposal_on("export"), to="exports")
    decide("accept", handle)
    Tagger.load(found)
    decide("accept", proposal_on("discount"))
    Path("other").mkdir()
    shutil.copy(found / "decisions.jsonl", "other")
    result = labelfold(DISCOVER.replace("found", "other"))
    assert "line 3: there is no tag or proposal" in result.stdout
    with pytest.warns(UserWarning, match="line 3"):
        tagger = Tagger.load("other")
    assert tagger.predict([EXPORT, "My coupon gives no discount"]) == [["exports"], []]


@pytest.mark.parametrize(
    "name", ["tags.csv", "report.html", "model.json", "fits", "found/tags.csv"]
)
def test_a_user_s_own_file_is_never_replaced(found, name):
    Path(name).write_text("mine")
    with pytest.raises((ConfigError, ArtifactError), match=name):
        labelfold(f"{QUICK} --out {Path(name).parent}")
    assert Path(name).read_text() == "mine"


def test_a_folder_is_private_and_modes_stay(found):
    assert (mode(found), mode(found / "fits"), mode(found / "decisions.jsonl")) == (
        0o700,
        0o700,
        0o600,
    )
    own = [Path(name) for name in ("model-0123abcd.npz", "fits/1/notes.txt")]
    own[1].parent.mkdir(parents=True)
    for path in own:
        path.write_text("mine")
    before = mode(".")
    labelfold(f"{QUICK} --out .")
    assert (mode("."), mode("assignments.csv"), mode("fits/2/rows.json")) == (before, 0o600, 0o600)
    for name, chosen in [("model.json", 0o640), ("report.html", 0o644), ("decisions.jsonl", 0o660)]:
        Path(name).chmod(chosen)
    decide("reject", "crash", folder=".")
    labelfold(f"{QUICK} --out .")
    names = "model.json", "report.html", "decisions.jsonl", "tags.csv", "fits/3", "fits/3/rows.json"
    assert list(map(mode, names)) == [0o640, 0o644, 0o660, 0o600, 0o750, 0o640]
    labelfold("history . --keep 1")
    assert [path.read_text() for path in own] == ["mine", "mine"]


def test_a_folder_of_the_first_release_opens(found):
    shutil.rmtree(found)
    shutil.copytree(Path(__file__).parent / "first_release", found)
    sheets = {path: path.read_bytes() for path in found.iterdir()}
    decide("rename", export := proposal_on("export"), to="exports")
    decide("accept", export)
    decide("no", "billing", row=1)
    assert Tagger.load(found).predict([EXPORT, "My parcel is late"]) == [["exports"], ["shipping"]]
    assert json.loads((found / "model.json").read_text())["format"] == 3
    with pytest.raises(DataError, match="give --text"):
        labelfold("apply found new_tickets.csv --out out.csv")
    assert "exports (" in labelfold("apply found new_tickets.csv --text body --out out.csv").stdout
    assert all(path.read_bytes() == content for path, content in sheets.items())
    with pytest.raises(ArtifactError, match="first release"):
        exported()
    labelfold(DISCOVER)
    has_it = exported().map(lambda tags: "exports" in tags).to_numpy()
    assert f1(has_it, table("tickets.csv")["body"].str.contains("export")) > 0.8
