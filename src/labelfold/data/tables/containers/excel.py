"""One sheet of an xlsx workbook. Formulas give the values that were saved with them."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHARED_STRINGS
from openpyxl.xml.functions import iterparse

from labelfold.data.limits import check_size, damage_explained, read_bytes
from labelfold.data.tables.cells import Uncomputed, fold, listed
from labelfold.data.tables.containers.layout import HEAD_ROWS, Row, build_tables
from labelfold.data.tables.containers.request import Request
from labelfold.data.tables.table import Table, check_shape
from labelfold.errors import DataError, suggest

# The container of the old .xls format, and of workbooks that have a password.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_MERGED_RANGE = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z0-9:]+)""")
# A formula's cell: its start tag, column and row, and the value that is saved with it.
_FORMULA = re.compile(
    rb"""(<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d+)[^>]*>)\s*<(?:\w+:)?f\b[^>]*>(?:[^<]*</[^>]*f>)?"""
    rb"(?:\s*<(?:\w+:)?v\b[^>]*>(?:\s*<(?:\w+:)?v>)?([^<]*))?"
)
_RECALCULATES = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")
# Strict OOXML differs from the usual kind in its namespaces, which is all that openpyxl minds.
_STRICT = re.compile(rb"""(?<=["'])http://purl\.oclc\.org/ooxml/(\w+)/""")


class Sheet(NamedTuple):
    """A table's ``source``: the workbook, and the names of the sheet's part and the book's."""

    content: bytes
    part: str
    book_part: str


class _Reader(ExcelReader):
    def read_strings(self) -> None:
        """openpyxl's own way drops "x005F_", after which "_x0020_" cannot be told from a space."""
        if found := self.package.find(SHARED_STRINGS):
            with self.archive.open(found.PartName[1:]) as part:
                for _, node in iterparse(part):
                    if node.tag.endswith("}si"):
                        self.shared_strings.append(Text.from_tree(node).content)
                        node.clear()


def parse_excel(request: Request) -> Iterator[Table]:
    """The named sheet, or else the only visible one that has the wanted columns."""
    path = request.path
    if not (content := read_bytes(path)):
        raise DataError(f"{path} is empty.")
    if content.startswith(_COMPOUND_FILE):
        raise DataError(f"{path} has a password or is an old .xls file. Save it as plain .xlsx.")
    # openpyxl warns of styles and extensions, which do not change any value.
    quiet = warnings.catch_warnings(action="ignore")
    with damage_explained(f"{path} is not an xlsx workbook, or is damaged"), quiet:
        rows, like = _read_sheet(request, content)
    return build_tables(request, iter(rows), like)


def _as_transitional(request: Request, content: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        # zipfile never yields more than a member declares.
        check_size(request.path, sum(member.file_size for member in archive.infolist()))
        links = [name for name in archive.namelist() if name.endswith(".rels")]
        if not any(_STRICT.search(archive.read(name)) for name in links):
            return content
        with zipfile.ZipFile(converted := io.BytesIO(), "w") as copy:
            usual = rb"http://schemas.openxmlformats.org/\1/2006/"
            for name in archive.namelist():
                copy.writestr(name, _STRICT.sub(usual, archive.read(name)))
    return converted.getvalue()


def _read_sheet(request: Request, content: bytes) -> tuple[list[Row], Table]:
    file = io.BytesIO(_as_transitional(request, content))
    (book := _Reader(file, read_only=True, data_only=True, keep_links=False)).read()
    sheets = {sheet.title: sheet for sheet in book.wb.worksheets}
    name = _choose_sheet(request, sheets)
    part = next(link.target for sheet, link in book.parser.find_sheets() if sheet.name == name)
    source, xml = Sheet(content, part, book.parser.workbook_part_name), book.archive.read(part)
    notes, left_out = [], ["styles"]
    if others := [repr(other) for other in sheets if other != name]:
        notes.append(f"Read sheet {name!r}, and not {listed(others)}.")
        left_out.append("the other sheets")
    # A sheet that is read for its values tells neither its formulas nor its merged cells.
    if formulas := _FORMULA.findall(xml):
        notes.append(f"{len(formulas):,} formulas are read as the values saved with them.")
        left_out.append("the formulas behind values")
    if merged := _MERGED_RANGE.findall(xml):
        notes.append(
            "Merged cells have their value in the first cell, and the others are blank: "
            f"{listed(map(bytes.decode, merged))}. If it holds for them all, unmerge and fill them."
        )
    unsaved = _unsaved(formulas, bool(_RECALCULATES.search(book.archive.read(source.book_part))))
    rows, width = [], 1
    for row in _rows(sheets[name], unsaved):
        rows.append(row)
        check_shape(request.path, len(rows), width := max(width, len(row.cells)))
    if request.piece_rows:
        # All pieces have the header's width, and a value may stand under no name.
        rows = [Row(row.place, [*row.values, *[None] * (width - len(row.values))]) for row in rows]
    return rows, Table(request.path, [], [], "row", notes, left_out=left_out, source=source)


def _choose_sheet(request: Request, sheets: dict[str, Any]) -> str:
    path, name = request.path, request.options.sheet
    if name is not None:
        if found := [title for title in sheets if fold(title) == fold(name)]:
            return found[0]
        raise DataError(f"{path} has no sheet {name!r}. {suggest(name, sheets)}")
    merits = {}
    for title, sheet in sheets.items():
        counts = [row.count_names(request.wanted) for row in islice(_rows(sheet, set()), HEAD_ROWS)]
        merits[title] = (max(counts, default=-1), sheet.sheet_state == "visible")
    best = [title for title, merit in merits.items() if merit == max(merits.values())]
    if len(best) > 1 and merits[best[0]][0] >= 0:
        raise DataError(
            f"{path}: any of the sheets {listed(map(repr, best))} may be meant. "
            "Name one with the option 'sheet'."
        )
    return best[0]


def _rows(sheet: Any, unsaved: set[str]) -> Iterator[Row]:
    """The rows that have content."""
    # Some programs declare a wrong size, which would cut the table short.
    sheet.reset_dimensions()
    for place, cells in enumerate(sheet.iter_rows(), start=1):
        # A cell that only has a style is no content, and may stand in the very last column.
        stored = (cell for cell in cells if cell is not EMPTY_CELL)
        ends = [c.column for c in stored if c.value is not None or c.coordinate in unsaved]
        if ends and (row := Row(place, [_value(c, unsaved) for c in cells[: ends[-1]]])).n_filled:
            yield row


def _unsaved(formulas: list[tuple[bytes, ...]], recalculates: bool) -> set[str]:
    """Libraries compute no formula. They store nothing, or store 0 and ask for a recalculation."""
    # Where a library was given the results, not all of a column's are 0.
    computed = {column for _, column, _, value in formulas if value != b"0" or not recalculates}
    return {
        (column + row).decode()
        for start, column, row, value in formulas
        if not re.search(rb"\st=.[^n]", start) and (not value.strip() or column not in computed)
    }


def _value(cell: Any, unsaved: set[str]) -> Any:
    if unsaved and getattr(cell, "coordinate", None) in unsaved:
        (formula := Uncomputed()).address = cell.coordinate
        return formula
    value = cell.value
    if isinstance(value, str) and "_x" in value:
        # The format writes a carriage return as _x000D_, and may write an emoji as two halves.
        return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    if type(value) is int and value >= 0 and re.fullmatch("00+", cell.number_format):
        # A code, such as 00501, that is stored as a number.
        return padded if (padded := str(value).zfill(len(cell.number_format)))[0] == "0" else value
    return value
