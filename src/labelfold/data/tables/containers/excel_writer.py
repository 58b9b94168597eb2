"""Write xlsx: the user's own workbook with some cells of one sheet changed, or a new one."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any
from xml.sax.saxutils import escape

from openpyxl import Workbook
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries

from labelfold.data.limits import MAX_BYTES
from labelfold.data.options import as_list
from labelfold.data.tables.containers.excel import Sheet
from labelfold.data.tables.containers.excel_cells import NUMBER_FORMATS, cell_xml, with_numbers
from labelfold.data.tables.containers.output import (
    NewColumn,
    Output,
    Piece,
    Unwritable,
    python_values,
    with_dates,
)
from labelfold.data.tables.table import count_names
from labelfold.errors import DataError

_MAX_ROWS, _MAX_COLUMNS = 1_048_576, 16_384
_TOO_LARGE = "The table is larger than a workbook holds. Write CSV or Parquet."
_NEW_SHEET = "xl/worksheets/sheet1.xml"
# Rows and cells do not nest, so patterns find them, and all else is copied as it is.
_DATA = re.compile(r"<((?:\w+:)?)sheetData\b[^>]*>(.*)</\1sheetData>", re.S)
_ROW, _CELL = (
    re.compile(rf"<(?:\w+:)?{tag}\b([^>]*?)(?:/>|>(.*?)</(?:\w+:)?{tag}>)", re.S)
    for tag in ("row", "c")
)
_ADDRESS = re.compile(r"""\sr=["']([A-Z]*)(\d+)["']""")
_STYLE = re.compile(r"""\ss=["']\d+["']""")
_CONTENT = re.compile(r"<(?:\w+:)?(?:v|is|f)\b")
_FORMULA = re.compile(r"<((?:\w+:)?f)\b[^>]*?(?:/>|>.*?</\1>)", re.S)


def can_edit(piece: Piece, output: Output) -> bool:
    """Whether the table is a workbook's, with macros exactly if the new name says so."""
    table = piece.table
    if table is None or not isinstance(table.source, Sheet):
        return False
    with zipfile.ZipFile(io.BytesIO(table.source.content)) as archive:
        has_macros = b"macroEnabled.main" in archive.read("[Content_Types].xml")
    has_room = bool(table.headers) or not (piece.added or piece.headings)
    return has_room and has_macros == (output.path.suffix.lower() == ".xlsm")


def edit(pieces: Iterator[Piece], output: Output) -> None:
    """Copy the workbook. No cell moves, so formulas, styles and charts stay right."""
    first = next(pieces)
    assert first.table
    sheet = first.table.source
    with zipfile.ZipFile(io.BytesIO(sheet.content)) as archive:
        editor = _Editor(archive.read(sheet.part).decode(), first, output)
        parts = {sheet.part: editor.xml(pieces)} | _renamed_tables(archive, first)
        if first.changes or first.headings:
            # Excel recalculates a workbook that an older version last calculated.
            book = archive.read(sheet.book_part).decode()
            parts[sheet.book_part] = iter([re.sub(r'calcId="\d+"', 'calcId="0"', book)])
        _save(archive, parts, output)
    if None in first.headings.values():
        output.remarks.append("The columns of tags that are gone are emptied, so no other moves.")


def write(pieces: Iterator[Piece], output: Output) -> None:
    """A new workbook with one sheet."""
    if output.path.suffix.lower() == ".xlsm":
        raise DataError("Only a workbook with macros can be written as .xlsm. Write .xlsx.")
    book = Workbook()
    for row, number_format in enumerate(NUMBER_FORMATS, start=1):
        book.active.cell(row, 1, 0).number_format = number_format
    book.save(template := io.BytesIO())
    first = next(pieces)
    _check_size(1, len(first.columns))
    letters = [get_column_letter(n + 1) for n in range(len(first.columns))]
    altered = [output.altered(column.name) for column in first.columns]

    def rows() -> Iterator[str]:
        bodies = (
            zip(*(_typed(column, piece, output) for column in piece.columns), strict=True)
            for piece in chain([first], pieces)
        )
        lines = chain([[column.name for column in first.columns]], chain.from_iterable(bodies))
        for number, line in enumerate(lines, start=1):
            _check_size(number, 1)
            cells = map(cell_xml, (f"{letter}{number}" for letter in letters), line, altered)
            yield f'<row r="{number}">{"".join(cells)}</row>'

    with zipfile.ZipFile(template) as archive:
        start = archive.read(_NEW_SHEET).decode().partition("<sheetPr")[0]
        # In the usual width, a date shows as ###.
        widths = f'<cols><col min="1" max="{len(letters)}" width="19" customWidth="1"/></cols>'
        xml = chain([start, widths, "<sheetData>"], rows(), ["</sheetData></worksheet>"])
        _save(archive, {_NEW_SHEET: xml}, output)


def _typed(column: NewColumn, piece: Piece, output: Output) -> Iterable[Any]:
    values, options = with_dates(python_values(column.values)), output.options
    if not (column.source and piece.table and piece.table.delimiter):
        return values
    words = options.labels, options.id, options.text, options.categories, options.groups
    is_words = count_names([column.source.name], chain.from_iterable(map(as_list, words))) > 0
    marks = options.decimal or (".," if piece.table.delimiter == ";" else ".")
    decimals = {len(found[1]) for v in values if (found := re.search(r"[.,](\d+)$", str(v)))}
    if len(marks) > 1 and decimals == {3}:
        # Between semicolons, 1.234 may be a thousand.
        return values
    for mark in marks:
        if (numbers := with_numbers(values, mark, keeps_spelling=is_words)) is not values:
            return numbers
    return values


def _check_size(n_rows: int, n_columns: int) -> None:
    if n_rows > _MAX_ROWS or n_columns > _MAX_COLUMNS:
        raise DataError(_TOO_LARGE)


def _save(archive: zipfile.ZipFile, parts: Mapping[str, Iterable[str]], output: Output) -> None:
    with zipfile.ZipFile(output.path, "w", zipfile.ZIP_DEFLATED) as copy:
        for name in dict.fromkeys(archive.namelist()):
            if name not in parts:
                copy.writestr(name, archive.read(name))
                continue
            with io.TextIOWrapper(copy.open(name, "w"), "utf-8", newline="") as part:
                size = 0
                for text in parts[name]:
                    if (size := size + part.write(text)) > MAX_BYTES:
                        raise DataError(_TOO_LARGE)


def _renamed_tables(archive: zipfile.ZipFile, piece: Piece) -> dict[str, Iterator[str]]:
    """A range that is formatted as a table repeats its headings, and Excel demands they agree."""
    assert piece.table
    links = get_rels_path(piece.table.source.part)
    if not piece.headings or links not in archive.namelist():
        return {}
    parts = {}
    for link in get_dependents(archive, links):
        if link.Type.endswith("/table"):
            xml = archive.read(link.target).decode()
            left, top, *_ = range_boundaries(re.findall(r'\sref="([^"]+)"', xml)[0])
            cut = re.split(r'(<(?:\w+:)?tableColumn\s[^>]*?\bname=")([^"]*)', xml)
            for position, name in _headings(piece).items() if top in piece.table.headers else ():
                if 0 < (index := 3 * (position - left) + 2) < len(cut):
                    cut[index] = escape(name, {'"': "&quot;"})
            parts[link.target] = iter(cut)
    return parts


def _headings(piece: Piece) -> dict[int, str]:
    """In a formatted table, an emptied column needs a name, and gets the one Excel would give."""
    return {position: name or f"Column{position}" for position, name in piece.headings.items()}


class _Editor:
    def __init__(self, xml: str, first: Piece, output: Output) -> None:
        if not (data := _DATA.search(xml)) or not first.table:
            raise Unwritable("The workbook's sheet is not written in the usual way.")
        self._first, self._table, self._prefix = first, first.table, data[1]
        self._before, self._after = xml[: data.start(2)], xml[data.end(2) :]
        self._rows = _numbered(_ROW.finditer(data[2]), lambda address: int(address[2]))
        self._altered = output.altered("")
        self._gone = {p: None for p, name in first.headings.items() if name is None}
        for column in first.table.columns:
            if column.position in first.headings and f"[{escape(column.name)}]" in xml:
                raise Unwritable(f"A formula uses the column {column.name!r}.")
        self._height = self._width = 0
        for number, row in self._rows.items():
            if filled := [p for p, cell in _cells(row).items() if _CONTENT.search(cell[0])]:
                self._height, self._width = number, max(self._width, *filled)

    def xml(self, later: Iterable[Piece]) -> Iterator[str]:
        first = self._first
        n_new = len(first.lines) - len(self._table.places)
        size = self._height + n_new, self._width + len(first.added)
        _check_size(*size)
        if n_new and self._height > self._table.places[-1]:
            raise Unwritable("There is no room for new rows below the table.")
        last = f"{get_column_letter(size[1])}{size[0]}"
        yield re.sub(r'(<(?:\w+:)?dimension ref=")[^"]*', rf"\1A1:{last}", self._before)
        numbers, previous = iter(self._rows), 0
        copies: list[str] = []
        for piece in chain([first], later):
            for place, changes, added in piece.edits(
                [python_values(c.values) for c in piece.added]
            ):
                if place == previous:
                    number = self._height + len(copies) + 1
                    copies.append(self._row(place, self._gone | changes, added, number))
                    continue
                while (previous := next(numbers)) != place:
                    yield self._other(previous)
                yield self._row(place, self._gone | changes, added)
        rest = list(numbers)
        yield from (self._other(number) for number in rest if number <= self._height)
        yield from copies
        yield from (self._other(number) for number in rest if number > size[0])
        yield self._after

    def _other(self, number: int) -> str:
        if number not in self._table.headers:
            return self._rows[number][0]
        names = [column.name for column in self._first.added]
        is_formatted = "tablePart" in self._after
        headings = _headings(self._first) if is_formatted else self._first.headings
        return self._row(number, headings, names)

    def _row(
        self, place: int, changes: Mapping[int, Any], added: list[Any], copy_to: int | None = None
    ) -> str:
        row, number = self._rows[place], copy_to or place
        if not (changes or added or copy_to):
            return row[0]
        cells = {position: cell[0] for position, cell in _cells(row).items()}
        if copy_to:
            cells = {
                p: _moved(cell, f"{get_column_letter(p)}{number}") for p, cell in cells.items()
            }
        beside = cells.get(self._width, "") * (place in self._table.headers)
        for position, value in chain(changes.items(), enumerate(added, self._width + 1)):
            address, old = f"{get_column_letter(position)}{number}", cells.get(position, "")
            if old and _FORMULA.search(old):
                raise Unwritable(f"Cell {address} holds a formula.")
            style = _STYLE.search((old or beside).partition(">")[0])
            xml = cell_xml(address, value, self._altered, style[0] if style else "")
            if old and not xml:
                # Cells without an address count on the one before them.
                xml = f'<c r="{address}"/>'
            cells[position] = re.sub("(</?)", rf"\1{self._prefix}", xml) if self._prefix else xml
        attributes = re.sub(r"""\s(?:r|spans)=["'][^"']*["']""", "", row[1])
        inner = "".join(cells[position] for position in sorted(cells))
        return f'<{self._prefix}row r="{number}"{attributes}>{inner}</{self._prefix}row>'


def _cells(row: re.Match[str]) -> dict[int, re.Match[str]]:
    return _numbered(_CELL.finditer(row[2] or ""), lambda found: column_index_from_string(found[1]))


def _numbered(
    elements: Iterable[re.Match[str]], number_in: Callable[[re.Match[str]], int]
) -> dict[int, re.Match[str]]:
    """Rows or cells by their numbers. One without an address follows the one before."""
    numbered, number = {}, 0
    for element in elements:
        number = number_in(address) if (address := _ADDRESS.search(element[1])) else number + 1
        numbered[number] = element
    return numbered


def _moved(cell: str, address: str) -> str:
    """A copy of a cell, with the value of its formula."""
    start, end, rest = _FORMULA.sub("", cell).partition(">")
    return _ADDRESS.sub(f' r="{address}"', start) + end + rest
