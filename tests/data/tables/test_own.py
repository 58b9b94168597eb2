"""The user's own table, whole or in chunks."""

import gzip
import json
import tracemalloc
from dataclasses import replace

import pandas as pd
import pytest

from labelfold.data import limits, read_dataset
from labelfold.data.formats.svmlight import read_svmlight_like
from labelfold.data.tables import own as reading
from labelfold.data.tables.containers import text_file
from labelfold.errors import DataError


def read_chunks(*arguments, **keywords):
    for chunk, data in reading.read_chunks(*arguments, **keywords):
        columns = chunk.table.columns
        yield [c.name for c in columns], [list(c.values) for c in columns], data


def without_rows(data):
    return replace(data, raw=getattr(data.raw, "iloc", data.raw)[:0], Y=data.Y[:0])


@pytest.fixture
def like(read):
    return without_rows(read("body,plan,tags\nCard lost,Pro,a\n", text="body", categories="plan"))


def save(frame, path):
    if path.suffix == ".parquet":
        frame.to_parquet(path, row_group_size=500)
    elif path.suffix == ".xlsx":
        frame.to_excel(path, index=False)
    elif path.suffix in (".json", ".jsonl"):
        frame.to_json(path, orient="records", lines=path.suffix == ".jsonl")
    else:
        frame.to_csv(path, index=False, sep="\t" if ".tsv" in path.name else ",")
    return path


def rows(n):
    texts = [f'Row "{i}",\nof café ' + "word " * 40 for i in range(n)]
    return pd.DataFrame({"extra": [f"e{i}" for i in range(n)], "Body": texts, "plan": "PRO"})


@pytest.mark.parametrize("n_rows", [1, 4, 5, 11])
@pytest.mark.parametrize("suffix", ["csv", "tsv.gz", "jsonl", "json", "parquet", "xlsx"])
def test_chunks_add_up_to_the_table(tmp_path, like, suffix, n_rows):
    frame = rows(n_rows)
    chunks = list(read_chunks(save(frame, tmp_path / f"new.{suffix}"), like, {}, chunk_rows=4))
    assert all(names == list(frame) and len(data.Y) <= 5 for names, _, data in chunks)
    assert [value for _, columns, _ in chunks for value in columns[1]] == frame["Body"].tolist()
    raw = pd.concat(data.raw for *_, data in chunks)
    assert raw.to_dict("list") == {
        "body": list(frame["Body"].str.strip()),
        "plan": ["Pro"] * n_rows,
    }


@pytest.mark.parametrize("suffix", ["csv", "json", "jsonl", "parquet", "xlsx"])
def test_no_rows_give_one_empty_chunk(tmp_path, like, suffix):
    [(names, columns, data)] = read_chunks(save(rows(1)[:0], tmp_path / f"new.{suffix}"), like, {})
    assert "plan" in names
    assert (columns, data.raw.shape) == ([[]] * len(names), (0, 2))


def test_chunks_agree_on_keys_that_come_late(tmp_path, like):
    records = [{"body": "a", "plan": "b"}, {"late": {"x": 1}}]
    (path := tmp_path / "new.jsonl").write_text("\n".join(map(json.dumps, records)))
    first, second = read_chunks(path, like, {"where": "plan=c", "id": "id"}, chunk_rows=1)
    assert first[:2] == (["body", "plan", "late"], [["a"], ["b"], [None]])
    assert second[1] == [[None], [None], [{"x": 1}]]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_an_encoding_that_shows_only_late(tmp_path, like, monkeypatch, encoding):
    monkeypatch.setattr(text_file, "CHUNK_BYTES", 64)
    path = tmp_path / "new.csv"
    path.write_text("body,plan\n" + "plain,a\n" * 50 + "café,a\n", encoding)
    [(*_, data)] = read_chunks(path, like, {})
    assert data.texts[-1] == "café"


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_memory_does_not_grow_with_the_rows(tmp_path, like, monkeypatch, suffix):
    monkeypatch.setattr(text_file, "CHUNK_BYTES", 2**12)
    monkeypatch.setattr("labelfold.data.tables.containers.delimited._HEAD_CHARACTERS", 2**12)
    monkeypatch.setattr(limits, "MAX_BYTES", 2**12)

    def peak(n_rows):
        path = save(rows(n_rows), tmp_path / f"new.{suffix}")
        tracemalloc.start()
        assert sum(len(data.Y) for *_, data in read_chunks(path, like, {}, 200)) == n_rows
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    assert peak(600) * 2 > peak(3000)


def test_new_svmlight_rows_need_no_labels_and_no_first_file(tmp_path):
    (tmp_path / "old.svm").write_text("1 1:1 3:1\n")
    (tmp_path / "new.txt").write_text("2:5 9:1\n")
    like = without_rows(read_dataset(tmp_path / "old.svm"))
    assert read_svmlight_like(tmp_path / "new.txt", like, None).X.tolist() == [[0, 5, 0]]


def test_running_out_of_memory_is_one_clear_error(read, monkeypatch):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(limits, "check_size", fail)
    with pytest.raises(DataError, match=r"t\.csv\.gz: there is not enough memory"):
        read(gzip.compress(b"x,tags\n1,a\n"), "t.csv.gz")


@pytest.mark.parametrize(("name", "line"), [("t.csv", "xx,tags\n"), ("t.jsonl", '{"tags":"a"}\n')])
def test_what_cannot_fit_into_memory_is_refused_at_once(read, monkeypatch, name, line):
    monkeypatch.setattr("resource.getrlimit", lambda _: (10**6, -1))
    with pytest.raises(DataError, match=r"takes at least .* GB of memory"):
        read(line * 10_000, name)


def test_a_guard_against_formulas_is_no_part_of_a_tag_or_id(read, tags_of):
    data = read("id,x,tags\n'-1,1,'@home;ui\n2,1,ui;@home\n3,1,'80s\n", id="id")
    assert tags_of(data) == [["@home", "ui"], ["@home", "ui"], ["'80s"]]
    assert data.row_ids == ["-1", "2", "3"]


def test_ids_that_pandas_wrote_as_floats(read):
    assert read("id,x,tags\n7.0,1,a\n8.0,2,a\n", id="id").row_ids == ["7", "8"]
    assert read("id,x,tags\n7.0,1,a\n7.1,2,a\n", id="id").row_ids == ["7.0", "7.1"]


def test_a_header_is_read_whatever_the_options_name(tmp_path):
    (path := tmp_path / "t.csv").write_text("May\nbody;a;a\nx;1;2\n")
    assert reading.column_names(path, {"labels": "gone", "text": "body"}) == ["body", "a", "a"]
