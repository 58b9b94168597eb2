"""Write a table piece by piece, as CSV, TSV, xlsx, Parquet or JSON Lines. Text stays text."""

import csv
import json
import pickle
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from pyarrow import parquet

from labelfold.data.tables.labels.added import join_tags
from labelfold.data.tables.own import Chunk
from labelfold.errors import ConfigError, DataError
from labelfold.files import atomic_path

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767
# Such as -1,5 or -3%, which a spreadsheet reads as a number and not as a formula.
_NUMBER = re.compile(r"[+-]\d[\d.,]*%?", re.ASCII)
_THOUSANDTHS = np.array([f"{n / 1000:g}" for n in range(1001)], dtype=object)


class Piece(NamedTuple):
    """Some lines of a table. A column is a list, or an array of probabilities with 3 decimals."""

    names: Sequence[str]
    columns: Sequence[Any]
    delimiter: str | None = None


def check_output(path: Path, protected: Iterable[Path]) -> None:
    """Refuse an unknown format, and a path that leads to a file that must stay."""
    if path.suffix.lower() not in _WRITERS:
        raise ConfigError(f"--out {path} must end in one of {', '.join(_WRITERS)}.")
    refuse_inputs([path], protected)


def refuse_inputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    present = list(filter(Path.exists, inputs))
    # Resolved, since "new/../a.csv" exists only once "new" has been made.
    for output in filter(Path.exists, map(Path.resolve, outputs)):
        if any(map(output.samefile, present)):
            raise ConfigError(
                f"{output} is an input and would be overwritten. Choose another --out."
            )


def write_table(
    path: Path, columns: Mapping[str, Sequence[Any]], verbatim: bool = False
) -> list[str]:
    """Write a new table, and return notes on it."""
    return write_with_columns(path, [(None, columns)], verbatim)


def write_with_columns(
    out: Path,
    pieces: Iterable[tuple[Chunk | None, Mapping[str, Any]]],
    verbatim: bool = False,
) -> list[str]:
    """Write the user's lines, each with further columns, and return notes."""
    is_flat = out.suffix.lower() not in (".parquet", ".jsonl")

    def piece(chunk: Chunk | None, added: Mapping[str, Any]) -> Piece:
        own = Chunk([], [], None) if chunk is None else chunk
        columns = [
            c
            if isinstance(c, np.ndarray) or not is_flat
            else [join_tags(v) if isinstance(v, list) else v for v in c]
            for c in added.values()
        ]
        names = [*own.names, *unused_names(added, own.names)]
        return Piece(names, [*own.columns, *columns], own.delimiter)

    write_pieces(out, (piece(*each) for each in pieces))
    return []


def write_pieces(path: Path, pieces: Iterable[Piece]) -> None:
    """Write one or more pieces with the same columns. A failure leaves ``path`` as it was."""
    with atomic_path(path) as partial:
        _WRITERS[path.suffix.lower()](partial, pieces)


def unused_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with a number after each that is taken or came before."""
    used, result = set(taken), []
    for name in names:
        candidates = (f"{name}_{n}" if n > 1 else name for n in range(1, len(used) + 2))
        result.append(next(each for each in candidates if each not in used))
        used.add(result[-1])
    return result


def looks_like_formula(cell: object) -> bool:
    return isinstance(cell, str) and cell.startswith(tuple("=+-@")) and not _NUMBER.fullmatch(cell)


def _write_delimited(path: Path, pieces: Iterable[Piece]) -> None:
    with tempfile.TemporaryFile(
        "w+", encoding="utf-8", errors="replace", newline="", dir=path.parent
    ) as body:
        for number, (names, columns, delimiter) in enumerate(pieces):
            usual = ";" if delimiter == ";" else ","
            writer = csv.writer(body, delimiter="\t" if path.suffix.lower() == ".tsv" else usual)
            if not number:
                writer.writerow(_csv_cells(names))
            writer.writerows(zip(*map(_csv_cells, columns), strict=True))
        body.seek(0)
        is_ascii = all(map(str.isascii, iter(lambda: body.read(2**20), "")))
        body.seek(0)
        # Without the mark, Excel reads UTF-8 as a local code page.
        with path.open("w", encoding="utf-8" if is_ascii else "utf-8-sig", newline="") as file:
            shutil.copyfileobj(body, file)


def _csv_cells(column: Any) -> list[Any]:
    if isinstance(column, np.ndarray):
        return _THOUSANDTHS[np.rint(1000 * column).astype(int)].tolist()
    cells = (
        _as_text(value) if isinstance(value, list | dict | bytes) else value for value in column
    )
    return [f"'{cell}" if looks_like_formula(cell) else cell for cell in cells]


def _write_json_lines(path: Path, pieces: Iterable[Piece]) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        for names, columns, _ in pieces:
            keys = unused_names(names)
            for line in zip(*map(_values, columns), strict=True):
                # JSON has no NaN.
                record = {k: v if v == v else None for k, v in zip(keys, line, strict=True)}
                file.write(json.dumps(record, ensure_ascii=False, default=_as_text) + "\n")


def _write_workbook(path: Path, pieces: Iterable[Piece]) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    try:
        for number, line in enumerate(_lines(pieces), start=1):
            if number > _SHEET_ROWS or len(line) > _SHEET_COLUMNS:
                raise DataError("The table is larger than a workbook holds. Write CSV or Parquet.")
            sheet.append([_workbook_cell(sheet, value, number) for value in line])
    finally:
        # Also after a failure, since only this closes and removes the sheet's temporary file.
        book.save(path)


def _lines(pieces: Iterable[Piece]) -> Iterator[Sequence[Any]]:
    for number, (names, columns, _) in enumerate(pieces):
        if not number:
            yield names
        yield from zip(*map(_values, columns), strict=True)


def _workbook_cell(sheet: Any, value: Any, number: int) -> Any:
    if value is None or value == "" or value != value:
        return None
    # A workbook has 15 digits and no time zones.
    is_number = isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15)
    if is_number or (isinstance(value, date | time) and not getattr(value, "tzinfo", None)):
        return value
    text = _as_text(value).encode(errors="replace").decode()
    text = ILLEGAL_CHARACTERS_RE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(text) > _CELL_CHARACTERS:
        raise DataError(
            f"Row {number} has a text of {len(text):,} characters, and a workbook's cell holds "
            f"{_CELL_CHARACTERS:,}. Write CSV, Parquet or JSON Lines."
        )
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"
    return cell


def _write_parquet(path: Path, pieces: Iterable[Piece]) -> None:
    # A column's type is known only once all its values have been seen, so the pieces wait.
    types: list[pa.DataType | None] = []
    with tempfile.TemporaryFile(dir=path.parent) as waiting:
        for names, columns, _ in pieces:
            types = list(map(_common_type, columns, types or [pa.null()] * len(names)))
            pickle.dump(columns, waiting)
        end = waiting.tell()
        waiting.seek(0)
        types = [kind if kind is not None and _fits_parquet(kind) else None for kind in types]
        final = [pa.string() if kind is None else kind for kind in types]
        schema = pa.schema(zip(unused_names(names), final, strict=True))
        with parquet.ParquetWriter(path, schema) as writer:
            while waiting.tell() < end:
                writer.write_table(
                    pa.table(list(map(_array, pickle.load(waiting), types)), schema=schema)
                )


def _common_type(column: Any, earlier: pa.DataType | None) -> pa.DataType | None:
    """A type for these values and the earlier ones, or None if only text holds them all."""
    if earlier is None:
        return None
    try:
        schemas = [pa.schema([("", kind)]) for kind in (earlier, pa.array(column).type)]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except (pa.ArrowException, OverflowError, UnicodeError):
        return None


def _fits_parquet(kind: pa.DataType) -> bool:
    """Parquet has no object without fields."""
    inner = [kind.field(index).type for index in range(kind.num_fields)]
    return all(map(_fits_parquet, inner)) if inner else not pa.types.is_struct(kind)


def _array(column: Any, kind: pa.DataType | None) -> pa.Array:
    if kind is not None:
        return pa.array(column, kind)
    texts = [v if v is None else _as_text(v).encode(errors="replace") for v in column]
    return pa.array(texts, pa.string())


def _values(column: Any) -> Sequence[Any]:
    return column.tolist() if isinstance(column, np.ndarray) else column


def _as_text(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=_as_text)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value.isoformat() if isinstance(value, date | time) else str(value)


_WRITERS: dict[str, Callable[[Path, Iterable[Piece]], None]] = {
    ".csv": _write_delimited,
    ".tsv": _write_delimited,
    ".xlsx": _write_workbook,
    ".parquet": _write_parquet,
    ".jsonl": _write_json_lines,
}
