import pandas as pd
import pytest

from labelfold.data import TagEntry, TagList, read_tag_list
from labelfold.errors import DataError


def read(tmp_path, text):
    (tmp_path / "tags.csv").write_text(text, "utf-8")
    return read_tag_list(tmp_path / "tags.csv")


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "json"])
def test_any_table_in_any_case(tmp_path, suffix):
    table = pd.DataFrame(
        {
            "Parent": ["computer science", None, "CS"],
            "TAG": ["cs.RO", "cs", "007"],
            "Name": ["Robotics", "Computer science", None],
            "Description": ["Robots, and their control", None, None],
            "owner": ["a", "b", "c"],
        }
    )
    path = tmp_path / f"tags.{suffix}"
    if suffix == "json":
        table.to_json(path, orient="records")
    else:
        getattr(table, "to_" + suffix.replace("xlsx", "excel"))(path, index=False)
    tags = read_tag_list(path)
    assert list(tags.items()) == [
        ("cs.RO", TagEntry("Robotics", "Robots, and their control", "cs")),
        ("cs", TagEntry("Computer science")),
        ("007", TagEntry(parent="cs")),
    ]
    assert (tags.find("CS.ro "), tags.find("cs.AI")) == ("cs.RO", None)


def test_paths_give_the_parents_unless_a_column_does(tmp_path):
    tags = read(tmp_path, "tag\na/b/c\nA\na/b\na/x/y\nCI/CD\na > d\n")
    parents = {"a/b/c": "a/b", "A": None, "a/b": "A", "a/x/y": "A", "CI/CD": None, "a > d": "A"}
    assert tags.parents == parents
    assert read(tmp_path, "tag,parent\na,\na/b,\n").parents == {"a": None, "a/b": None}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tag,parent\na,b\nb,a\n", "tags.csv: .*cycle: 'a' is under 'b', 'b' is under 'a'"),
        ("tag,parent\na,a\n", "cycle"),
        ("tag,parent\nbilling,\nrefund,biling\n", "line 3: .*'biling'.*Did you mean 'billing'"),
        ("tag,name,parent\na,same,\nb,same,\nc,,same\n", "line 4: the parent 'same'"),
        ("tag,name\nrefund,x\nRefund,y\n", "line 3: 'Refund' is already listed in line 2"),
        ("tag,name\n,Refund\na,b\n", "line 2: the tag is blank"),
        ("tag,Parent tag\na,\nb,a\n", "'parent tag' but none named 'parent'"),
        ("label,name\na,b\n", "header with the column 'tag'. It has 'label', 'name'"),
        ("tag,name\n", "no "),
    ],
)
def test_a_broken_list_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, text)


def test_a_list_made_in_code_is_checked_too():
    with pytest.raises(DataError, match="'b' of 'a' is not a listed tag"):
        TagList({"a": TagEntry(parent="b")})
