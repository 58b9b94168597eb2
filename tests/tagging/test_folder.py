import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from labelfold.errors import ArtifactError, DataError
from labelfold.tagging import Tagger
from labelfold.tagging.folder.archive import read_archive, write_archive
from labelfold.tagging.learning.labels import Description
from labelfold.tagging.rows import Rows
from tests.tagging.commands import DISCOVER, decide, exported, f1, labelfold, proposal_on, table

EXPORT = "How do I export my report to Excel?"


def rewrite_tickets(change):
    change(table("tickets.csv")).to_csv("tickets.csv", index=False)


def test_an_archive_gives_back_what_it_got(tmp_path):
    frame = pd.DataFrame({"t": ["é\0", ""], "n": [1.5, np.nan], "c": pd.Categorical(["x", None])})
    rows = Rows(frame, list(frame))
    value = {(1, "k"): [rows, rows, Description("a", ("b",)), sparse.eye_array(2, format="csr")]}
    write_archive(tmp_path / "a.npz", {"part": value})
    ((first, second, description, matrix),) = read_archive(tmp_path / "a.npz", "part")[0].values()
    assert first is second
    pd.testing.assert_frame_equal(first.raw, frame)
    assert (description.name, description.examples) == ("a", ("b",))
    assert matrix.toarray().tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("name", ["fractions:Fraction", "labelfold.tagging.job:Path"])
def test_an_archive_holds_only_our_own_classes(tmp_path, name):
    text = json.dumps({"instance": [name, {}]}).encode()
    np.savez(tmp_path / "a.npz", **{"part.json": np.frombuffer(text, np.uint8)})
    with pytest.raises(ArtifactError, match="not one of labelfold's classes"):
        read_archive(tmp_path / "a.npz", "part")


@pytest.mark.parametrize("command", [DISCOVER, "review found", "export found --out a.csv"])
def test_a_newer_format_is_refused_by_name(found, command):
    (found / "model.json").write_text('{"format": 99, "labelfold": "7.0"}')
    with pytest.raises(ArtifactError, match=r"format 99, from labelfold 7\.0"):
        labelfold(command)


def test_decisions_outlive_a_grown_and_reordered_file(found):
    export, privacy = proposal_on("export"), proposal_on("personal")
    before = table("found/new_labels.csv").set_index("label")["name"]
    tickets = table("tickets.csv")
    row = tickets.index[tickets["tags"] == "login"][0]
    decide("rename", export, to="exports")
    decide("accept", export)
    decide("reject", privacy)
    decide("no", "login", row=int(row) + 1)
    rewrite_tickets(lambda old: pd.concat([old, table("new_tickets.csv")])[::-1])
    labelfold(DISCOVER)

    rows, after = table("found/assignments.csv"), table("found/new_labels.csv")
    assert f1(rows["known_tags"].str.contains("exports"), rows["text"].str.contains("export")) > 0.8
    assert rows.set_index("id")["known_tags"][tickets["id"][row]] == ""
    assert table("found/tags.csv").set_index("tag")["verdict"]["exports"] == "unverified"
    for word in ("export", "personal"):
        assert all(f1(rows[k] == 1, rows["text"].str.contains(word)) < 0.6 for k in after["label"])
    kept = after[after["label"].isin(before.index)]
    assert proposal_on("discount") in set(kept["label"])
    assert kept["name"].tolist() == before[kept["label"]].tolist()
    assert len(list(found.glob("model-*.npz"))) == 1


def test_a_label_outlives_its_columns_and_its_method(found):
    labelfold(f"{DISCOVER} --method nmf --n-latent 8")
    decide("rename", export := proposal_on("export"), to="exports")
    decide("accept", export)
    before = exported().map(lambda tags: "exports" in tags)
    rewrite_tickets(lambda old: old.rename(columns={"body": "message"}))
    labelfold(DISCOVER.replace("body", "message"))
    assert f1(exported().map(lambda tags: "exports" in tags), before) > 0.95


def test_a_failed_fit_leaves_the_old_model(found, monkeypatch):
    def fail(*arguments):
        raise OSError("No space left on device")

    before = Tagger.load(found).predict_proba([EXPORT])
    monkeypatch.setattr("labelfold.tagging.folder.project.write_text", fail)
    with pytest.raises(OSError, match="No space"):
        labelfold(f"{DISCOVER} --method nmf --seed 1")
    assert Tagger.load(found).predict_proba([EXPORT]).equals(before)


def test_the_decisions_alone_rebuild_a_folder(found):
    decide("accept", "new_7: export")
    decide("rename", "new_7: export", to="exports")
    next(found.glob("model-*.npz")).write_bytes(b"PK")
    with pytest.raises(ArtifactError, match=r"damaged.*Delete model\.json"):
        Tagger.load(found)
    (found / "model.json").unlink()
    labelfold(DISCOVER)
    assert Tagger.load(found).predict([EXPORT]) == [["exports"]]


def test_a_folder_of_the_first_release_opens(found):
    shutil.rmtree(found)
    shutil.copytree(Path(__file__).parent / "first_release", found)
    sheets = {path: path.read_bytes() for path in found.iterdir()}
    decide("rename", export := proposal_on("export"), to="exports")
    decide("accept", export)
    decide("no", "billing", row=1)
    assert Tagger.load(found).predict([EXPORT, "My parcel is late"]) == [["exports"], ["shipping"]]
    with pytest.raises(DataError, match="give --text"):
        labelfold("apply found new_tickets.csv --out out.csv")
    assert "exports (" in labelfold("apply found new_tickets.csv --text body --out out.csv").stdout
    assert all(path.read_bytes() == content for path, content in sheets.items())
    with pytest.raises(ArtifactError, match="first release"):
        exported()
    labelfold(DISCOVER)
    has_it = exported().map(lambda tags: "exports" in tags).to_numpy()
    assert f1(has_it, table("tickets.csv")["body"].str.contains("export")) > 0.8
