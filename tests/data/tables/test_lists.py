"""Lists, vectors, maps and objects in a column of labels."""

import io
import json
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from labelfold.data import read_dataset
from labelfold.data.tables.own import read_own_table
from labelfold.errors import DataError
from tests.data.tables.awkward import export

NAMES = ["billing", "c#", "log-in", "naïve", "x", "z_9"]


def names(row):
    return list(compress(NAMES, row))


# How a row's labels are written in a cell, and the options that this needs.
NUMBERED = {"label_names": NAMES}
AS_TEXT = {
    "commas": (lambda row: ", ".join(names(row)), {}),
    "bars": (lambda row: "|" + "".join(f"{name}|" for name in names(row)), {}),
    "angle brackets": (lambda row: "".join(f"<{name}>" for name in names(row)), {}),
    "spaces": (lambda row: " ".join(names(row)), {"tag_separator": " "}),
    "prefixes": (lambda row: " ".join(f"__label__{name}" for name in names(row)), {}),
    "NumPy names": (lambda row: str(np.array(names(row))), {}),
    "NumPy scalars": (lambda row: str(list(np.array(names(row)))), {}),
    "NumPy numbers": (lambda row: str(np.flatnonzero(row)), NUMBERED),
    "bare numbers": (lambda row: " ".join(map(str, np.flatnonzero(row))), NUMBERED),
    "NumPy vector": (lambda row: str(row.astype(float)), NUMBERED),
    "NumPy repr": (lambda row: repr(row), NUMBERED),
    "bare vector": (lambda row: ",".join(map(str, row)), NUMBERED),
    "digits": (lambda row: "".join(map(str, row)), NUMBERED),
}
AS_VALUES = {
    "list": (names, {}),
    "lists in a list": (lambda row: [[name] for name in names(row)], {}),
    "numbers": (lambda row: np.flatnonzero(row).tolist(), NUMBERED),
    "vector": (lambda row: row.tolist(), NUMBERED),
    "signs": (lambda row: (2 * row - 1).tolist(), NUMBERED),
    "booleans": (lambda row: (row == 1).tolist(), NUMBERED),
    "map": (lambda row: dict(zip(NAMES, (row * 1.0).tolist(), strict=True)), {}),
    "sparse map": (lambda row: dict.fromkeys(names(row), True), {}),
    "objects": (lambda row: [{"id": 1, "name": name} for name in names(row)], {}),
    "choices": (lambda row: {"choices": names(row)}, {}),
    "path": (
        lambda row: [{"of": {"it": n}, "name": "?"} for n in names(row)],
        {"labels": "y.of.it"},
    ),
}
CASES = [
    *((way, "csv") for way in AS_TEXT),
    *((way, form) for way in AS_VALUES for form in ("json", "jsonl", "parquet", "csv", "tsv")),
]
# The last two rows give every label a row, and make it plain whether lists are vectors.
matrices = arrays(
    np.int8, st.tuples(st.integers(0, 6), st.just(6)), elements=st.integers(0, 1)
).map(lambda Y: np.vstack([Y, np.array([[1, 1, 0, 1, 1, 1], [0, 0, 1, 0, 0, 0]], np.int8)]))
seeded = settings(derandomize=True, max_examples=8, deadline=None, database=None)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lists")


def save(path, cells):
    records = [{"text": f"row {i}", "y": cell} for i, cell in enumerate(cells)]
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(records), path)
    elif path.suffix in (".json", ".jsonl"):
        is_lines = path.suffix == ".jsonl"
        path.write_text("\n".join(map(json.dumps, records)) if is_lines else json.dumps(records))
    else:
        # One of the two holds Python's printed values, and the other JSON.
        write, separator = (str, ",") if path.suffix == ".csv" else (json.dumps, "\t")
        frame = pd.DataFrame(records).assign(y=list(map(write, cells)))
        frame.to_csv(path, sep=separator, index=False)
    return path


@pytest.mark.parametrize(("way", "suffix"), CASES)
@seeded
@given(matrices)
def test_a_label_matrix_round_trips(folder, way, suffix, Y):
    write, options = (AS_TEXT | AS_VALUES)[way]
    path = save(folder / f"t.{suffix}", list(map(write, Y)))
    data = read_dataset(path, **{"labels": "y", "text": "text"} | options)
    assert (data.label_names, data.Y.tolist()) == (NAMES, Y.tolist())


@seeded
@given(matrices, st.randoms(use_true_random=True))
def test_a_label_matrix_round_trips_through_lines_and_columns(folder, Y, random):
    pairs = [
        (i, name, "yes" if row[j] else "no")
        for i, row in enumerate(Y)
        for j, name in enumerate(NAMES)
    ]
    pairs += [(i, "", "yes") for i in range(len(Y))]
    random.shuffle(pairs)
    lines = pd.DataFrame(pairs, columns=["id", "tag", "ok"]).assign(text="some text")
    lines.to_csv(folder / "lines.csv", index=False)
    data = read_dataset(folder / "lines.csv", labels="tag", text="text", id="id", where="ok=yes")
    assert data.Y[np.argsort(list(map(int, data.row_ids)))].tolist() == Y.tolist()

    rows = (",".join(["some text", *names(row), *[""] * (6 - row.sum())]) for row in Y)
    (folder / "columns.csv").write_text("\n".join(["text" + ",tag" * 6, *rows]), "utf-8")
    assert read_dataset(folder / "columns.csv", labels="tag").Y.tolist() == Y.tolist()

    rows = (" ".join([*(f"__label__{name}" for name in names(row)), "some text"]) for row in Y)
    (folder / "fast.train").write_text("\n".join(rows), "utf-8")
    assert read_dataset(folder / "fast.train").Y.tolist() == Y.tolist()


@pytest.mark.parametrize("way", ["commas", "angle brackets", "spaces", "NumPy names"])
def test_tags_are_written_back_as_they_are_read(folder, tags_of, way):
    write, options = AS_TEXT[way]
    options = {"labels": "y", "text": "text"} | options
    own = read_own_table(save(folder / "t.csv", [write(np.array([1, 1, 0, 0, 0, 0]))]), options)
    export(own, folder / "out.csv", [NAMES[1:3]])
    cell = pd.read_csv(folder / "out.csv")["y"][0].replace("', '", "' '")
    assert cell == write(np.array([0, 1, 1, 0, 0, 0]))
    awkward = [["a, b"], ["a <b>", 'say "c"'], ["1 2"], ["[a]", "sous vide"], []]
    own = read_own_table(save(folder / "t.csv", [cell] * len(awkward)), options)
    export(own, folder / "out.csv", awkward)
    data = read_dataset(folder / "out.csv", **options)
    assert tags_of(data) == awkward


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([[1, 0, 0], [0, 1, 1], [1, 0]], "has 2 entries, but there are 3"),
        ([[1, 0, 0], [0, 1, 1], [0.2, 0.9, 0.1]], "'0.2', which is neither yes nor no"),
        ([[1, 0, 0], [0, 1, 1], [1, 0, -1]], "'-1', which is neither"),
        ([[1, 0, 0], [0, 1, 1], [2, 0, 0]], "'2', which is neither"),
        (["a", "b", {"a": 0.3, "b": 1}], "'0.3', which is neither"),
        (["a", "b", [["a", 0.3]]], "'0.3', which is neither"),
        (["a", "b", [[1, 0], [0, 0]]], "several vectors"),
        (["a", "b", [{"kind": "c", "by": "me"}]], "'kind', 'by'.*dotted path"),
        (["a", "b", [{"Name": "c", "Score": 0.01}]], "low score"),
        (["a", "b", [{"name": "topic", "answers": [{"name": "c"}]}]], "dotted path"),
        (["a", "b", [{"name": "c", "value": 0}]], "may deny it"),
        (["a", "b", "[0. 0. 1. ... 0. 1. 0.]"], "not a whole one"),
    ],
)
def test_doubtful_lists_are_refused(folder, cells, cause):
    with pytest.raises(DataError, match=f"line 3, column 'y': .*{cause}"):
        read_dataset(save(folder / "t.jsonl", cells), labels="y")


@pytest.mark.parametrize(
    ("cells", "tags"),
    [
        ([[0], [1], [0, 1]], [["0"], ["1"], ["0", "1"]]),
        ([[1, 0], [0, 1], None], [["label_0"], ["label_1"], []]),
        ([[1, 2], [0, 2]], [["1", "2"], ["0", "2"]]),
        ([["x", "y"], ["n", "y"]], [["x", "y"], ["n", "y"]]),
        (["101", "110"], [["101"], ["110"]]),
        (["1", "10", "11", "0"], [["1"], ["10"], ["11"], ["0"]]),
        ([[1.1, 1.2], [1.2, 1.3]], [["1.1", "1.2"], ["1.2", "1.3"]]),
    ],
)
def test_vectors_are_told_from_lists_of_tags(folder, tags_of, cells, tags):
    assert tags_of(read_dataset(save(folder / "t.jsonl", cells), labels="y")) == tags


def test_a_test_part_is_read_like_its_training_part(folder, tags_of):
    train, test = save(folder / "a.jsonl", [[0], [1, 2]]), save(folder / "b.jsonl", [[0, 1]])
    assert tags_of(read_dataset(train, labels="y", test=test))[-1] == ["0", "1"]


def test_a_map_keeps_a_label_that_no_row_has(folder):
    data = read_dataset(save(folder / "t.jsonl", [{"a": 1, "b": 0}]), labels="y")
    assert (data.label_names, data.Y.tolist()) == (["a", "b"], [[1, 0]])


CLASSES = {"names": ["c", "b", "a"], "_type": "ClassLabel"}


@pytest.mark.parametrize(
    ("feature", "cells", "tags"),
    [
        ({"feature": CLASSES, "_type": "Sequence"}, [[0], [1, 2]], [["c"], ["b", "a"]]),
        ({"feature": CLASSES, "_type": "List"}, [[0, 1, 1], [1, 0, 0]], [["b", "a"], ["c"]]),
        ([CLASSES], [[2], []], [["a"], []]),
        (CLASSES, [1, 0, -1], [["b"], ["c"], []]),
    ],
)
def test_class_names_in_a_parquet_files_metadata(read, tags_of, feature, cells, tags):
    about = {"huggingface": json.dumps({"info": {"features": {"tags": feature}}})}
    table = pa.table({"x": range(len(cells)), "tags": cells}, metadata=about)
    pq.write_table(table, content := io.BytesIO())
    assert tags_of(read(content.getvalue(), "t.parquet")) == tags


def test_a_number_without_a_name_is_refused(read, tmp_path):
    (tmp_path / "names.txt").write_text("a\nb\n")
    with pytest.raises(DataError, match=r"line 3.*'2' is none of the 2 named labels"):
        read("x,tags\n1,1\n2,2\n", label_names=tmp_path / "names.txt")


def test_what_lies_around_the_labels_is_no_feature(read):
    cell = '"{""topic"": ""a"", ""note"": ""it is a""}"'
    assert read(f"x,meta\n1,{cell}\n", labels="meta.topic").raw_names == ["x"]


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["a", "b", "a/b", "c"], "'/'"),
        (["a b", "a c", "b c", "a b c"], "a space"),
        (["vip card_fee eu", "eu refund", "crash vip"], "a space"),
        (["[a b]", "[a]", "[b]"], "a space"),
        (["a  b", "a", "b"], "a space"),
        (["c# java", "c# .net", "java spring", "java", "c#"], "a space"),
        (["['a|b']", "['a']", "['b']"], "'|'"),
        (["card", "fee", "card and fee"], "' and '"),
        (["a;b", "a::b", "c;a", "b::c"], "'::'"),
        (["login issue", "login", "late delivery", "c#", "ci/cd"], None),
        (["chicken;stock", "chicken-stock;food-safety", "slow-cooker;rice"], None),
    ],
)
def test_combinations_of_tags_name_their_separator(read, cells, separator):
    notes = read("x,tags\n" + "".join(f"1,{cell}\n" for cell in cells)).notes
    found = [note for note in notes if "look like several tags" in note]
    assert len(found) == bool(separator)
    assert all(f"joined by {separator}." in note for note in found)
