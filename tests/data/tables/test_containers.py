"""JSON in its layouts, tables without a header, fastText lines, and several files."""

import json

import pandas as pd
import pytest

from labelfold.data import read_dataset
from labelfold.data.sources import source_files
from labelfold.errors import DataError

ROWS = [{"body": "Card lost", "tags": ["a", "b"]}, {"body": "No mail", "tags": ["b"]}]
FRAME = pd.DataFrame(ROWS)
JSON = {
    "array": json.dumps(ROWS, indent=2),
    "lines": "\n".join(map(json.dumps, ROWS)),
    "fenced lines": "```json\n" + "\n".join(map(json.dumps, ROWS)) + "\n```\n",
    "indented objects": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "pages": "".join(json.dumps([row]) for row in ROWS),
    "wrapped pages": "\n".join(json.dumps({"total": 2, "items": [row]}) for row in ROWS),
    "wrapped": json.dumps({"users": [{"id": 1}] * 3, "data": {"issues": {"nodes": ROWS}}}),
    "array of pages": json.dumps([{"items": [row]} for row in ROWS]),
    "array of arrays": json.dumps([[row] for row in ROWS]),
    "sheet": json.dumps({"range": "A:B", "values": [list(FRAME), *FRAME.to_numpy().tolist()]}),
    "lists": json.dumps(FRAME.to_dict("list")),
    **{way: FRAME.to_json(orient=way) for way in ("columns", "index", "split", "table")},
}


@pytest.mark.parametrize("content", JSON.values(), ids=JSON)
def test_json_in_any_layout(read, content):
    data = read(content, "t.json", text="body")
    assert (data.texts, data.Y.tolist()) == (["Card lost", "No mail"], [[1, 1], [0, 1]])


@pytest.mark.parametrize("way", ["array", "lines", "fenced lines", "indented objects", "pages"])
@pytest.mark.parametrize("name", ["t.jsonl", "t.txt"])
def test_json_under_another_suffix(read, way, name):
    assert read(JSON[way], name, text="body").texts == ["Card lost", "No mail"]


def test_two_tables_in_one_json_file_need_the_option(read):
    content = json.dumps({"train": ROWS, "dev": ROWS[1:]})
    with pytest.raises(DataError, match=r"'train', 'dev'.*'sheet'"):
        read(content, "t.json")
    assert read(content, "t.json", sheet="dev").label_names == ["b"]


def test_broken_json_names_its_line(read):
    with pytest.raises(DataError, match=r"t\.json, line 3: not valid JSON"):
        read('[\n{"x": 1, "tags": "a"},\n{"x": }\n]', "t.json")


JIRA = {"key": "A-1", "fields": {"summary": "Card lost", "labels": ["a", "b"]}}
CHOICES = {"from_name": "topic", "type": "choices", "value": {"choices": ["a", "b"]}}
TASK = {"id": 1, "data": {"text": "Card lost"}, "annotations": [{"id": 7, "result": [CHOICES]}]}
PARAGRAPH = {"type": "paragraph", "content": [{"type": "text", "text": "Card lost"}]}
DOCUMENT = {"type": "doc", "version": 1, "content": [PARAGRAPH, {"type": "rule"}]}
PRODIGY = {"text": "Card lost", "accept": ["a", "b"], "answer": "accept"}


@pytest.mark.parametrize(
    ("document", "options"),
    [
        ({"total": 1, "issues": [JIRA]}, {"labels": "fields.labels", "text": "fields.summary"}),
        ([TASK], {"labels": "annotations", "text": "data.text"}),
        ([TASK], {"labels": "annotations.0.result.value.choices", "text": "data.text"}),
        ([{"body": DOCUMENT, "tags": "a,b"}], {"text": "body"}),
        ([{"c": [{"author": "Bo", "body": "Card lost"}], "tags": "a,b"}], {"text": "c"}),
        ([PRODIGY], {"labels": "accept", "text": "text", "where": "answer=accept"}),
        ([["Card lost", ["a", "b"]]], {"columns": "body,tags", "text": "body"}),
    ],
)
def test_nested_exports(read, tags_of, document, options):
    data = read(json.dumps(document), "t.json", **options)
    assert (data.texts, tags_of(data)) == (["Card lost"], [["a", "b"]])


@pytest.mark.parametrize(
    "content",
    [
        "Hi, help\ta\nNo, mail\tb\n",
        '"Hi, help",a\n"No, mail",b\n',
        "Body;Tags\nHi, help;a\nNo, mail;b",
    ],
)
def test_a_table_without_a_header(read, content):
    data = read(content, columns=["body", "tags"], text="body")
    assert (data.texts, data.label_names) == (["Hi, help", "No, mail"], ["a", "b"])


def test_a_last_column_with_any_number_of_fields(read, tags_of):
    table = "Card lost,a,b\nNo tag\nNo mail,b,\n"
    with pytest.raises(DataError, match=r"end its name with '\.\.\.'"):
        read(table, columns="body,tags")
    assert tags_of(read(table, columns="body,tags...")) == [["a", "b"], [], ["b"]]


def test_quotes_escaped_by_a_backslash(read):
    assert read('body,tags\n"Say \\"hi\\", Bo",a\n', text="body").texts == ['Say "hi", Bo']
    assert read('body,tags\n"In C:\\",a\n', text="body").texts == ["In C:\\"]


def test_a_file_of_plain_lines(read):
    data = read('Hi, "you"\tthere\nNo; mail\n', "t.txt", labels=[], columns="body", text="body")
    assert data.texts == ['Hi, "you"\tthere', "No; mail"]


def test_quotes_can_be_switched_off(read):
    table = 'body,tags\n"lost parcel,a\nscreen of 5",c\n'
    assert "'quote' to none" in " ".join(read(table).notes)
    assert read(table, quote="none", text="body").texts == ['"lost parcel', 'screen of 5"']


def test_fasttext_labels_may_stand_anywhere(read, tags_of):
    data = read("No tag\n__label__a , Card lost\nNo mail\t__label__b\n", "t.train", labels=None)
    assert (data.texts, tags_of(data)) == (["No tag", "Card lost", "No mail"], [[], ["a"], ["b"]])


def test_what_pandas_makes_of_repeated_names(read, tags_of):
    assert tags_of(read("x,tags,tags.1\n1,a,b\n2,b,\n")) == [["a", "b"], ["b"]]


@pytest.fixture
def parts(tmp_path):
    (tmp_path / "part10.csv").write_text("tags;body;extra\nc;third;1\n")
    (tmp_path / "part2.csv").write_text("body,tags\nfirst,a\nsecond,b\n")
    (tmp_path / "_SUCCESS").touch()
    return [tmp_path / "part2.csv", tmp_path / "part10.csv"]


def test_a_dataset_in_several_files(parts, tags_of, tmp_path):
    for path in (parts, tmp_path, tmp_path / "part*.csv"):
        data = read_dataset(path, labels="tags", text="body")
        assert (data.texts, tags_of(data)) == (["first", "second", "third"], [["a"], ["b"], ["c"]])
        assert source_files(path) == parts


@pytest.mark.parametrize(
    ("content", "message"),
    [("body,tag\nx,a\n", " has no column 'tags', which"), ("body,tags\nx,#REF!\n", ", line 2")],
)
def test_a_fault_names_its_own_file(parts, content, message):
    parts[1].write_text(content)
    with pytest.raises(DataError, match=rf"part10\.csv{message}"):
        read_dataset(parts, labels="tags", text="body")


def test_a_pattern_that_fits_nothing(tmp_path):
    with pytest.raises(DataError, match="none fits"):
        read_dataset(tmp_path / "*.csv", labels="tags")
