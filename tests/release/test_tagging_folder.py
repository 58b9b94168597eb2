"""A folder of a release's ``discover``, with every kind of decision, gives what it gave then."""

import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

from examples.make_tickets import write_tickets
from labelfold.tagging import Tagger
from labelfold.tagging.project import Project
from tests.release.conftest import RELEASES
from tests.tagging.commands import f1, labelfold, table

READING = ["tickets.csv", "--text=body", "--labels=tags", "--id=id"]
# What 0.2.0 is asked to do, in one process. Every line is a command, or a decision.
SCRIPT = """
import json, sys
from typer.testing import CliRunner
from labelfold.cli import app

for step in json.loads(sys.argv[1]):
    if isinstance(step, list):
        with open(f"{step[0]}/decisions.jsonl", "a") as file:
            print(json.dumps(step[1]), file=file)
    else:
        assert CliRunner().invoke(app, step.split(), catch_exceptions=False).exit_code == 0
"""
BY_PAGE = {"at": "2026-06-01T12:00:00+00:00"}
DECISIONS = [
    {"decision": "rename", "label": "new_1", "to": "first"},
    {"decision": "accept", "label": "first"},
    {"decision": "threshold", "label": "first", "value": 0.3},
    {"decision": "merge", "label": "new_2", "into": "crash", **BY_PAGE},
    {"decision": "reject", "label": "new_3"},
    {"decision": "rename", "label": "login", "to": "access", **BY_PAGE},
    {"decision": "yes", "label": "login", "id": "T-1002", **BY_PAGE},
    {"decision": "no", "label": "shipping", "row": 5},
    {"decision": "merge", "label": "refund", "into": "billing"},
    {"decision": "threshold", "label": "shipping", "value": 0.9},
    {"decision": "add", "label": "urgent", "examples": ["Please hurry, this is urgent."]},
    {"decision": "no", "label": "urgent", "id": "T-1001"},
]
REUSED = [
    {"decision": "reject", "label": "crash", **BY_PAGE},
    {"decision": "rename", "label": "login", "to": "crash", **BY_PAGE},
    {"decision": "accept", "label": "new_1", **BY_PAGE},
]
METHODS = {"phrases": "", "guided": "", "dlcl": "--features=plan,size", "nmf": "--features=size"}


def script():
    reading = f"{' '.join(READING)} --n-latent=3"
    for method, columns in METHODS.items():
        yield f"discover {reading} {columns} --method={method} --out={method}"
        yield from ([method, decision] for decision in DECISIONS)
        yield f"apply {method} new_tickets.csv --out={method}-tagged.csv"
        yield f"export {method} --out={method}-export.csv"
    yield f"discover {reading} --out=reused"
    yield from (["reused", decision] for decision in REUSED)
    yield "export reused --out=reused-export.csv"
    yield f"discover {reading.replace('tickets', 'reused-export')} --out=reused"


@pytest.fixture(scope="session")
def made(release, once):
    def make(folder):
        write_tickets(folder)
        for name in ("tickets.csv", "new_tickets.csv"):
            rows = table(folder / name)[:200]
            rows = rows.assign(plan=rows.index.map(lambda n: "ab"[n % 2]), size=rows.index % 7 / 3)
            rows.to_csv(folder / name, index=False)
        if release.root.name == "1515318":
            release.labelfold("discover", *READING, "--out=found", cwd=folder)
        else:
            release.python("-c", SCRIPT, json.dumps(list(script())), cwd=folder)

    return once(f"{release.root.name}-tagging", make)


@pytest.fixture
def here(made, tmp_path, monkeypatch):
    shutil.copytree(made, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


first_release = pytest.mark.parametrize("release", RELEASES[:1], indirect=True)
later_releases = pytest.mark.parametrize("release", RELEASES[1:], indirect=True)
pytestmark = pytest.mark.usefixtures("here")


def tag_sets(path, column="tags", without=()):
    cells = table(path)[column].str.split(r"[,;] ", regex=True)
    return [set(tags) - {"", *without} for tags in cells]


@first_release
def test_sheets_become_a_model_that_takes_decisions():
    sheet = table("found/assignments.csv")
    Path("found/decisions.jsonl").write_text("\n".join(map(json.dumps, DECISIONS)))
    assert {"first", "access", "urgent"} < set(Tagger.load("found").tags)
    labelfold(f"discover {' '.join(READING)} --out=found")
    labelfold("export found --out=out.csv")
    tags, known = tag_sets("out.csv"), tag_sets("tickets.csv")
    assert f1(pd.Series(["first" in row for row in tags]), sheet["new_1"] == 1) > 0.8
    assert [{"billing"} <= row for row in tags] == [bool(r & {"billing", "refund"}) for r in known]
    assert ["access" in row for row in tags] == [
        "login" in r or n == 1 for n, r in enumerate(known)
    ]


@later_releases
@pytest.mark.parametrize("method", METHODS)
def test_probabilities_and_exported_tags_stay(method):
    files = {path: path.read_bytes() for path in Path(method).glob("model-*.npz")}
    labelfold(f"apply {method} new_tickets.csv --out=tagged.csv")
    labelfold(f"export {method} --out=export.csv")
    then, now = table(f"{method}-tagged.csv"), table("tagged.csv")
    # A taught tag's rows may change with the learner. Its answers may not.
    same = [name for name in then if name.startswith("p_") and name != "p_urgent"]
    assert len(same) == 5
    pd.testing.assert_frame_equal(now[same], then[same], atol=1.1e-3)
    before = tag_sets(f"{method}-export.csv", without=["urgent"])
    assert tag_sets("export.csv", without=["urgent"]) == before
    project = Project.open(Path(method))
    assert project.problems == []
    assert project.tagset.by_id["added:urgent"].answers[0].value is False
    assert {path: path.read_bytes() for path in files} == files


@later_releases
def test_an_export_of_the_release_comes_back():
    labelfold(f"discover {' '.join(READING).replace('tickets', 'phrases-export')} --out=phrases")
    labelfold("export phrases --out=export.csv")
    now, then = tag_sets("export.csv"), tag_sets("phrases-export.csv")
    # Today's learner may give the taught tag to further rows.
    assert all(old <= new <= old | {"urgent"} for old, new in zip(then, now, strict=True))
    assert table("phrases/tags.csv").set_index("tag")["verdict"]["first"] == "unverified"


@later_releases
def test_a_folder_that_had_misread_its_export_is_mended():
    labelfold("export reused --out=export.csv")
    assert tag_sets("export.csv") == tag_sets("reused-export.csv")
    assert any(tag_sets("export.csv", "tags_from_model"))


@later_releases
def test_a_kill_at_any_step_of_the_migration_loses_nothing(monkeypatch):
    shutil.copytree("phrases", "whole")
    expected = Tagger.load("whole").predict_proba(["My export is empty, and I cannot log in"])
    rename = os.replace
    for step in range(100):
        calls = iter(range(step))

        def dying(*arguments, calls=calls):
            if next(calls, None) is None:
                raise KeyboardInterrupt
            rename(*arguments)

        shutil.copytree("phrases", folder := f"killed{step}")
        try:
            with monkeypatch.context() as patch:
                patch.setattr(os, "replace", dying)
                Project.open(Path(folder))
            break
        except KeyboardInterrupt:
            project = Project.open(Path(folder))
        assert (len(project.entries), project.problems) == (len(DECISIONS), [])
        assert len(project.folder.history()) == 1
        found = project.predictor().predict(
            project.rows.with_texts(["My export is empty, and I cannot log in"])
        )
        assert found.probabilities == pytest.approx(expected.to_numpy())
        kept = Path(folder, "fits/format-2/decisions.jsonl")
        assert kept.read_text() == Path("phrases/decisions.jsonl").read_text()
    assert 10 < step < 99
