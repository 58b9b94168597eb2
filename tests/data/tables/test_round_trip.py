"""Whatever a table holds, writing it again changes nothing but its tags."""

import csv
import json
import random
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from labelfold.data import read_dataset
from labelfold.data.tables.own import read_chunks, read_own_table
from labelfold.data.tables.writing import write_table, write_with_columns
from tests.data.tables.awkward import (
    MAKERS,
    N_ROWS,
    NAMES,
    OPTIONS,
    TEXTS,
    UNICODE,
    decide,
    export,
    tags_by_row,
)

SEEDS = range(6)
every_format = pytest.mark.parametrize("suffix", MAKERS)


def tables(folder, suffix, seeds=SEEDS):
    for seed in seeds:
        rng, path = random.Random(f"{suffix}{seed}"), folder / f"{seed}{suffix}"
        read = MAKERS[suffix](rng, path)
        yield rng, path, read, read_own_table(path, OPTIONS)


def without(columns, *names):
    return {name: values for name, values in columns.items() if name not in names}


@every_format
def test_without_decisions_nothing_changes(tmp_path, suffix):
    out = tmp_path / f"out{suffix}"
    for _, path, read, own in tables(tmp_path, suffix):
        assert export(own, out) == ([], OPTIONS)
        assert read(out) == read(path)
        assert suffix in (".parquet", ".xlsx") or out.read_bytes() == path.read_bytes()


@every_format
def test_with_decisions_only_the_tags_change(tmp_path, suffix):
    out = tmp_path / f"out{suffix}"
    for rng, path, read, own in tables(tmp_path, suffix):
        tags, renamed = decide(rng, own.data, NAMES)
        from_model = [set(rng.sample(sorted(row), len(row) // 2)) for row in tags]
        export(own, out, tags, renamed=renamed, from_model=from_model)
        assert without(read(out), "tags", "tags_from_model") == without(read(path), "tags")
        data = read_dataset(out, **OPTIONS)
        assert tags_by_row(data) == tags
        assert not any(from_model) or tags_by_row(data, data.from_model) == from_model


@every_format
def test_added_columns_leave_the_others_as_they_are(tmp_path, suffix):
    out = tmp_path / f"out{suffix}"
    for rng, path, read, own in tables(tmp_path, suffix):
        tags = [rng.sample(NAMES, rng.randrange(3)) for _ in range(N_ROWS)]
        rows = iter(tags)
        pieces = (
            (
                c,
                {
                    "predicted_tags": [next(rows) for _ in range(len(c))],
                    "note": np.ones(len(c)) / 3,
                },
            )
            for c, _ in read_chunks(path, own.data, OPTIONS, chunk_rows=5)
        )
        write_with_columns(out, pieces, verbatim=True)
        assert without(read(out), "predicted_tags", "note_2") == read(path)
        data = read_dataset(out, labels="predicted_tags", features="note_2")
        assert tags_by_row(data, data.from_model) == list(map(set, tags))
        assert data.raw.ravel().tolist() == [0.333] * N_ROWS


@every_format
def test_a_row_is_the_same_in_every_format(tmp_path, suffix):
    for rng, _, _, own in tables(tmp_path, suffix, SEEDS[:2]):
        for other in MAKERS:
            tags, renamed = decide(rng, own.data, NAMES)
            export(own, out := tmp_path / f"out{other}", tags, renamed=renamed, verbatim=False)
            data = read_dataset(out, **OPTIONS)
            assert (tags_by_row(data), data.row_ids) == (tags, own.data.row_ids)
            pd.testing.assert_frame_equal(data.raw, own.data.raw)
            if other == ".json":
                json.loads(out.read_bytes(), parse_constant=pytest.fail)


LAYOUTS = {
    "one tag a row": ("text,t\none,a\ntwo,b\nthree,\nfour,c\n", {}),
    "spaces": ("text,t\none,a b\ntwo,b\nthree,\nfour,c\n", {"tag_separator": " "}),
    "hashes": ("text,t\none,a#b\ntwo,b\nthree,\nfour,c\n", {"tag_separator": "#"}),
    "angles": ("text,t\none,<a><b>\ntwo,<b>\nthree,\nfour,<c>\n", {}),
    "wrapped": ("text,t\none,:a:b:\ntwo,:b:\nthree,\nfour,:c:\n", {}),
    "bullets": ('text,t\none,"- a\n- b"\ntwo,- b\nthree,\nfour,- c\n', {}),
    "Python": ("text,t\none,\"['a', 'b']\"\ntwo,['b']\nthree,[]\nfour,['c']\n", {}),
    "Postgres": ('text,t\none,"{a,b}"\ntwo,{b}\nthree,{}\nfour,{c}\n', {}),
    "SharePoint": ("text,t\none,a;#b\ntwo,b\nthree,\nfour,c\n", {}),
    "spellings": ("text,t\none,a;B\ntwo,b.\nthree,b\nfour,c;b\n", {}),
    "choices": ('text,t\none,"{""choices"": [""a"", ""b""]}"\ntwo,b\nthree,\n', {}),
    "numbers": ("text,t\none,[0 1]\ntwo,[1]\nthree,[]\nfour,[2]\n", {}),
    "namesakes": ("t,text,t\na,one,b\nb,two,\n,three,\nc,four,\n", {}),
    "lines": ("text,t,by\none,a,x\ntwo,b,x\none,b,y\nthree,,x\nfour,c,x\n", {"id": "text"}),
    "filtered": ("text,t,ok\none,a;b,y\nno,a,n\ntwo,b,y\nthree,,y\nfour,c,y\n", {"where": "ok=y"}),
    "no header": ("one,a;b\ntwo,b\nthree,\nfour,c\n", {"columns": "text,t"}),
    "two columns": ("text,t,u\none,a,b\ntwo,,b\nx,c,\n", {"labels": "t,u", "tag_separator": ";"}),
    "predicted": ("text,t,predicted_tags\none,a,a; b\ntwo,,c\n", {"labels": "t,predicted_tags"}),
}
# These may need other options afterwards.
OTHER_LAYOUTS = {
    "flags": ("a,b,text,c\n1,1,one,0\n0,1,two,0\n0,0,three,0\n0,0,four,1\n", {"labels": "a,b,c"}),
    "ticks": ("a,b,text\nx,x,one\n,x,two\n,,three\n", {"labels": "a,b", "text": None}),
    "vectors": ("text,t\none,110\ntwo,010\nthree,000\nfour,001\n", {}),
    "named": ("text,t\none,[0 1]\ntwo,[1]\nthree,[]\nfour,[2]\n", {"label_names": "a,b,c"}),
    "objects": ("text,t\none,\"[{'name': 'a', 'id': 1}]\"\ntwo,[]\n", {"text": None}),
    "labels": ('text,t\none,"[{""name"": ""a"", ""id"": 1}]"\ntwo,[]\n', {}),
    "ragged": ("one,a,b\ntwo,b\nthree\nfour,c\n", {"columns": "text,t..."}),
    "only predicted": ("text,predicted_tags\none,a; b\ntwo,\n", {"labels": "predicted_tags"}),
}


@pytest.mark.parametrize("layout", LAYOUTS | OTHER_LAYOUTS)
def test_any_name_comes_back_in_any_layout(tmp_path, layout):
    content, own_options = (LAYOUTS | OTHER_LAYOUTS)[layout]
    first = {"labels": "t", "text": "text"} | own_options
    for seed in range(2):
        (path := tmp_path / "t.csv").write_text(content)
        rng, options = random.Random(f"{layout}{seed}"), first
        texts = read_dataset(path, **options).raw
        for step in range(4):
            own = read_own_table(path, options)
            tags, renamed = decide(rng, own.data, NAMES)
            from_model = [set(rng.sample(sorted(row), len(row) // 2)) for row in tags]
            path = tmp_path / f"{step}{rng.choice([path.suffix, rng.choice(list(MAKERS))])}"
            written = export(
                own, path, tags, renamed=renamed, from_model=from_model, verbatim=False
            )
            options = first if layout in LAYOUTS else written.options
            data = read_dataset(path, **options)
            assert tags_by_row(data) == tags
            by_model = 0 * data.Y if data.from_model is None else data.from_model
            assert tags_by_row(data, by_model) == from_model
            pd.testing.assert_frame_equal(data.raw, texts, check_categorical=False)


def cells_by_calamine(path, sheet):
    return CalamineWorkbook.from_path(path).get_sheet_by_index(sheet).to_python()


@pytest.fixture
def workbooks(tmp_path):
    """A new workbook and an edited one, each with the texts that one of its columns must show."""
    texts = [text for text in [*TEXTS, *UNICODE, "😀" * 16_383, "_x0020\x01"] if text]
    write_table(tmp_path / "new.xlsx", {"text": texts})
    [(_, _, _, own)] = tables(tmp_path, ".xlsx", [0])
    export(own, tmp_path / "edited.xlsx", [[name] for name in NAMES[9:21]], renamed={})
    return [(tmp_path / "new.xlsx", 0, 0, texts), (tmp_path / "edited.xlsx", 1, 2, NAMES[9:21])]


def test_another_library_reads_the_workbooks_alike(workbooks):
    for path, sheet, column, texts in workbooks:
        assert [row[column] for row in cells_by_calamine(path, sheet)[1:]] == texts


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_opens_the_workbooks(workbooks, tmp_path):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    # Commas, double quotes and UTF-8, with a file for each sheet.
    as_csv = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1"
    command = ["soffice", profile, "--headless", "--convert-to", as_csv, "--outdir", tmp_path]
    subprocess.run([*command, *(path for path, *_ in workbooks)], check=True, capture_output=True)
    for name, (*_, column, texts) in zip(["new-Sheet", "edited-Data"], workbooks, strict=True):
        with (tmp_path / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            found = [row[column] for row in csv.reader(file)][-len(texts) :]
        # LibreOffice makes paragraphs of lines.
        assert found == [text.replace("\r\n", "\n") for text in texts]
