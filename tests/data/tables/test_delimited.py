import bz2
import gzip
import unicodedata

import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from labelfold.errors import DataError

CLEAN = """\
id,body,price,tags
7,Card was charged twice,1234.5,"billing,refund"
8,"Café app, cannot log in",3.25,login
9,Where is my parcel,-12,
"""
GERMAN = """\
id;body;price;tags
7;Card was charged twice;1.234,5;billing,refund
8;Café app, cannot log in;3,25;login
9;Where is my parcel;-12;
"""
REORDERED = """\
Tags ,PRICE,body,id
"billing,refund",1234.5,Card was charged twice,7
login,3.25,"Café app, cannot log in",8
,-12,Where is my parcel,9
"""
SAVED_AS = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "tabs": GERMAN.replace(";", "\t"),
    "separator line": "sep=;\n" + GERMAN,
    "other order and case": REORDERED,
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "blank rows": CLEAN.replace("\n8", "\n\n,,,\n  \n8") + "\n,,,\n",
    "title": "Tickets, March\n\n" + CLEAN,
    "padded title": "Tickets;;;\n;;;\n" + GERMAN,
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "total": CLEAN + "Total,,1225.75,\n",
    "repeated header": CLEAN.replace("\n9", "\nid,body,price,tags\n9"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_as_people_save_it(read, content):
    data = read(content)
    assert data.raw.rename(columns=str.lower).to_dict("list") == {
        "body": ["Card was charged twice", "Café app, cannot log in", "Where is my parcel"],
        "price": [1234.5, 3.25, -12],
    }
    assert data.label_names == ["billing", "login", "refund"]
    assert_array_equal(data.Y, [[1, 0, 1], [0, 1, 0], [0, 0, 0]])


@pytest.mark.parametrize(
    ("form", "note"),
    [
        ("title", "header is line 3; left out what is above it: 'Tickets'"),
        ("total", "Left out line 5"),
        ("repeated header", "header at line 4"),
        ("Windows-1252", "Windows-1252"),
        ("semicolons and decimal commas", "'1.234,5' is read as 1234.5"),
        ("clean", "Left out as identifiers: 'id'"),
    ],
)
def test_choices_are_noted(read, form, note):
    assert note in " ".join(read(SAVED_AS[form]).notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("body,tags\n", "no rows below"),
        ("body,tag\na,b\n", "no column 'tags'. Did you mean 'tag'"),
        ('body,tags\n"two\nlines",a\nb,c,d\n', "line 4: 3 fields.*in quotes"),
        ("body,tags\na,b\nc\n", "line 3: 1 field.*cut short"),
        ('body,tags\na,b\n"open,c\nd,e\n', "line 3.*quote"),
        ("x,x,tags\n1,2,a\n", "columns 1 and 2 are both named 'x'"),
        ("body,kind\na,tags\nb,tags\nc,d\n", "no column 'tags'"),
        ("tags\na\n", "no column to use as a feature"),
        (b"PK\x03\x04rest", "zip archive"),
    ],
)
def test_broken_files_are_refused(read, content, message):
    with pytest.raises(DataError, match=rf"t\.csv.*{message}"):
        read(content)


def test_tsv_without_quoting(read):
    data = read('body\ttags\n"No" he said\ta\n', "t.tsv", text="body")
    assert data.raw["body"][0] == '"No" he said'


def test_rows_between_stray_quotes_are_pointed_out(read):
    data = read('body,tags\n"lost parcel,a\ncard,b\nscreen of 5",c\n')
    assert "At line 2, a value in quotes" in " ".join(data.notes)
    letter = read('body,tags\n"Hello,\nmy parcel is lost.\nThanks, Ann",c\n')
    assert "a value in quotes" not in " ".join(letter.notes)


def test_an_option_without_use_is_noted(read):
    assert "'sheet' is not used" in " ".join(read(CLEAN, sheet="May").notes)


def test_a_long_text(read):
    assert len(read(f"body,tags\n{'word ' * 50_000}.,a\n", text="body").raw["body"][0]) == 250_001


def test_a_ticket_that_says_total_is_kept(read):
    assert len(read("body,tags\nlost parcel,a\nTotal,billing\n").Y) == 2


def test_the_index_that_pandas_writes_is_no_feature(read):
    data = read(pd.DataFrame({"x": [0.5, 2], "tags": ["a", "b"]}).to_csv())
    assert data.raw_names == ["x"]
    assert "Left out as unnamed: column 1." in data.notes
