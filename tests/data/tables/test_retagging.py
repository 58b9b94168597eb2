"""Tags are written in the table's own way."""

import json
import re
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from labelfold.data import read_dataset
from labelfold.data.tables.own import read_own_table
from labelfold.errors import DataError
from tests.data.tables.awkward import export, tags_by_row


@pytest.fixture
def retag(tmp_path):
    """The text of a file after its rows got these tags, given as in "a b|c|"."""

    def run(content, tags, renamed=None, from_model=None, name="t.csv", **options):
        (path := tmp_path / name).write_bytes(content.encode(options.pop("saved_in", "utf-8")))
        own = read_own_table(path, {"labels": "t", "text": "x"} | options)
        rows, by_model = ([r.split() for r in (t or "").split("|")] for t in (tags, from_model))
        out = tmp_path / f"out{path.suffix}"
        run.written = export(own, out, rows, renamed=renamed, from_model=from_model and by_model)
        return out.read_bytes().decode()

    return run


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("b|a", "b|c"),
        ('"b, a"', '"b, c"'),
        ("<b><a>", "<b><c>"),
        (":b:a:", ":b:c:"),
        ('"1. b\n2. a"', '"1. b\n2. c"'),
        ("\"['b', 'a']\"", "\"['b', 'c']\""),
        ('"{b,a}"', '"{b,c}"'),
        ("b;#a", "b;#c"),
        ("  b;a", "  b;c"),
    ],
)
def test_a_cell_keeps_its_way_of_writing(retag, before, after):
    assert retag(f"x,t\n1,{before}\n", "b c") == f"x,t\n1,{after}\n"


def test_names_are_swapped_merged_and_taken_over(retag):
    table = "x,t\n1,a;b\n2,a\n3,c;b\n"
    assert retag(table, "a b|b|c a", {"a": "b", "b": "a", "c": "c"}) == "x,t\n1,a;b\n2,b\n3,c;a\n"
    assert retag(table, "b|b|c b", {"a": "b", "b": "b", "c": "c"}) == "x,t\n1,b\n2,b\n3,c;b\n"
    assert retag(table, "a||c a", {"b": "a", "c": "c"}) == "x,t\n1,a\n2,\n3,c;a\n"


def test_a_rare_spelling_stays_until_it_would_win(retag):
    table = "x,t\n1,bug\n2,bug\n3,BUG;ui\n"
    assert retag(table, "bug|bug|bug").endswith("3,BUG\n")
    assert retag(table, "||bug ui").endswith("3,bug;ui\n")


def test_a_new_tag_gets_a_line_that_repeats_only_what_is_the_rows(retag):
    table = "id,x,t,by\n1,one,a,ann\n1,one,b,bob\n2,two,b,ann"
    found = retag(table, "a|b a", from_model="|a", id="id")
    assert found.splitlines()[1:] == ["1,one,a,ann,", "1,one,,bob,", "2,two,b,ann,a", "2,two,a,,"]


@pytest.mark.parametrize(
    ("before", "after", "labels"),
    [
        ("t,t,x\na,b,1\na,,2\n", "t,t,x,t\na,b,1,c\na,b,2,\n", "t"),
        ("area,kind,x\na,b,1\na,,2\n", "area,kind,x\na;c,b,1\na,b,2\n", "area,kind"),
    ],
)
def test_several_columns_of_tags(retag, before, after, labels):
    assert retag(before, "a b c|a b", labels=labels, tag_separator=";") == after


def test_columns_of_flags_keep_their_words(retag):
    table = "a,b,c,x,d\nYes,Yes,No,1,x\nNo,Yes,Yes,2,\n"
    found = retag(table, "z|b d new", {"a": "z", "b": "b", "c": "b", "d": "d"}, labels="a,b,c,d")
    assert found == "z,b,x,d,new\nYes,No,1,,No\nNo,Yes,2,x,Yes\n"
    assert retag.written.options["labels"] == ["z", "b", "d", "new"]


def test_a_pattern_does_not_take_the_column_of_model_tags(retag):
    found = retag("tag_a,tag_b,x\n1,0,1\n", "tag_a tag_b", from_model="tag_b", labels="tag*")
    assert found == "tag_a,tag_b,x,tags_from_model\n1,1,1,tag_b\n"
    assert retag.written.options["labels"] == "tag*"


def test_the_column_of_model_tags_is_updated_and_emptied(retag):
    table = "x,tags_from_model,t\n1,b,a;b\n2,a,a\n"
    assert retag(table, "a b|a", from_model="a|a") == "x,tags_from_model,t\n1,a,a;b\n2,a,a\n"
    assert retag(table, "a b|a") == "x,tags_from_model,t\n1,,a;b\n2,,a\n"


def test_a_confirmed_tag_leaves_the_predicted_ones(retag):
    found = retag("x,t,predicted_tags\n1,,a; b\n", "a b", from_model="b", labels="t,predicted_tags")
    assert found.endswith("\n1,a,b,b\n")


def test_added_columns_are_no_features(read, tags_of):
    table = "p_value,tags,predicted_tags_2,p_a,needs_review,tags_from_model\n1,a;c,a; b,1,no,C\n"
    data = read(table, labels=["tags", "predicted_tags_2"])
    assert (data.raw_names, tags_of(data)) == (["p_value"], [["a", "c", "b"]])
    assert data.from_model.tolist() == [[0, 1, 1]]
    assert read(table, features="p_a").raw_names == ["p_a"]
    assert read("x,tags\n1,a\n").from_model is None


@pytest.mark.parametrize(("before", "after"), [("011", "101"), ('"[0, 1, 1]"', '"[1, 0, 1]"')])
def test_vectors_stay_vectors(retag, before, after):
    table = f"x,t\n1,{before}\n2,{before}\n"
    assert retag(table, "a c|b c", label_names="a,b,c") == f"x,t\n1,{after}\n2,{before}\n"


def test_json_keeps_its_spelling_around_the_tags(retag):
    record = '{ "x":"caf\\u00e9", "n": 1.10, "f": {"t": [%s], "u": 1} }\r\n'
    assert retag(record % '"a"', "b", labels="f.t", name="t.jsonl") == record % '"b"'


def test_label_studios_choices_stay_choices(retag):
    choices = '"{""choices"": [""a"", ""%s""]}"'
    assert retag(f"x,t\n1,a\n2,{choices % 'b'}\n", "a c|b") == f"x,t\n1,{choices % 'c'}\n2,b\n"


def test_a_tag_takes_its_own_object_along(retag):
    a, b = {"name": "a", "color": 1}, {"name": "b", "color": 2}
    table = json.dumps([{"x": "1", "t": [a]}, {"x": "2", "t": [b]}])
    found = json.loads(retag(table, "z b|new", {"a": "z", "b": "b"}, name="t.json"))
    assert [record["t"] for record in found] == [[a | {"name": "z"}, b], [{"name": "new"}]]


def test_other_objects_stay_and_the_tags_get_a_column(retag):
    record = {"x": "1", "t": [{"label": "a", "start": 0, "end": 1}]}
    assert json.loads(retag(json.dumps([record]), "a", name="t.json")) == [record]
    assert json.loads(retag(json.dumps([record]), "b", name="t.json")) == [record | {"tags": ["b"]}]
    assert retag.written.options["labels"] == ["tags"]
    assert "'t', which still has the old ones" in " ".join(retag.written.notes)


def test_an_encoding_that_lacks_a_letter_gives_way(retag):
    found = retag("x,t\ncafé,a\n", "日本", saved_in="cp1252", encoding="cp1252")
    assert found == "\ufeffx,t\ncafé,日本\n"
    assert "now UTF-8" in retag.written.notes[0]


def test_names_that_would_come_back_as_one_are_refused(retag, tmp_path):
    with pytest.raises(DataError, match=r"'etc' and 'etc\.' would be read back as one"):
        retag("x,t\n1,a\n2,a\n", "etc|etc.")
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


def test_the_names_of_classes_travel_with_the_file(tmp_path):
    feature = {"_type": "Sequence", "feature": {"_type": "ClassLabel", "names": ["a", "b"]}}
    about = {"huggingface": json.dumps({"info": {"features": {"t": feature}}})}
    table = pa.table({"x": ["one", "two"], "t": pa.array([[0], [1]], pa.list_(pa.int16()))})
    pq.write_table(table.replace_schema_metadata(about), path := tmp_path / "t.parquet")
    own = read_own_table(path, options := {"labels": "t", "text": "x"})
    for out in (tmp_path / "out.csv", tmp_path / "out.parquet"):
        export(own, out, tags := [{"z"}, {"b", "new"}], renamed={"a": "z", "b": "b"})
        assert tags_by_row(read_dataset(out, **options)) == tags
    assert pq.read_table(out)["t"] == pa.chunked_array([[[0], [1, 2]]], table["t"].type)


def workbook(path, rows, *, as_table=False):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        if as_table:
            columns = [{"header": name} for name in rows[0]]
            sheet.add_table(0, 0, len(rows) - 1, len(columns) - 1, {"columns": columns})
    return path


def cells(path):
    return list(map(list, openpyxl.load_workbook(path).active.values))


def test_a_formatted_table_agrees_with_its_headings(tmp_path):
    path = workbook(tmp_path / "t.xlsx", [["a", "b", "x"], [1, 0, "i"], [0, 1, "j"]], as_table=True)
    own = read_own_table(path, {"labels": "a,b", "text": "x"})
    export(own, out := tmp_path / "out.xlsx", [["<z>"], []], renamed={"a": "<z>"})
    assert cells(out) == [["<z>", "Column2", "x"], [1, None, "i"], [0, None, "j"]]
    table = openpyxl.load_workbook(out).active.tables["Table1"]
    assert table.column_names == cells(out)[0]


@pytest.mark.parametrize(
    ("below", "expected"),
    [([], [["j", "a"], ["j", "b"]]), ([["Total", 3]], [["j", '["a", "b"]'], ["Total", 3]])],
)
def test_new_lines_of_a_workbook_go_below_if_there_is_room(tmp_path, below, expected):
    path = workbook(tmp_path / "t.xlsx", [["x", "t"], ["i", "a"], ["i", "b"], ["j", "a"], *below])
    own = read_own_table(path, {"labels": "t", "text": "x", "id": "x"})
    export(own, out := tmp_path / "out.xlsx", [["a", "b"]] * 2)
    assert cells(out)[3:] == expected


def test_a_sheet_with_a_prefix_and_without_addresses(tmp_path):
    path = workbook(tmp_path / "plain.xlsx", [["t", "x"], ["a", "i"], ["b", "j"]])
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(path := tmp_path / "t.xlsx", "w") as copy:
        for name in source.namelist():
            xml = source.read(name).decode()
            if name.endswith("sheet1.xml"):
                xml = re.sub(r' r="\w+"', "", xml).replace("xmlns=", "xmlns:x=")
                xml = re.sub(r"<(/?)(?=\w)", r"<\1x:", xml)
            copy.writestr(name, xml)
    own = read_own_table(path, {"labels": "t", "text": "x"})
    export(own, out := tmp_path / "out.xlsx", [[], ["c"]], from_model=[[], ["c"]])
    assert cells(out) == [["t", "x", "tags_from_model"], [None, "i", None], ["c", "j", "c"]]
