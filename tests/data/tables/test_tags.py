import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labelfold.data.tables.cells import clean
from labelfold.data.tables.labels.tags import split_tags
from labelfold.errors import DataError


def test_every_way_to_write_tags_in_one_column(read, tags_of):
    cells = ["billing,refund", " Refund", "login issue; urgent", "a|b", "['a', 'b']", "", "NA"]
    data = read("x,tags\n" + "".join(f'{x},"{cell}"\n' for x, cell in enumerate(cells)))
    assert tags_of(data) == [
        ["billing", "refund"],
        ["refund"],
        ["login issue", "urgent"],
        ["a", "b"],
        ["a", "b"],
        [],
        ["NA"],
    ]
    assert any("'Refund' as 'refund'" in note for note in data.notes)
    assert any("Read as tags: 'NA'" in note for note in data.notes)


@pytest.mark.parametrize(
    ("cell", "tags"),
    [
        ("=1+1,<b>x</b>,50%_a&b,$x$", ["=1+1", "<b>x</b>", "50%_a&b", "$x$"]),
        ("['a' 'b c']", ["a", "b c"]),
        ("[a, b]", ["a", "b"]),
        ('{a,"b, c"}', ["a", "b, c"]),
        ('"a, b"; c', ["a, b", "c"]),
        ("a,\nb", ["a", "b"]),
        ("a\r\nb", ["a", "b"]),
        ("退款，登录", ["退款", "登录"]),
        ("[beta] export", ["[beta] export"]),
        ("Billing (card, invoice)", ["Billing (card, invoice)"]),
        ("Billing (card, invoice), Login", ["Billing (card, invoice)", "Login"]),
        ("Billing (card, invoice); Login", ["Billing (card, invoice)", "Login"]),
        ("sad :(, glad :)", ["sad :(", "glad :)"]),
        ('"a (b", "c)"', ["a (b", "c)"]),
        ('c("a", "b")', ["a", "b"]),
        ("character(0)", []),
        ("set()", []),
        ("[]", []),
        (7.0, ["7"]),
        ("(2024)", ["(2024)"]),
        ("[1.10, 1.2]", ["1.10", "1.2"]),
        ("('a',)", ["a"]),
        ("[u'a', None]", ["a"]),
        ("[np.str_('a'), np.int64(3)]", ["a", "3"]),
        ("array(['a', 'b'], dtype='<U1')", ["a", "b"]),
        ("[array(['a'], dtype=object)\n array(['b'], dtype=object)]", ["a", "b"]),
        ("[{'id': 1, 'name': 'x'}\n {'id': 0, 'name': 'y'}]", ["x", "y"]),
        ('[{"name": "a", "default": false}, "b"]', ["a", "b"]),
        ('[{"name": "a", "value": false}, {"name": "b", "value": true}]', ["b"]),
        ('[{"label": "a", "answer": "reject"}, {"label": "b", "answer": "accept"}]', ["b"]),
        ('{"totalCount": 1, "edges": [{"node": {"name": "a"}}]}', ["a"]),
        ('[{"start": 0, "end": 4, "text": "card", "labels": ["a"]}]', ["a"]),
        ('[{"taxonomy": [["a", "b"], ["c"]]}]', ["a/b", "c"]),
        ('[[0, 4, "a"], [5, 9, "b"]]', ["a", "b"]),
        ('[["a", 1], ["b", 0]]', ["a"]),
        ('{"name": 0, "price": 1}', ["price"]),
        ('{"a": 1.0, "b": 0.0, "c": null}', ["a"]),
        ('[{"label": 1}, {"label": 0}]', ["1", "0"]),
        ("<c#><.net>", ["c#", ".net"]),
        ("|c#|.net|", ["c#", ".net"]),
        ("[a] [b c]", ["a", "b c"]),
        ("#a #b", ["#a", "#b"]),
        ("#a;#b", ["#a", "#b"]),
        (";#a;#b;#", ["a", "b"]),
        ("x;#1 priority", ["x", "#1 priority"]),
        ('{"category": "no", "price": "yes"}', ["price"]),
        ('[{"name": "a", "is_active": false}]', []),
        ("@a @b", ["@a", "@b"]),
        ("a;#1;#b;#2", ["a", "b"]),
        ("'a', 'b'", ["a", "b"]),
        ("&lt;a&gt;&lt;R&amp;D&gt;", ["a", "R&D"]),
        ("WrappedArray(a, b c)", ["a", "b c"]),
        ("[[a, type:b], [c]]", ["a", "type:b", "c"]),
        ("{type:a,area:b}", ["type:a", "area:b"]),
        ("[{id=1, name=a}, {id=2, name=b c}]", ["a", "b c"]),
        ('[{"name"=>"a"}]', ["a"]),
        ("(3,[0,2],[1.0,1.0])", ["0", "2"]),
        (json.dumps(json.dumps(["a", "b"])), ["a", "b"]),
        (('["a", "b"]', "c, d"), ["a", "b", "c, d"]),
        ('{"id": "x", "multi_select": [{"name": "a"}]}', ["a"]),
        ('{"topic": ["a"], "mood": ["b"]}', ["a", "b"]),
        ('{"label": ["a", "b"], "selected": [0, 1]}', ["b"]),
        (
            '[{"value": ["a"], "status": "submitted"}, {"value": ["b"], "status": "discarded"}]',
            ["a"],
        ),
        ("\\N", []),
        ("3 17", ["3", "17"]),
        ("3 stars", ["3 stars"]),
        ("<5 min", ["<5 min"]),
        ("__label__a __label__b", ["a", "b"]),
    ],
)
def test_cells(cell, tags):
    assert split_tags(cell)[0].given == tags


def test_two_separators_in_a_cell_need_the_option(read):
    table = 'x,tags\n1,travel\n2,"food, drink|travel"\n'
    with pytest.raises(DataError, match=r"t\.csv, line 3, column 'tags'.*tag_separator"):
        read(table)
    assert read(table, tag_separator="|").label_names == ["food, drink", "travel"]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("['a'; 'b", "list"),
        ("#REF!", "spreadsheet error"),
        ("[object Object]", "has lost them"),
        ("[{'name': 'a'", "object"),
    ],
)
def test_broken_cells_are_refused(read, cell, cause):
    with pytest.raises(DataError, match=f"line 2, column 'tags'.*{cause}"):
        read(f"x,tags\n1,{cell}\n")


def test_spellings_are_merged_into_the_most_frequent(read):
    data = read("x,tags\n1,log  in\n2,Log in\n3,Log in\n4,log in.\n5,ｌｏｇ in\n")
    assert data.label_names == ["Log in"]


def test_a_column_of_sentences_taken_for_tags_is_pointed_out(read):
    data = read("x,tags\n" + "".join(f"1,parcel {number} is lost\n" for number in range(50)))
    assert any("50 of 50 tags are on one row only" in note for note in data.notes)


def test_columns_of_one_name_are_combined(read, tags_of):
    assert tags_of(read("x,tags,tags\n1,a,b\n2,b,\n")) == [["a", "b"], ["b"]]


def test_columns_of_several_names_are_combined_on_request(read, tags_of):
    table = "x,tag1,tag2\n1,a,b\n2,b,\n"
    with pytest.raises(DataError, match="set 'tag_separator' to combine"):
        read(table, labels="tag*")
    assert tags_of(read(table, labels="tag*", tag_separator=",")) == [["a", "b"], ["b"]]


def tag_lists(excluded=""):
    characters = st.characters(exclude_categories=["Cs"], exclude_characters=excluded)
    tags = st.text(characters | st.sampled_from([c for c in ",;|'\"[]\\ " if c not in excluded]))
    return st.lists(tags.map(clean).filter(lambda tag: tag and tag == clean(tag)), max_size=5)


seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


@seeded
@given(tag_lists(), st.sampled_from([repr, json.dumps]))
def test_lists_round_trip(tags, write):
    assert split_tags(write(tags))[0].given == tags


@seeded
@given(tag_lists(',;|\r\n，；、"[{('), st.sampled_from([",", ", ", ";", " ; ", "|", "\n"]))
def test_separated_tags_round_trip(tags, separator):
    assert split_tags(separator.join(tags))[0].given == tags


@pytest.mark.parametrize(
    "values",
    ["1 0", "1.0 0.0", "Yes no", "TRUE false", "+1 -1", "x ", "WAHR FALSCH", "Checked Unchecked"],
)
def test_binary_columns(read, values):
    yes, no = values.split(" ")
    data = read(f"sad,x,happy\n{yes},1,{no}\n{no},2,{yes}\n", labels=["happy", "sad"])
    assert data.label_names == ["happy", "sad"]
    assert np.array_equal(data.Y, [[0, 1], [1, 0]])
    assert data.raw_names == ["x"]


@pytest.mark.parametrize(
    ("cell", "cause"), [("2", "not a label"), ("", "blank"), ("-1", "unknown")]
)
def test_doubtful_binary_values_are_refused(read, cell, cause):
    with pytest.raises(DataError, match=f"line 4, column 'b'.*{cause}"):
        read(f"x,a,b\n1,1,0\n2,0,1\n3,0,{cell}\n", labels=["a", "b"])


@pytest.mark.parametrize(
    ("cells", "tags"),
    [
        (["a=1;b=0", "a=0;b=1"], [["a"], ["b"]]),
        (["{a: true}", '"{a: false, b: true}"'], [["a"], ["b"]]),
        (["level:1", "level:0"], [["level:1"], ["level:0"]]),
        (["<a>", "<b>"], [["a"], ["b"]]),
        (["<b>", "a;<b>"], [["<b>"], ["<b>", "a"]]),
        (["a", "<b>", "<a><b>"], [["a"], ["b"], ["a", "b"]]),
    ],
)
def test_what_only_the_whole_column_shows(read, tags_of, cells, tags):
    assert tags_of(read("x,tags\n" + "".join(f"1,{cell}\n" for cell in cells))) == tags


def test_leftover_markup_is_pointed_out(read):
    assert "pieces of a list or of markup" in " ".join(read("x,tags\n1,<t>a</t><t>b</t>\n").notes)


@pytest.mark.parametrize("cells", [["1.0;0.9", "0.9;0.8"], ["p:1;sev:0", "p:0"], ["a;#b", "b"]])
def test_a_named_separator_keeps_tags_as_they_are(read, tags_of, cells):
    table = "x,tags\n" + "".join(f"1,{cell}\n" for cell in cells)
    found = tags_of(read(table, tag_separator=";"))
    assert found == [sorted(cell.split(";")) for cell in cells]
    try:
        said = " ".join(read(table).notes)
    except DataError as error:
        said = str(error)
    assert "set 'tag_separator'" in said


def column_of(cells):
    return "x,tags\n" + "".join(f'1,"{cell}"\n' for cell in cells)


@pytest.mark.parametrize(
    "cells",
    [
        [":a:b c:", ":d:"],
        [":a:b c:", "d"],
        ["::a::b c::", "::d::"],
        [":a: :b c:", ":d:"],
        ["#a#b c#", "#d#"],
        ["- a\n- b c", "- d"],
        ["'- a\r\n- b c", "d"],
        ["* a\n\n  * b c", "* d"],
        ["• a • b c", "• d"],
        ["•a\n•b c", "•d"],
        ["1. a\n2. b c", "1. d"],
        ["1) a\n2) b c", "1) d"],
    ],
)
def test_wrapped_and_bulleted_lists(read, tags_of, cells):
    assert tags_of(read(column_of([*cells, ""]))) == [["a", "b c"], ["d"], []]


@pytest.mark.parametrize("cells", [["c(1, 4)", "1:3", "2"], ["c(1L, 4L)", "3:1", "2L"]])
def test_numbers_as_r_prints_them(read, tags_of, cells):
    data = read(column_of([*cells, "c(1:2, 4)", "integer(0)"]))
    assert tags_of(data) == [["1", "4"], ["1", "2", "3"], ["2"], ["1", "2", "4"], []]


@pytest.mark.parametrize(
    ("cells", "names", "note"),
    [
        ([":bug:", ":fire:"], [":bug:", ":fire:"], None),
        (["1. a\n2. b", "2. b"], ["1. a", "2. b"], None),
        (["16:9", "wide"], ["16:9", "wide"], None),
        (["/a/b/", "/c/"], ["/a/b/", "/c/"], "set 'tag_separator' to '/'"),
        ([":a:b:", "c:d"], [":a:b:", "c:d"], "set 'tag_separator' to ':'"),
        (["+ a\n+ b", "- a"], ["+ a", "+ b", "- a"], "keep their bullet"),
        (["1. a\n2. b", "3. a"], ["1. a", "2. b", "3. a"], "keep their bullet or number"),
        (["- [x] a\n- [ ] b"], ["[ ] b", "[x] a"], "pieces of a list"),
        (["1:3", "2"], ["1:3", "2"], "range of R"),
    ],
)
def test_marks_that_may_belong_to_a_tag_stay(read, cells, names, note):
    data = read(column_of(cells))
    assert data.label_names == names
    warnings = [each for each in data.notes if re.search("Tags|one tag", each)]
    assert any(note in each for each in warnings) if note else not warnings


def test_a_printed_list_among_wrapped_ones_may_hold_their_mark(read, tags_of):
    assert tags_of(read(column_of([":a:b:", "['c:d']"]))) == [["a", "b"], ["c:d"]]


def test_a_test_part_has_the_marks_of_its_training_part(read, tags_of, tmp_path):
    (test := tmp_path / "test.csv").write_text(column_of([":b:"]))
    assert tags_of(read(column_of([":a:b:"]), test=test)) == [["a", "b"], ["b"]]


def test_both_parts_keep_labels_that_differ_only_in_case(read, tmp_path):
    (test := tmp_path / "test.csv").write_text("x,A,a\n2,0,1\n")
    data = read("x,A,a\n1,1,0\n", labels=["A", "a"], test=test)
    assert (data.label_names, data.Y.tolist()) == (["A", "a"], [[1, 0], [0, 1]])
