"""Open tables with the parser for their format."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from labelfold.data.limits import format_suffix
from labelfold.data.options import ReadOptions
from labelfold.data.sources import EXCEL, JSON, PARQUET, PLAIN_TEXT
from labelfold.data.tables.cells import fold, listed
from labelfold.data.tables.containers.delimited import parse_delimited
from labelfold.data.tables.containers.fasttext import is_fasttext, parse_fasttext
from labelfold.data.tables.containers.json_records import is_json, parse_json
from labelfold.data.tables.containers.request import Request
from labelfold.data.tables.containers.text_file import TextFile
from labelfold.data.tables.table import Column, Table, check_shape, count_names
from labelfold.errors import DataError


def open_table(paths: Sequence[Path], wanted: Collection[str], options: ReadOptions) -> Table:
    """The rows of one or more files. ``wanted`` names the columns that will be needed."""
    tables = [table for path in paths for table in parse(Request(path, wanted, options))]
    return tables[0] if len(tables) == 1 else _stack(tables, wanted)


def parse(request: Request) -> Iterator[Table]:
    """A file as one table or, if the request says so, in pieces."""
    suffix, options = format_suffix(request.path), request.options
    unused = {
        "sheet": suffix not in (*EXCEL, ".json") and "this is no workbook",
        "encoding": suffix in EXCEL + PARQUET and "this format has its own",
        "columns": suffix in PARQUET and "this format names its own",
        "quote": suffix in EXCEL + PARQUET + JSON and "this is no CSV or TSV file",
    }
    notes = [
        f"The option {name!r} is not used, since {reason}."
        for name, reason in unused.items()
        if reason and getattr(options, name) is not None
    ]
    for table in _parse(request, suffix):
        if suffix in PARQUET + JSON:
            table = replace(table, columns=_with_namesakes(table.columns))
        yield replace(table, notes=table.notes + notes, is_piece=bool(request.piece_rows))


def _with_namesakes(columns: list[Column]) -> list[Column]:
    """Where names must differ, an export writes a second "a" as "a__repeat2"."""
    names = {column.name for column in columns}
    firsts = (re.sub(r"__repeat\d+$", "", column.name) for column in columns)
    return [replace(c, name=n) if n in names else c for c, n in zip(columns, firsts, strict=True)]


def _parse(request: Request, suffix: str) -> Iterator[Table]:
    # openpyxl and pyarrow are slow to import, and most tables need neither.
    if suffix in EXCEL:
        from labelfold.data.tables.containers.excel import parse_excel

        return parse_excel(request)
    if suffix in PARQUET:
        from labelfold.data.tables.containers.parquet import parse_parquet

        return parse_parquet(request)
    lines = TextFile(request)
    if suffix in JSON or (not request.given_header and is_json(lines)):
        return parse_json(request, lines)
    if suffix in PLAIN_TEXT and is_fasttext(request, lines):
        return parse_fasttext(request, lines)
    return parse_delimited(request, lines)


def _stack(tables: list[Table], wanted: Collection[str]) -> Table:
    """Tables below one another. Their columns are matched by name, and namesakes by their order."""
    _check_wanted(tables, wanted)
    parts = list(map(_keyed, tables))
    first: dict[tuple[str, int], Column] = {}
    for key, column in chain.from_iterable(part.items() for part in parts):
        first.setdefault(key, column)
    places = [place for table in tables for place in table.places]
    check_shape(tables[0].path, len(places), len(first))
    columns = []
    for position, (key, column) in enumerate(first.items(), start=1):
        values = (
            part[key].values if key in part else [None] * len(table.places)
            for part, table in zip(parts, tables, strict=True)
        )
        columns.append(Column(column.name, position, list(chain.from_iterable(values))))
    notes = [f"Read {len(tables):,} files: {listed(table.path.name for table in tables)}."]
    if gaps := [column for key, column in first.items() if any(key not in part for part in parts)]:
        notes.append(f"Some files lack {listed(gaps)}; there the cells are blank.")
    counts = Counter(note for table in tables for note in table.notes)
    notes += [note for note, count in counts.items() if count == len(tables)]
    own = [f"{t.path.name}: {n}" for t in tables for n in t.notes if counts[n] < len(tables)]
    files = [table.path for table in tables for _ in table.places]
    stacked = replace(tables[0], columns=columns, places=places, notes=notes + own, files=files)
    # Parts of one Arrow table can be edited as one, and other files cannot.
    schemas = [getattr(table.source, "schema", None) for table in tables]
    if schemas[0] is None or any(schema != schemas[0] for schema in schemas):
        return replace(stacked, source=None)
    import pyarrow as pa

    return replace(stacked, source=pa.concat_tables(table.source for table in tables))


def _keyed(table: Table) -> dict[tuple[str, int], Column]:
    seen: Counter[str] = Counter()
    keyed = {}
    for column in table.columns:
        seen[name := fold(column.name)] += 1
        keyed[name, seen[name]] = column
    return keyed


def _check_wanted(tables: list[Table], wanted: Collection[str]) -> None:
    for table in tables:
        if table.class_names != tables[0].class_names:
            raise DataError(f"{table.path} numbers its classes otherwise than {tables[0].path}.")
    for name in wanted:
        has = [count_names((column.name for column in table.columns), [name]) for table in tables]
        if any(has) and not all(has):
            lacking, other = tables[has.index(0)], tables[has.index(1)]
            raise DataError(f"{lacking.path} has no column {name!r}, which {other.path} has.")
