"""Filters, lines that share an id, groups, folds and ready-made vectors."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from labelfold.errors import DataError

LINES = "id,body,state,votes,tags\n1,Card,open,1,a\n2,Mail,spam,2,b\n1,,Closed,1.0,c\n"


@pytest.mark.parametrize(
    ("where", "tags"),
    [
        ("state=open", ["a"]),
        ("state != spam", ["a", "c"]),
        (["state=open", "state=closed"], ["a", "c"]),
        (["state!=open", "votes=1"], ["c"]),
        ({"votes": [2], "state": "spam"}, ["b"]),
        ("body=", ["c"]),
    ],
)
def test_filters(read, where, tags):
    assert read(LINES, text="body", where=where).label_names == tags


@pytest.mark.parametrize(
    ("where", "message"),
    [("state=opened", "holds 'open', 'spam'"), ("state", "must be like"), ("stat=a", "'state'")],
)
def test_mistaken_filters(read, where, message):
    with pytest.raises(DataError, match=message):
        read(LINES, text="body", where=where)


def test_lines_with_one_id_must_agree_in_their_features(read, tags_of):
    data = read(LINES, id="id", text="body")
    assert (data.row_ids, data.texts) == (["1", "2"], ["Card", "Mail"])
    assert tags_of(data) == [["a", "c"], ["b"]]
    with pytest.raises(DataError, match=r"line 4.*also that of line 2, but column 'state' differs"):
        read(LINES, id="id")


def test_a_line_of_only_a_tag_continues_the_one_above(read, tags_of):
    table = "id,body,tags\n1,Card lost,a\n,,b\n,,c\n2,No mail,a\n"
    assert tags_of(read(table, id="id")) == [["a", "b", "c"], ["a"]]
    assert "hold only a tag, first line 3" in " ".join(read(table).notes)
    with pytest.raises(DataError, match=r"line 6.*the id is blank"):
        read(table + ",Other,a\n", id="id")


def test_an_id_of_something_else_is_not_proposed(read):
    data = read("user_id,body,tags\n1,Card lost,a\n1,No mail,b\n", text="body")
    assert "'id'" not in " ".join(data.notes)


def test_groups_and_folds_are_numbered_and_are_no_features(read, tmp_path):
    table = "patient,fold,x,tags\nBo,f10,1,a\nAl,f2,2,b\nBo,f10,3,a\n"
    data = read(table, groups="patient", folds="fold")
    assert (data.groups.tolist(), data.folds.tolist()) == ([1, 0, 1], [1, 0, 1])
    assert data.raw_names == ["x"]
    (tmp_path / "test.csv").write_text("patient,x,tags\nAb,1,a\nBo,1,b\n")
    data = read(table, groups="patient", ignore=[], features="x", test=tmp_path / "test.csv")
    assert data.groups.tolist() == [2, 1, 2, 0, 2]
    with pytest.raises(DataError, match="line 5, column 'patient': the group is blank"):
        read(table + ",f2,4,a\n", groups="patient")


def test_folds_named_train_and_test_give_the_test_part(read):
    data = read("split,x,tags\nTest,1,a\ntrain,2,b\ndev,3,a\n", folds="split")
    assert (data.test_rows.tolist(), data.folds) == ([0], None)


VECTORS = np.random.default_rng(0).normal(size=(3, 40))
FRAME = pd.DataFrame({"body": ["a b", "c d", "e f"], "v": list(VECTORS), "tags": ["a", "b", "a"]})


@pytest.mark.parametrize(
    ("name", "content", "vectors"),
    [
        ("t.parquet", FRAME.to_parquet(), "v"),
        ("t.jsonl", FRAME.to_json(orient="records", lines=True), "v"),
        ("t.csv", FRAME.to_csv(index=False), "v"),
        ("t.csv", FRAME.assign(v=list(map(repr, VECTORS))).to_csv(index=False), "v"),
        ("t.csv", FRAME.join(pd.DataFrame(VECTORS).add_prefix("dim")).to_csv(), "dim*"),
    ],
    ids=range(5),
)
def test_vectors_stand_beside_text_or_are_the_features(read, name, content, vectors):
    data = read(content, name, text="body", vectors=vectors)
    assert (data.raw_names, data.vectors.dtype) == (["body"], np.float32)
    assert_allclose(data.vectors, VECTORS, atol=1e-6)
    assert_allclose(read(content, name, vectors=vectors).X, VECTORS, atol=1e-6)


@pytest.mark.parametrize("cell", ["[1]", "", "[1 ... 2]", "[nan 1]", "[1e99 1]"])
def test_broken_vectors_are_refused(read, cell):
    with pytest.raises(DataError, match=r"line 3, column 'v': .*vector"):
        read(f"v,tags\n[1 2],a\n{cell},b\n", vectors="v")


def test_a_date_without_its_format_is_no_feature(read):
    table = "created,price,tags\n45302,45302,a\n45303.5,41000,b\n"
    assert read(table).raw_names == ["price"]
    assert read(table, features="created").raw_names == ["created"]
