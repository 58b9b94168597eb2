import csv
import json
from pathlib import Path

import pytest

from labelfold.errors import DataError, LabelfoldError
from tests.tagging.commands import decide, exported, labelfold, table

TEXTS = ["lost parcel", "card charged", "late parcel", "odd fee"]


def lines(path, **dialect):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **dialect))


@pytest.mark.parametrize(
    ("header", "before", "after"),
    [
        ("tags", ["b|a", "b", "c | a", ""], ["b|z", "", "z|b", "z"]),
        ("tags", ["<b><a>", "<b>", "<c><a>", ""], ["<b><z>", "", "<z><b>", "<z>"]),
        ("tags;tags", ["b;a", "b;", "c;a", ";"], ["b;z", ";", "z;b", "z;"]),
        (
            "a;b;c",
            ["yes;yes;no", "no;yes;no", "yes;no;yes", "no;no;no"],
            ["yes;yes", "no;no", "yes;yes", "yes;no"],
        ),
    ],
)
def test_tags_are_written_as_the_file_has_them(tmp_path, monkeypatch, header, before, after):
    monkeypatch.chdir(tmp_path)
    content = [
        f"{cells};{text};0{n}" for n, (cells, text) in enumerate(zip(before, TEXTS, strict=True))
    ]
    Path("rows.csv").write_text("\n".join([f"{header};body;id", *content]))
    labels = ",".join(dict.fromkeys(header.split(";")))
    labelfold(f"discover rows.csv --text body --labels {labels} --id id --out found")
    decide("rename", "a", to="z")
    decide("no", "b", id="01")
    decide("yes", "z", id="03")
    decide("merge", "c", into="b")
    labelfold("export found --out out.csv")
    found = lines("out.csv", delimiter=";")
    assert found[0] == [*header.replace("a;b;c", "z;b").split(";"), "body", "id"]
    assert [line[-2:] for line in found[1:]] == [[text, f"0{n}"] for n, text in enumerate(TEXTS)]
    cells = [";".join(line[:-2]) for line in found[1:]]
    assert [sorted(cell.replace(" ", "")) for cell in cells] == list(map(sorted, after))
    assert cells[0].replace(" ", "") == after[0]


@pytest.mark.parametrize(
    ("header", "before", "after"),
    [
        (
            "tag,by",
            ["1,one,a,ann", "2,two,b,ann", "1,,b,bob", "3,three,b,cy", "4,four,a,cy"],
            ["1,one,z,ann", "2,two,b,ann", "2,two,z,", "1,,,bob", "3,three,b,cy", "4,four,z,cy"],
        ),
        (
            "tag,by",
            ["1,one,b|a,ann", "2,two,b,ann", "2,two,b,bob", "3,three,b,cy", "4,four,,cy"],
            ["1,one,z,ann", "2,two,b|z,ann", "2,two,b,bob", "3,three,b,cy", "4,four,,cy"],
        ),
        (
            "area,kind",
            ["1,one,b,a", "2,two,b,", "3,three,b,", "4,four,,a"],
            ["1,one,,z", "2,two,b,z", "3,three,b,", "4,four,,z"],
        ),
    ],
)
def test_a_tag_stays_in_its_own_line_and_column(tmp_path, monkeypatch, header, before, after):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text("\n".join([f"id,body,{header}", *before]))
    labels = header.removesuffix(",by")
    labelfold(
        f"discover rows.csv --text body --labels {labels} --id id --tag-separator | --out found"
    )
    decide("rename", "a", to="z")
    decide("no", "b", id=1)
    decide("yes", "z", id=2)
    labelfold("export found --out out.csv")
    assert Path("out.csv").read_text().splitlines()[1:] == after


def test_objects_stay_and_the_tags_get_a_column(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    records = [
        {"body": t, "labels": [{"name": "ab"[n % 2], "color": n}]} for n, t in enumerate(TEXTS)
    ]
    Path("rows.jsonl").write_text("\n".join(map(json.dumps, records)))
    labelfold("discover rows.jsonl --text body --labels labels.name --out found")
    decide("rename", "a", to="z")
    labelfold("export found --out out.jsonl")
    found = list(map(json.loads, Path("out.jsonl").read_text().splitlines()))
    assert found == [record | {"tags": ["zb"[n % 2]]} for n, record in enumerate(records)]


def test_without_decisions_the_table_is_the_same(found):
    labelfold("export found --out out.csv")
    assert Path("out.csv").read_bytes() == Path("tickets.csv").read_bytes()
    with pytest.raises(LabelfoldError, match="is an input"):
        labelfold("export found --out found/../tickets.csv")


def test_a_source_that_has_moved_and_changed(found):
    first = table("tickets.csv")["id"][0]
    decide("yes", "crash", row=1)
    table("tickets.csv")[::-1].to_csv("moved.csv", index=False)
    Path("tickets.csv").unlink()
    with pytest.raises(DataError, match="--source"):
        exported()
    assert "have changed" in labelfold("export found --source moved.csv --out out.csv").stdout
    assert table("out.csv").iloc[-1]["id"] == first
    assert "crash" in table("out.csv").iloc[-1]["tags"]
