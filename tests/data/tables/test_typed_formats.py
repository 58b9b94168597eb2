import io
import zipfile

import pandas as pd
import pytest
import xlsxwriter
from numpy.testing import assert_array_equal
from openpyxl import Workbook

from labelfold.data import limits
from labelfold.data.tables import table
from labelfold.errors import DataError
from labelfold.features.texts import TEXT

FRAME = pd.DataFrame(
    {
        "id": [2**40, 5, 6],
        "body": ["Card was charged twice", "Cannot log in now", None],
        "price": [1.234, None, 3],
        "paid": [True, False, True],
        "opened": pd.to_datetime(["2024-01-02", "2024-01-03", "2024-01-04"]),
        "tags": [["billing", "refund"], ["login"], []],
    }
)
HEADER = ["x", "tags"]


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def edited(content, replacements):
    with zipfile.ZipFile(io.BytesIO(content)) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    assert all(any(old in part for part in parts.values()) for old in replacements)
    with zipfile.ZipFile(result := io.BytesIO(), "w") as target:
        for name, part in parts.items():
            for old, new in replacements.items():
                part = part.replace(old, new)
            target.writestr(name, part)
    return result.getvalue()


def with_sheet_edited(content, old, new):
    return edited(content, {old: new})


def saved_as(suffix, frame):
    if suffix == "parquet":
        return frame.to_parquet()
    if suffix == "jsonl":
        return frame.to_json(orient="records", lines=True, date_format="iso")
    frame.assign(tags=frame["tags"].str.join(", ")).to_excel(content := io.BytesIO(), index=False)
    return content.getvalue()


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "jsonl"])
def test_all_formats_agree(read, suffix):
    data = read(saved_as(suffix, FRAME), f"t.{suffix}", id="id")
    expected = FRAME[["body", "price", "paid"]].fillna({"body": ""}).astype({"paid": float})
    pd.testing.assert_frame_equal(data.raw, expected.astype({"body": TEXT}))
    assert data.row_ids == [str(2**40), "5", "6"]
    assert data.label_names == ["billing", "login", "refund"]
    assert_array_equal(data.Y, [[1, 0, 1], [0, 1, 0], [0, 0, 0]])


@pytest.mark.parametrize("suffix", ["parquet", "jsonl"])
def test_nested_fields_are_columns(read, suffix):
    frame = pd.DataFrame({"x": [1, 2], "is": [{"a": True, "b": False}, {"a": False, "b": True}]})
    data = read(saved_as(suffix, frame), f"t.{suffix}", labels="is.*")
    assert data.label_names == ["is.a", "is.b"]
    assert_array_equal(data.Y, [[1, 0], [0, 1]])


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_a_cut_file_is_refused(read, suffix):
    with pytest.raises(DataError, match=rf"t\.{suffix} .*damaged"):
        read(saved_as(suffix, FRAME)[:-30], f"t.{suffix}")


@pytest.mark.parametrize(("suffix", "rows"), [("xlsx", 10), ("parquet", 500)])
def test_unpacked_size_is_limited(read, monkeypatch, suffix, rows):
    content = saved_as(suffix, pd.DataFrame({"body": ["word " * 4000] * rows, "tags": "a"}))
    monkeypatch.setattr(limits, "MAX_BYTES", 23_000)
    assert len(content) < limits.MAX_BYTES
    with pytest.raises(DataError, match="larger than the limit"):
        read(content, f"t.{suffix}")


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "jsonl"])
def test_cells_are_limited(read, monkeypatch, suffix):
    monkeypatch.setattr(table, "MAX_CELLS", 10)
    with pytest.raises(DataError, match="limit of 10 cells"):
        read(saved_as(suffix, FRAME), f"t.{suffix}")


def test_the_sheet_with_the_columns_is_found(read):
    content = workbook(About=[["Read me"]], Data=[["Title"], [], [None, *HEADER], [None, 1, "a"]])
    data = read(content, "t.xlsx")
    assert data.raw.tolist() == [[1]]
    assert "Read sheet 'Data', and not 'About'." in data.notes


def test_two_such_sheets_need_the_option(read):
    content = workbook(May=[HEADER, [1, "a"]], June=[HEADER, [2, "b"]])
    with pytest.raises(DataError, match=r"'May', 'June'.*'sheet'"):
        read(content, "t.xlsx")
    assert read(content, "t.xlsx", sheet="june").label_names == ["b"]


def test_formulas_give_their_saved_values(read):
    content = workbook(Data=[HEADER, ["=1+1", "a"]])
    with pytest.raises(DataError, match="cell A2: a formula was saved without its value"):
        read(content, "t.xlsx")
    saved = with_sheet_edited(content, b"<f>1+1</f>", b"<f>1+1</f><v>2</v>")
    assert read(saved, "t.xlsx").raw.tolist() == [[2]]


def test_merged_cells_are_noted(read):
    content = workbook(Data=[HEADER, [1, "a"], [2]])
    assert "Merged" not in " ".join(read(content, "t.xlsx").notes)
    merge = b'</sheetData><mergeCells count="1"><mergeCell ref="B2:B3"/></mergeCells>'
    data = read(with_sheet_edited(content, b"</sheetData>", merge), "t.xlsx")
    assert data.Y.tolist() == [[1], [0]]
    assert "the others are blank: B2:B3" in " ".join(data.notes)


def test_a_wrongly_declared_size_loses_no_row(read):
    content = with_sheet_edited(workbook(Data=[HEADER, [1, "a"], [2, "b"]]), b"A1:B3", b"A1:B2")
    assert read(content, "t.xlsx").label_names == ["a", "b"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"x": 1, "tags": ', "not one whole JSON object"),
        ("[1]", "one object"),
        ('{"x": 1, "x": 2}', "'x' occurs twice"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(4),
)
def test_broken_json_lines_are_refused(read, line, cause):
    with pytest.raises(DataError, match=rf"t\.jsonl, line 3: .*{cause}"):
        read('{"x": 1, "tags": "a"}\n\n' + line, "t.jsonl")


def written_by_xlsxwriter(formula_values):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "double", "tags"])
        for row, value in enumerate(formula_values, start=1):
            sheet.write_row(row, 0, [row - 1, None, "a"])
            sheet.write_formula(row, 1, f"=2*A{row + 1}", value=value)
    return content.getvalue()


def test_a_formula_that_was_never_computed_is_not_zero(read):
    content = written_by_xlsxwriter([0, 0])
    with pytest.raises(DataError, match="cell B2: a formula was saved without its value"):
        read(content, "t.xlsx")
    assert read(content, "t.xlsx", ignore="double").raw.tolist() == [[0], [1]]
    assert read(written_by_xlsxwriter([0, 2]), "t.xlsx").raw.tolist() == [[0, 0], [1, 2]]


def test_a_computed_zero_is_zero(read):
    content = edited(written_by_xlsxwriter([0]), {b'fullCalcOnLoad="1"': b""})
    assert read(content, "t.xlsx").raw.tolist() == [[0, 0]]


def test_strict_ooxml(read):
    usual, strict = b"http://schemas.openxmlformats.org/", b"http://purl.oclc.org/ooxml/"
    changes = {
        b"%b%b/2006/" % (usual, part): b"%b%b/" % (strict, part)
        for part in (b"spreadsheetml", b"officeDocument", b"drawingml")
    }
    changes |= {b"extended-properties": b"extendedProperties"}
    changes |= {b"<workbook ": b'<workbook conformance="strict" '}
    data = read(edited(written_by_xlsxwriter([0, 2]), changes), "t.xlsx")
    assert (data.raw.tolist(), data.label_names) == ([[0, 0], [1, 2]], ["a"])
