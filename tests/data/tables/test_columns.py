import numpy as np
import pytest
from numpy.testing import assert_array_equal

from labelfold.data.options import ReadOptions
from labelfold.data.tables.new_rows import read_table_like
from labelfold.errors import DataError

MIXED = "key,ticketId,opened,plan,zip,paid,price,body,tags\n" + "".join(
    f"K{i}x,{i // 2 + 5},2024-03-{i + 1:02},{'Pro' if i % 3 else 'free'},0{i % 4}11,"
    f"{'yes' if i % 2 else 'no'},{i / 4},parcel {i} is lost,{'ab'[i % 2]}\n"
    for i in range(24)
)


def column(*cells):
    return "x;tags\n" + "".join(f"{cell};a\n" for cell in cells)


def test_kinds_are_found_from_the_cells(read):
    data = read(MIXED)
    assert data.raw.dtypes.astype(str).to_dict() == {
        "plan": "category",
        "zip": "category",
        "paid": "float64",
        "price": "float64",
        "body": "str",
    }
    assert "Left out as identifiers: 'key', 'ticketId'." in data.notes
    assert "Left out as dates or times: 'opened'." in data.notes


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"text": "body"}, ["body"]),
        ({"text": "BODY", "features": "p*", "ignore": "paid"}, ["plan", "price", "body"]),
        ({"text": "body", "categories": "ticketId"}, ["ticketId", "body"]),
        ({"ignore": ["zip", "p*"]}, ["body"]),
        ({"features": "paid,price"}, ["paid", "price"]),
    ],
)
def test_choosing_features(read, options, names):
    data = read(MIXED, **options)
    assert data.raw_names == names
    assert "'zip'" in " ".join(note for note in data.notes if note.startswith("Left out"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": "tags"}, "both 'labels' and 'text'"),
        ({"features": "opened"}, "line 2, column 'opened': dates"),
        ({"id": "ticketId"}, "line 3, column 'ticketId': the id '5' is also that of line 2"),
        ({"decimal": ";"}, "decimal must be"),
    ],
)
def test_contradictory_options_are_refused(read, options, message):
    with pytest.raises(DataError, match=message):
        read(MIXED, **options)


def test_ids_stay_as_written(read):
    data = read("no,x,tags\n007,1,a\n7,2,b\n", id="no")
    assert (data.row_ids, data.raw_names) == (["007", "7"], ["x"])


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234.5", "1,000", "1e3", ".5"], [1234.5, 1000, 1000, 0.5]),
        (["1.234,5", "1.000", "1\u202f234,5"], [1234.5, 1000, 1234.5]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["12,34,567.5", "1'234"], [1234567.5, 1234]),
        (["−3", "(4)", "5-", "１２"], [-3, -4, -5, 12]),
        (["$5", "-$6.50"], [5, -6.5]),
        (["5 kg", "6 kg"], [5, 6]),
        (["1", "", "NA", "n/a", "?"], [1, np.nan, np.nan, np.nan, np.nan]),
    ],
)
def test_numbers_as_people_write_them(read, cells, numbers):
    assert_array_equal(read(column(*cells)).raw[:, 0], numbers)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["1", "2", "about 3"], "not a number"),
        (["1", "2", "#DIV/0!"], "not a number"),
        (["1", "2", "inf"], "not a finite"),
        (["1", "2", "1.234"], "may be 1.234 or 1234.0"),
        (["1.5", "2.5", "3,5"], "decimal mark"),
        (["1 kg", "2 kg", "3 g"], "another unit"),
    ],
)
def test_doubtful_numbers_are_refused(read, cells, cause):
    with pytest.raises(DataError, match=f"line 4, column 'x': .*{cause}"):
        read(column(*cells))


def test_the_decimal_mark_comes_from_the_option_or_from_other_columns(read):
    assert read(column("1.234"), decimal=",").raw[0, 0] == 1234
    assert read("x;y;tags\n1.234;0,5;a\n").raw[0, 0] == 1234
    assert read("x,tags\n1.234,a\n").raw[0, 0] == 1.234


def test_test_rows_do_not_reach_the_vocabulary(read):
    data = read("body,tags\nlost parcel,a\ncard charged,b\nsecret parcel,a\n", text="body")
    *_, names = data.encode(np.array([0, 1]), np.array([2]))
    assert names == ["card", "charged", "lost", "parcel"]


def test_new_rows_take_the_columns_and_kinds_of_the_old(read, tmp_path):
    old = read(MIXED, ignore="zip")
    path = tmp_path / "new.csv"
    path.write_text("Body;extra;price;paid;plan\n12;x;2,5;YES;PRO\n")
    new = read_table_like(path, old, ReadOptions())
    assert new.raw.to_dict("list") == {"plan": ["Pro"], "paid": [1], "price": [2.5], "body": ["12"]}


def test_texts_are_joined_in_the_order_of_the_option(read):
    data = read("body,x,title,tags\nIt broke,1,Lamp,a\n", text=["title", "body"], features="x")
    assert (data.raw_names, data.texts) == (["title", "x", "body"], ["Lamp\n\nIt broke"])


def test_text_among_further_features_follows_the_named_texts(read):
    content = "job,body,title,tags\nlamp maker,It broke,Lamp,a\n"
    assert read(content, text=["title", "body"], features="job").texts == [
        "Lamp\n\nIt broke\n\nlamp maker"
    ]


@pytest.mark.parametrize(
    ("cell", "is_list"),
    [
        ("[{'name': 'Funny', 'count': 19}, {'name': 'OK', 'count': 4}]", True),
        ("{'author': 'Ann Lee', 'state': 'open'}", True),
        ("[0.25 0.5]", True),
        ("[urgent] My parcel is late", False),
        ("(1,234.5)", False),
    ],
)
def test_printed_lists_are_left_out_unless_named(read, cell, is_list):
    content = f'x,y,tags\n"{cell}",1,a\n'
    data = read(content)
    assert data.raw_names == (["y"] if is_list else ["x", "y"])
    assert ("Left out as lists: 'x'." in data.notes) == is_list
    assert read(content, features="x").raw_names == ["x"]
