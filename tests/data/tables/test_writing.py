"""New tables, and the user's in another format: each value is kept, or a note says how not."""

import csv
import json
import os
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from labelfold.data import read_dataset
from labelfold.data.tables.own import read_own_table
from labelfold.data.tables.writing import check_output, write_table, write_with_columns
from labelfold.errors import ConfigError, DataError
from labelfold.files import atomic_path, write_text
from tests.data.tables.awkward import export

FORMULAS = ["=1+1", "+cmd|' /C calc'!A0", "-1+1", "@SUM(A1)", " =1", "\t=1", "＝1", "- item"]
HARMLESS = ["+44 20 7946 0000", "+1 (555) 010-9999 x12", "-", "--", "-1,5", "-3%", "+2.5e-3", "a=1"]


def column_of(path, index=0):
    if path.suffix == ".xlsx":
        return [row[index] for row in openpyxl.load_workbook(path).active.values][1:]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row[index] for row in csv.reader(file)][1:]


def convert(path, suffix, **options):
    own = read_own_table(path, {"labels": "t"} | options)
    written = export(own, out := path.with_name(f"out{suffix}"), verbatim=False)
    return out, " ".join(written.notes)


def test_only_formulas_are_guarded_and_counted(tmp_path):
    cells, guarded = FORMULAS + HARMLESS, [f"'{text}" for text in FORMULAS] + HARMLESS
    [note] = write_table(path := tmp_path / "t.csv", {"x": cells, "t": ["a"] * len(cells)})
    assert (column_of(path), f"formulas: {len(FORMULAS)}." in note) == (guarded, True)
    assert write_table(path, {"x": cells, "t": ["a"] * len(cells)}, verbatim=True) == []
    assert column_of(path) == cells
    out, notes = convert(path, ".csv", text="x")
    assert (column_of(out), notes) == (guarded, note)
    assert convert(out.rename(path), ".csv", text="x")[1] == ""


def test_text_in_a_workbook_is_never_a_formula(tmp_path):
    write_table(path := tmp_path / "t.xlsx", {"=x": [*FORMULAS, "#N/A"]})
    assert {cell.data_type for cell in openpyxl.load_workbook(path).active["A"]} == {"s"}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["12", "-3", ""], [12, -3, None]),
        (["12.50", "3.10"], [12.5, 3.1]),
        (["0.30000000000000004", "5.0"], [0.30000000000000004, 5]),
        (["3,25", "1,5"], [3.25, 1.5]),
        *((codes, codes) for codes in (["00501", "10001"], ["1.9", "1.10"], ["1.234"], ["1" * 17])),
    ],
)
def test_numbers_of_a_text_file_become_numbers_and_codes_do_not(tmp_path, cells, expected):
    (path := tmp_path / "t.csv").write_text("n;t;x\n" + "".join(f"{c};a;hi\n" for c in cells))
    assert column_of(convert(path, ".xlsx", text="x")[0]) == expected


def test_a_code_that_a_workbook_stores_as_a_number(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["zip", "t", "day"])
        sheet.write_row(1, 0, [501, "a"], book.add_format({"num_format": "00000"}))
        sheet.write(1, 2, date(2024, 1, 2), book.add_format({"num_format": "dd.mm.yy"}))
    out, notes = convert(path, ".csv")
    assert (out.read_bytes(), "styles" in notes) == (b"zip,t,day\r\n00501,a,2024-01-02\r\n", True)


def test_a_workbook_never_changes_a_value(tmp_path):
    kept = [0.1 + 0.2, 10**15 - 1, datetime(1900, 3, 1, 1, 2, 3), True, "a\r\nb", " a "]
    odd = [2**60, float("inf"), date(1850, 1, 2), datetime(2026, 1, 2, tzinfo=UTC)]
    odd += [Decimal("1.2345678901234567891"), datetime(2026, 1, 2, microsecond=1)]
    [note] = write_table(path := tmp_path / "t.xlsx", {"x": kept + odd})
    assert column_of(path) == kept + [str(value).replace(" ", "T") for value in odd]
    assert note.endswith("written as text: 6 in 'x'.")
    with pytest.raises(DataError, match="A2 has a text of 32,768 characters"):
        write_table(path, {"x": ["😀" * 16_384]})


def test_json_is_valid_whatever_the_values(tmp_path):
    values = {"x": [float("nan"), float("-inf")], "deep": [[float("inf")], []], "t": ["a", "b"]}
    pq.write_table(pa.table(values), path := tmp_path / "t.parquet")
    out, notes = convert(path, ".json", text="t", labels=[])
    records = json.loads(out.read_text(), parse_constant=pytest.fail)
    assert [(r["x"], r["deep"]) for r in records] == [(None, ["inf"]), ("-inf", [])]
    assert "no NaN or infinity" in notes


@pytest.mark.parametrize("source", [".jsonl", ".json"])
@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".jsonl", ".json"])
def test_a_json_fraction_keeps_all_its_digits(tmp_path, source, suffix):
    long = ["12345678901234567.89", "0.12345678901234567891"]
    # The last is how C prints the float 0.1.
    lines = [
        f'{{"x": "hi", "t": "a", "n": {n}, "deep": [{n}], "f": 0.10000000000000001}}' for n in long
    ]
    path = tmp_path / f"t{source}"
    path.write_text("\n".join(lines) if source == ".jsonl" else f"[{','.join(lines)}]")
    out, _ = convert(path, suffix, text="x")
    n, deep, f = (column.values for column in read_own_table(out, {}).table.columns[2:])
    assert list(map(Decimal, n)) == list(map(Decimal, long))
    assert all(number in str(value) for number, value in zip(long, deep, strict=True))
    assert set(f) == {"0.1" if suffix == ".csv" else 0.1}
    assert read_dataset(path, labels="t", features=["n"]).X.ravel()[1] == pytest.approx(0.123456789)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".jsonl", ".json"])
def test_long_fractions_stay_numbers(tmp_path, suffix):
    third = "0.33333333333333333333"
    (path := tmp_path / "t.jsonl").write_text(f'{{"x": "hi", "t": "a", "v": [{third}, 0.5]}}')
    out, _ = convert(path, suffix, text="x", vectors="v")
    vectors = read_dataset(out, text="x", labels="t", vectors="v").vectors
    assert vectors[0].tolist() == pytest.approx([1 / 3, 0.5])
    if "json" in suffix:
        assert f'"v": [{third}, 0.5]' in out.read_text()


def test_parquet_types_hold_for_all_pieces(tmp_path):
    first = {"late": [None], "wider": [1], "unsigned": [1], "exact": [2**60 + 1], "mixed": [True]}
    second = {"late": ["a"], "wider": [1.5], "unsigned": [2**63], "exact": [0.5], "mixed": [1.5]}
    [note] = write_with_columns(path := tmp_path / "t.parquet", [(None, first), (None, second)])
    assert pq.read_table(path).to_pydict() == {
        "late": [None, "a"],
        "wider": [1.0, 1.5],
        "unsigned": [1, 2**63],
        "exact": [str(2**60 + 1), "0.5"],
        "mixed": ["true", "1.5"],
    }
    assert note.endswith("4 in 'exact', 'mixed'.")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".jsonl"])
def test_half_a_character_and_deep_nesting_in_any_column(tmp_path, suffix):
    line = '{"x": "a", "t": "\\ud83d", "k\\udc00": ["\\ud83d"], "deep": %s}\n'
    (path := tmp_path / "t.jsonl").write_text(line % ("[" * 100 + "]" * 100))
    assert read_dataset(convert(path, suffix, text="x")[0], labels="t").label_names == ["\ufffd"]
    path.write_text(line % ('{"a":' * 800 + "1" + "}" * 800))
    try:
        assert (
            "deep" in read_own_table(convert(path, suffix, text="x")[0], {}).table.columns[3].name
        )
    except DataError as error:
        assert "nested too deeply" in str(error)  # noqa: PT017


@pytest.mark.parametrize("suffix", [".parquet", ".jsonl"])
def test_columns_that_share_a_name_are_still_read_as_one(tmp_path, suffix, tags_of):
    (path := tmp_path / "t.csv").write_text("t,t,x,x\na,b,one,two\n")
    data = read_dataset(convert(path, suffix, text="x")[0], labels="t", text="x")
    assert (tags_of(data), data.texts) == ([["a", "b"]], ["one\n\ntwo"])


def test_a_decimal_comma_that_only_semicolons_showed_is_named(tmp_path):
    (path := tmp_path / "t.csv").write_text("n;m;t\n1.234;1,5;a\n")
    written = export(read_own_table(path, {"labels": "t"}), out := tmp_path / "out.jsonl")
    assert read_dataset(out, **written.options).raw.tolist() == [[1234, 1.5]]


def test_a_file_keeps_its_mode_and_a_link_is_followed(tmp_path):
    (link := tmp_path / "link.csv").symlink_to(target := tmp_path / "elsewhere" / "t.txt")
    check_output(link, [])
    write_text(link, "first")
    target.chmod(0o600)
    with atomic_path(link) as partial:
        partial.write_text("second")
        assert partial.stat().st_mode & 0o777 == 0o600
    assert (link.is_symlink(), target.read_text()) == (True, "second")
    assert (target.stat().st_mode & 0o777, os.listdir(target.parent)) == (0o600, ["t.txt"])  # noqa: PTH208


def test_what_must_not_be_written_over(tmp_path):
    (link := tmp_path / "link.csv").symlink_to(absent := tmp_path / "decisions.jsonl")
    with pytest.raises(ConfigError, match="is an input"):
        check_output(link, [absent])
    (loop := tmp_path / "loop.csv").symlink_to(loop)
    (folder := tmp_path / "folder.csv").mkdir()
    for path in (loop, folder):
        with pytest.raises(ConfigError, match="is no file"):
            check_output(path, [])
