import csv
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from examples.make_tickets import write_tickets
from labelfold.data import load_dataset
from labelfold.errors import LabelfoldError
from tests.browser import assert_opens_cleanly
from tests.tagging.commands import PROGRAM, f1, labelfold, table

TICKETS = "discover tickets.csv --text body --labels tags"
HOSTILE = ["=1+1", "<b>x</b>", "50%_a&b", "$x$", "<img src=x onerror=alert(1)>"]


@pytest.fixture(autouse=True)
def folder_with_tickets(tmp_path, monkeypatch):
    write_tickets(tmp_path)
    monkeypatch.chdir(tmp_path)


def test_the_untagged_topics_and_the_lost_tags_are_found():
    result = labelfold(f"{TICKETS} --id id --out out --apply new_tickets.csv")
    assert "with PhraseDiscovery" in result.stderr
    tickets, labels = table("tickets.csv"), table("out/new_labels.csv")
    assignments = table("out/assignments.csv")
    assert assignments["id"].equals(tickets["id"])
    assert assignments[labels["label"]].sum().tolist() == labels["size"].tolist()
    assert labels["confidence"].is_monotonic_decreasing
    for word in ("export", "personal data", "discount"):
        topic = tickets["body"].str.contains(word)
        best = max(labels.itertuples(), key=lambda row: f1(assignments[row.label] == 1, topic))
        assert f1(assignments[best.label] == 1, topic) > 0.7
        assert word in best.top_words.split("; ")

    words = {
        "billing": "charge|billed|amount",
        "login": "password|verification",
        "refund": "money back|refund",
        "shipping": "parcel|package",
        "crash": "app ",
    }
    for row in table("out/missing_labels.csv").head(25).itertuples():
        ticket = tickets.set_index("id").loc[[row.id]]
        assert ticket["body"].str.contains(words[row.label]).item()
        assert row.label not in ticket["tags"].item()

    new, applied = table("new_tickets.csv"), table("out/applied.csv")
    assert applied["id"].equals(new["id"])
    shipping = new["body"].str.contains(words["shipping"])
    assert applied["predicted_tags"].str.contains("shipping").equals(shipping)


@pytest.mark.parametrize("method", ["phrases", "guided", "dlcl", "nmf"])
def test_applying_to_the_same_rows_in_another_layout_gives_their_assignments(method):
    table("tickets.csv")[["body", "id"]].to_csv("again.csv", sep=";", index=False)
    labelfold(f"{TICKETS} --method {method} --n-latent 3 --out out --apply again.csv")
    columns = ["row", "new_labels", "new_1", "new_2", "new_3"]
    assert table("out/applied.csv")[columns].equals(table("out/assignments.csv")[columns])
    assert table("out/new_labels.csv")["confidence"].between(0, 1).all()


def write_numeric(suffix, name, X, Y):
    frame = pd.DataFrame(np.hstack([X, Y]), columns=[*"abcdefgh", "y1", "y2"])
    if suffix == "mat":
        savemat(name, {"data": X, "target": Y})
    elif suffix == "svm":
        dump_svmlight_file(X, Y, name, multilabel=True)
    elif suffix == "arff":
        header = "".join(f"@attribute {column} numeric\n" for column in frame)
        with open(name, "w") as file:  # noqa: PTH123
            file.write(f"@relation r\n{header}@data\n{frame.to_csv(header=False, index=False)}")
    elif suffix == "jsonl":
        frame.to_json(name, orient="records", lines=True)
    else:
        writers = {"csv.gz": frame.to_csv, "xlsx": frame.to_excel, "parquet": frame.to_parquet}
        writers[suffix](name, index=False)
    return {"mat": "", "svm": "", "arff": "--labels -2"}.get(suffix, "--labels y*")


@pytest.mark.parametrize("suffix", ["csv.gz", "xlsx", "parquet", "jsonl", "arff", "mat", "svm"])
def test_every_format(suffix):
    rng = np.random.default_rng(0)
    topics = (rng.random((80, 4)) < 0.3).astype(int)
    # In svmlight, a row without features and labels would be a blank line.
    topics[~topics.any(axis=1), 1] = 1
    topics[0] = [1, 0, 0, 0]
    X, Y = np.repeat(topics, 2, axis=1), topics[:, :2].copy()
    Y[0, 0] = 0
    labels = write_numeric(suffix, f"old.{suffix}", X, Y)
    write_numeric(suffix, f"new.{suffix}", X[:20], Y[:20])
    labelfold(f"discover old.{suffix} {labels} --n-latent 2 --apply new.{suffix} --out out")
    assert table("out/missing_labels.csv")["row"][0] == 1
    assigned, applied = table("out/assignments.csv"), table("out/applied.csv")
    assert applied["new_labels"].tolist() == assigned["new_labels"][:20].tolist()
    assert max(f1(assigned[label] == 1, topics[:, 2] == 1) for label in ("new_1", "new_2")) > 0.9


def test_users_text_stays_text(tmp_path):
    tickets = table("tickets.csv")[:200]
    renamed = dict(zip(["billing", "login", "refund", "shipping", "crash"], HOSTILE, strict=True))
    tickets["tags"] = tickets["tags"].replace(renamed, regex=True)
    tickets["id"] = "@" + tickets["id"]
    tickets["body"] = "=cmd|<script>alert(1)</script> 退款 " + tickets["body"]
    tickets.to_csv("tickets.csv", index=False)
    labelfold(f"{TICKETS} --id id --n-latent 3 --out out")
    for path in (tmp_path / "out").glob("*.csv"):
        with path.open(encoding="utf-8-sig", newline="") as file:
            cells = [cell for line in csv.reader(file) for cell in line]
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
    assert {"'=1+1", *HOSTILE[1:]} <= set(table("out/assignments.csv")["known_tags"])
    page = assert_opens_cleanly(tmp_path / "out/report.html")
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert not any(element in page for element in ("<b>", "<script", "<img"))


def test_without_structure_the_user_is_told_what_to_try(tmp_path):
    pd.DataFrame({"body": "lost parcel", "tags": ["a", "b"] * 10}).to_csv("tickets.csv")
    assert "--method nmf" in labelfold(f"{TICKETS} --out out").stdout
    assert table("out/new_labels.csv").empty
    assert len(table("out/assignments.csv")) == 20
    assert "No new label was found" in (tmp_path / "out/report.html").read_text()


def test_the_meaning_of_auto_is_told(tmp_path):
    assert "--n-latent auto is 10" in labelfold(f"{TICKETS} --method nmf").stdout
    assert "--n-latent auto is 10" in (tmp_path / "discovered/report.html").read_text()
    assert "try --n-latent 20" in labelfold(f"{TICKETS} --method guided").stdout
    assert "--n-latent" not in labelfold(f"{TICKETS} --method guided --n-latent 2").stdout


def test_without_known_tags_there_are_topics():
    table("new_tickets.csv").to_csv("new.txt", sep="\t", index=False)
    result = labelfold("discover tickets.csv --text body --n-latent 4 --out out --apply new.txt")
    assert len(table("out/applied.csv")) == 20
    assert "No known tags" in result.stdout
    assert len(table("out/new_labels.csv")) == 4
    assert table("out/missing_labels.csv").empty


@pytest.mark.parametrize(
    "arguments",
    [
        "assignments.csv --out .",
        "assignments.csv --out unmade/..",
        "link.csv --out .",
        "tickets.csv --apply assignments.csv --out .",
    ],
)
def test_an_input_is_never_overwritten(tmp_path, arguments):
    content = (tmp_path / "tickets.csv").read_bytes()
    (tmp_path / "assignments.csv").write_bytes(content)
    (tmp_path / "link.csv").symlink_to("assignments.csv")
    with pytest.raises(LabelfoldError, match="is an input"):
        labelfold(f"discover {arguments} --text body --labels tags")
    assert (tmp_path / "assignments.csv").read_bytes() == content


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--method nfm", "Did you mean 'nmf'"),
        ("--n-latent 601", "more than the 600 rows"),
        ("--apply other.csv", "other.csv has no column 'body'"),
        ("--out tickets.csv", "not a folder"),
        ("--embed-model ./nowhere", "nowhere"),
    ],
)
def test_mistakes_are_reported_before_anything_is_written(tmp_path, arguments, message):
    (tmp_path / "other.csv").write_text("id,subject\n1,lost parcel\n")
    with pytest.raises(LabelfoldError, match=message):
        labelfold(f"{TICKETS} {arguments}")
    assert not (tmp_path / "discovered").exists()


@pytest.mark.parametrize("method", ["phrases", "guided", "dlcl", "nmf"])
def test_the_smallest_file(tmp_path, method):
    lines = ["body,tags", "lost parcel,a", "card charged,b", ",", "late parcel,", "?,a"]
    (tmp_path / "tickets.csv").write_text("\n".join(lines))
    assert "only 4 rows" in labelfold(f"{TICKETS} --method {method}").stdout
    assert table("discovered/assignments.csv")["known_tags"].tolist() == ["a", "b", "", "a"]
    (tmp_path / "tickets.csv").write_text("\n".join(lines[:-1]))
    with pytest.raises(LabelfoldError, match="at least 4 rows"):
        labelfold(TICKETS)


def test_too_many_tags_are_refused(monkeypatch):
    monkeypatch.setattr("labelfold.tagging.commands.discover._MAX_LABEL_CELLS", 2999)
    with pytest.raises(LabelfoldError, match="600 rows by 5 tags"):
        labelfold(TICKETS)


def test_a_broken_file_gives_a_message_and_no_traceback(tmp_path):
    (tmp_path / "tickets.csv").write_text("body,tags\nlost,a,b\n")
    command = [*PROGRAM, *TICKETS.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "tickets.csv, line 2: 3 fields" in done.stderr
    assert "Traceback" not in done.stderr


def test_labels_removed_from_medical_lead_the_list(mirror):
    data = load_dataset("medical")
    words = pd.DataFrame(data.X.toarray().astype(int)).add_prefix("word_")
    positives = np.argwhere(data.Y)
    hits = []
    for seed in range(5):
        removed = np.random.default_rng(seed).permutation(positives)[: len(positives) // 5]
        Y = data.Y.copy()
        Y[tuple(removed.T)] = 0
        words.join(pd.DataFrame(Y).add_prefix("tag_")).to_csv("medical.csv", index=False)
        labelfold(f"discover medical.csv --labels tag_* --method nmf --n-latent 1 --out o{seed}")
        top = table(f"o{seed}/missing_labels.csv").head(50)
        hits.append(data.Y[top["row"] - 1, top["label"].str[4:].astype(int)].sum())
        assert not Y[top["row"] - 1, top["label"].str[4:].astype(int)].any()
    assert np.mean(hits) >= 42
