import bz2
import gzip

import pytest

from labelfold.data import read_dataset
from labelfold.data.sources import source_files
from labelfold.errors import DataError

ARFF = "@relation 'a: -C 1'\n@attribute y {0,1}\n@attribute x real\n@data\n1,2\n0,3\n"


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name, text: (tmp_path / name).write_text(text)


@pytest.mark.parametrize(("ending", "compress"), [(".gz", gzip.compress), (".bz2", bz2.compress)])
@pytest.mark.parametrize(
    ("name", "text", "labels"),
    [
        ("a.ARFF", ARFF, None),
        ("a.svm", "1 1:2\n1:3\n", None),
        ("a.txt", "1 1:2\n1:3\n", None),
        ("a.txt", "y\tx\n1\t2\n0\t3\n", ["y"]),
        ("a.csv", "y,x\n1,2\n0,3\n", ["y"]),
    ],
)
def test_the_suffix_chooses_the_reader(tmp_path, name, text, labels, ending, compress):
    (tmp_path / (name + ending)).write_bytes(compress(text.encode()))
    data = read_dataset(name + ending, labels=labels)
    assert (data.name, data.X.tolist(), data.Y.tolist()) == ("a", [[2], [3]], [[1], [0]])


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.docx", {}, "'.docx' names no supported format"),
        ("a.mat", {"labels": 3}, "`labels` does not apply"),
        ("a.arff", {"sheet": "x"}, "`sheet` does not apply"),
        ("a.txt", {"text": "body"}, "If this is a table"),
        ("a.csv", {}, "set `labels`"),
        ("a.arff", {"test": "b.mat"}, "same format"),
        ("a.arff", {}, "no such file"),
    ],
)
def test_mistaken_calls(name, options, message):
    with pytest.raises(DataError, match=message):
        read_dataset(name, **options)


def test_a_tables_test_part_is_matched_by_name(write):
    write("train.csv", "key,plan,price,tags\nk1,free,1,a;b\nk2,paid,2,b\nk3,free,3,a\n")
    write("test.csv", "tags,price,plan,key\nc;B,4,gold,k4\nB,5,Free,k5\n")
    data = read_dataset("train.csv", labels="tags", id="key", categories="plan", test="test.csv")
    assert data.label_names == ["a", "b", "c"]
    assert data.Y.tolist() == [[1, 1, 0], [0, 1, 0], [1, 0, 0], [0, 1, 1], [0, 1, 0]]
    assert data.test_rows.tolist() == [3, 4]
    assert data.row_ids == ["k1", "k2", "k3", "k4", "k5"]
    assert data.raw["price"].tolist() == [1, 2, 3, 4, 5]
    assert data.raw["plan"].tolist() == ["free", "paid", "free", "gold", "free"]
    assert data.raw["plan"].dtype == "category"
    assert any("'c'" in note for note in data.notes)


def test_source_files_are_those_that_reading_opens(write):
    write("a.xml", "")

    def names(path, **options):
        return [file.name for file in source_files(path, **options)]

    assert names("a-train.arff.gz", test="b.arff") == ["a-train.arff.gz", "b.arff", "a.xml"]
    assert names("a.arff", labels="other.xml") == ["a.arff", "other.xml"]
    assert names("a.arff", labels=3) == ["a.arff"]
    assert names("b.arff") == ["b.arff"]
    assert names("a.csv", labels="tags", text="body") == ["a.csv"]
