"""One sheet of an xlsx workbook. Formulas give the values that were saved with them."""

import io
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape

from labelfold.data.limits import check_size
from labelfold.data.tables.cells import Cell, fold, listed, to_cell
from labelfold.data.tables.layout import (
    HEAD_ROWS,
    Row,
    build_table,
    collect_rows,
    count_names,
    split_header,
)
from labelfold.data.tables.table import Table
from labelfold.errors import DataError, suggest

# The container of the old .xls format, and of workbooks that have a password.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_MERGED_RANGE = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z0-9:]+)""")


def parse_excel(path: Path, content: bytes, wanted: Collection[str], sheet: str | None) -> Table:
    """The named sheet, or else the only visible one that has the ``wanted`` columns."""
    if content.startswith(_COMPOUND_FILE):
        raise DataError(f"{path} has a password or is an old .xls file. Save it as plain .xlsx.")
    try:
        # openpyxl warns of styles and extensions, which do not change any value.
        with warnings.catch_warnings(action="ignore"):
            rows, notes = _read_sheet(path, content, wanted, sheet)
    except DataError:
        raise
    except Exception as error:  # A damaged workbook raises zip, XML, key and value errors.
        raise DataError(f"{path} is not an xlsx workbook, or is damaged: {error}") from error
    header, body = split_header(path, rows, wanted, "row", notes)
    return build_table(path, header, body, "row", notes)


def _read_sheet(
    path: Path, content: bytes, wanted: Collection[str], name: str | None
) -> tuple[list[Row], list[str]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        # zipfile never yields more than a member declares.
        check_size(path, sum(member.file_size for member in archive.infolist()))
    book, sheets = _open(content, data_only=False)
    name = _choose_sheet(path, sheets, wanted, name)
    notes = []
    if others := [repr(other) for other in sheets if other != name]:
        notes.append(f"Read sheet {name!r}, and not {listed(others)}.")
    formulas: set[str] = set()
    rows = collect_rows(path, _rows(sheets[name], formulas))
    if formulas:
        values = _open(content, data_only=True)[1][name]
        rows = collect_rows(path, _saved_rows(path, values, formulas))
        notes.append(f"{len(formulas):,} formulas are read as the values saved with them.")
    if merged := _merged_ranges(book, name):
        notes.append(
            "Merged cells have their value in the first cell, and the others are blank: "
            f"{listed(merged)}. If it holds for them all, unmerge them and fill it in."
        )
    return rows, notes


def _merged_ranges(book: ExcelReader, name: str) -> list[str]:
    # A read-only sheet does not list them.
    part = next(link.target for sheet, link in book.parser.find_sheets() if sheet.name == name)
    return [found.decode() for found in _MERGED_RANGE.findall(book.archive.read(part))]


def _open(content: bytes, *, data_only: bool) -> tuple[ExcelReader, dict[str, Any]]:
    book = ExcelReader(io.BytesIO(content), read_only=True, data_only=data_only, keep_links=False)
    book.read()
    for sheet in book.wb.worksheets:
        # Some programs declare a wrong size, which would cut the table short.
        sheet.reset_dimensions()
    return book, {sheet.title: sheet for sheet in book.wb.worksheets}


def _choose_sheet(
    path: Path, sheets: dict[str, Any], wanted: Collection[str], name: str | None
) -> str:
    if name is not None:
        if found := [title for title in sheets if fold(title) == fold(name)]:
            return found[0]
        raise DataError(f"{path} has no sheet {name!r}. {suggest(name, sheets)}")
    merits = {}
    for title, sheet in sheets.items():
        head = islice(_rows(sheet, set()), 10 * HEAD_ROWS)
        counts = [
            count_names(row, wanted) for row in islice((r for r in head if r.n_filled), HEAD_ROWS)
        ]
        merits[title] = (max(counts, default=-1), sheet.sheet_state == "visible")
    best = [title for title, merit in merits.items() if merit == max(merits.values())]
    if len(best) > 1 and merits[best[0]][0] >= 0:
        raise DataError(
            f"{path}: any of the sheets {listed(map(repr, best))} may be meant. "
            "Name one with the option 'sheet'."
        )
    return best[0]


def _rows(sheet: Any, formulas: set[str]) -> Iterator[Row]:
    """The rows of a sheet. The addresses of its formulas are added to ``formulas``."""
    for place, cells in enumerate(sheet.iter_rows(), start=1):
        formulas.update(cell.coordinate for cell in cells if cell.data_type == "f")
        yield Row(place, tuple(map(_to_cell, cells)))


def _saved_rows(path: Path, sheet: Any, formulas: set[str]) -> Iterator[Row]:
    for place, cells in enumerate(sheet.iter_rows(), start=1):
        for cell in cells:
            # A formula that gave an empty string has the type "str".
            unsaved = cell.value is None and cell.data_type == "n"
            if unsaved and getattr(cell, "coordinate", None) in formulas:
                raise DataError(
                    f"{path}, cell {cell.coordinate}: a formula was saved without its value. "
                    "Open the file in a spreadsheet program and save it again."
                )
        yield Row(place, tuple(map(_to_cell, cells)))


def _to_cell(cell: Any) -> Cell:
    # The format writes a carriage return as _x000D_.
    value = cell.value
    return to_cell(unescape(value) if isinstance(value, str) and "_x00" in value else value)
