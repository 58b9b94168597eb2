"""Open a table with the parser for its format."""

from collections.abc import Collection
from pathlib import Path

from labelfold.data.decoding import decode_text
from labelfold.data.limits import format_suffix, read_bytes
from labelfold.data.options import ReadOptions
from labelfold.data.tables.delimited import parse_delimited
from labelfold.data.tables.json_lines import parse_json_lines
from labelfold.data.tables.table import Table
from labelfold.errors import DataError

_EXCEL = (".xlsx", ".xlsm")
_PARQUET = (".parquet", ".pq")


def open_table(path: Path, wanted: Collection[str], options: ReadOptions) -> Table:
    """Parse a file. The ``wanted`` column names help to find its sheet, separator and header."""
    table = _parse(path, wanted, options)
    suffix = format_suffix(path)
    if options.sheet is not None and suffix not in _EXCEL:
        table.notes.append("The option 'sheet' is not used, since this is no workbook.")
    if options.encoding is not None and suffix in _EXCEL + _PARQUET:
        table.notes.append("The option 'encoding' is not used, since this format has its own.")
    return table


def _parse(path: Path, wanted: Collection[str], options: ReadOptions) -> Table:
    suffix = format_suffix(path)
    content = read_bytes(path)
    if not content:
        raise DataError(f"{path} is empty.")
    # openpyxl and pyarrow are slow to import, and most tables need neither.
    if suffix in _EXCEL:
        from labelfold.data.tables.excel import parse_excel

        return parse_excel(path, content, wanted, options.sheet)
    if suffix in _PARQUET:
        from labelfold.data.tables.parquet import parse_parquet

        return parse_parquet(path, content)
    if content.startswith(b"PK\x03\x04"):
        raise DataError(
            f"{path} is a zip archive. If it is a workbook, its name must end in .xlsx."
        )
    text, notes = decode_text(content, path, options.encoding)
    if suffix in (".jsonl", ".ndjson"):
        table = parse_json_lines(path, text)
    else:
        table = parse_delimited(path, text, wanted)
    table.notes[:0] = notes
    return table
