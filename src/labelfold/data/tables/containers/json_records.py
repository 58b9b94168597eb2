"""JSON: one object a line, an array of objects, or the table inside an object."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from labelfold.data.limits import check_size, format_suffix
from labelfold.data.sources import JSON_LINES
from labelfold.data.tables.cells import clean, fold, listed, shown
from labelfold.data.tables.containers.request import Request
from labelfold.data.tables.containers.text_file import TextFile
from labelfold.data.tables.table import Column, Table, check_shape, count_names
from labelfold.errors import DataError, suggest

Record: TypeAlias = dict[str, Any]

_NOT_SPACE = re.compile(r"\S")
_STARTS_OBJECT = re.compile(r'[\s\[]*\{\s*"[^"]*"\s*:')
_STARTS_DOCUMENT = re.compile(r"\s*(\[\s*(\{.*)?|\{)\s*")
# The keys of a wrapper's own tables are looked for this deep, and in this many of their rows.
_MAX_DEPTH = 6
_SAMPLE = 1000


class JsonFile(NamedTuple):
    """A table's ``source``, with the key of each column."""

    lines: TextFile
    request: Request
    keys: list[str]


def parse_json(request: Request, lines: TextFile) -> Iterator[Table]:
    """The table whose rows are the file's objects."""
    notes = list(lines.notes)
    if _is_lines(request, lines):
        unit = "line"
        lines.check_memory(1, 2)
        # Pieces must agree on their columns, so those take a pass of their own.
        whole = None if request.piece_rows else list(_read_lines(request, lines))
    else:
        unit, whole = "record", list(enumerate(_read_documents(request, lines, notes), start=1))
    is_wrapped = len(notes) > len(lines.notes)

    def records() -> Iterator[tuple[int, Record]]:
        return _read_lines(request, lines) if whole is None else iter(whole)

    counts = Counter(key for _, record in records() for key in record)
    if not counts and not request.piece_rows:
        raise DataError(f"{request.path} is empty.")
    n_rows = 0 if whole is None else len(whole)
    if gaps := [f"{name!r} on {n_rows - n:,}" for name, n in counts.items() if n < n_rows]:
        notes.append(f"Keys that some {unit}s lack are blank there: {listed(gaps)}.")
    remaining, names = records(), list(counts or request.wanted)
    left_out, source = ["what is around the rows"] * is_wrapped, JsonFile(lines, request, names)
    like = Table(request.path, [], [], unit, notes, left_out=left_out, source=source)
    piece = dict(islice(remaining, request.piece_rows))
    while True:
        check_shape(request.path, len(piece), len(names))
        columns = [
            Column(name, position, [record.get(name) for record in piece.values()])
            for position, name in enumerate(names, start=1)
        ]
        yield replace(like, columns=columns, places=list(piece))
        if not (piece := dict(islice(remaining, request.piece_rows))):
            return


def is_json(lines: TextFile) -> bool:
    """Whether a file starts as JSON does, whatever its name says."""
    return bool(_STARTS_OBJECT.match("".join(islice((x for x in lines if x.strip()), 3))))


def _is_lines(request: Request, lines: TextFile) -> bool:
    head = list(islice(filter(str.strip, lines), 2))
    first = head[0] if head else ""
    if format_suffix(request.path) in JSON_LINES:
        return not _STARTS_DOCUMENT.fullmatch(first)
    try:
        value = len(head) > 1 and json.loads(first)
    except (ValueError, RecursionError):
        return False
    return isinstance(value, dict) and _choose(request, value, []) == [value]


def _read_lines(request: Request, lines: TextFile) -> Iterator[tuple[int, Record]]:
    decoder = _decoder()
    for place, line in enumerate(lines, start=1):
        if line.strip():
            with _explained(f"{request.path}, line {place}", line):
                record = _as_record(request, decoder.decode(line))
            yield place, record


def _read_documents(request: Request, lines: TextFile, notes: list[str]) -> Iterator[Record]:
    text = "".join(lines)
    check_size(request.path, len(text))
    found: list[str] = []
    with _explained(str(request.path)):
        yield from (_as_record(request, row) for row in rows_in(request, text, found))
    notes += dict.fromkeys(found)


def rows_in(
    request: Request, text: str, notes: list[str], hook: Callable[[Any], Record] | None = None
) -> Iterator[Any]:
    """The rows of each document. A file holds several if pages were saved one after another."""
    decoder, end = _decoder(hook), 0
    while start := _NOT_SPACE.search(text, end):
        document, end = decoder.raw_decode(text, start.start())
        yield from _choose(request, document, notes)


def _decoder(hook: Callable[[Any], Record] | None = None) -> json.JSONDecoder:
    return json.JSONDecoder(object_pairs_hook=hook or _without_repeats, parse_float=_fraction)


def _fraction(text: str) -> float | Decimal:
    """A float, unless that would change one of the digits."""
    number = float(text)
    if repr(number) == text or not 0 < abs(number) < math.inf:
        return number
    exact = Decimal(text)
    # Some programs print a float with more digits than it needs.
    as_long = format(number, f".{len(exact.as_tuple().digits)}g")
    return number if exact in (Decimal(repr(number)), Decimal(as_long)) else exact


def _choose(request: Request, document: Any, notes: list[str]) -> list[Any]:
    """The rows of the table that has the most wanted columns; of those, the outermost."""
    if _is_list_of_pages(request, document):
        return [row for page in document for row in _choose(request, page, notes)]
    if _all(document, list) and not request.given_header:
        return _under_header(document[0], document[1:])
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    tables = list(_tables_in(document, ""))
    if (name := request.options.sheet) is not None:
        if not (tables := [table for table in tables if fold(table[0]) == fold(name)]):
            paths = [path for path, _ in _tables_in(document, "") if path]
            raise DataError(f"{request.path} has no table {name!r}. {suggest(name, paths)}")
    elif not request.wanted:
        # With no name to go by, an object is a row unless it holds a table of several.
        tables = [table for table in tables if len(table[1]) > 1][:1] or tables

    def merit(table: tuple[str, list[Record]]) -> tuple[int, int]:
        keys = {key for row in table[1][:_SAMPLE] for key in row}
        return count_names(keys, request.wanted), -len(table[0].split(".")) - bool(table[0])

    best = max(map(merit, tables))
    if not best[0] and request.wanted:
        # The largest table gives the most helpful list of columns.
        return max((rows for _, rows in tables), key=len)
    (path, rows), *others = [table for table in tables if merit(table) == best]
    if rivals := [repr(other) for other, _ in others if other != path]:
        raise DataError(
            f"{request.path}: any of the tables {listed([repr(path), *rivals])} may be meant. "
            "Name one with the option 'sheet'."
        )
    if path:
        notes.append(f"The rows are those under {path!r}.")
    return rows


def _is_list_of_pages(request: Request, document: Any) -> bool:
    if _all(document, list):
        return _all(document[0], dict)
    return (
        _all(document, dict)
        and bool(request.wanted)
        and not any(count_names(row, request.wanted) for row in document[:_SAMPLE])
        and any(count_names(row, request.wanted) for row in _choose(request, document[0], []))
    )


def _under_header(names: list[Any], rows: list[list[Any]]) -> list[Record]:
    """Google's Sheets leaves out the empty cells at the end of a row."""
    if any(len(row) > len(names) for row in rows):
        raise ValueError("a list is longer than the first, which names the columns")
    return [_without_repeats(zip(map(str, names), row, strict=False)) for row in rows]


def _tables_in(node: Record, path: str) -> Iterator[tuple[str, list[Record]]]:
    """Each way to see a table in an object, the likelier first. pandas writes all of these."""
    values = list(node.values())
    if isinstance(node.get("columns"), list) and _all(node.get("data"), list):
        yield path, _under_header(node["columns"], node["data"])
    elif _all(values, list) and len(set(map(len, values))) == 1:
        yield path, [dict(zip(node, row, strict=True)) for row in zip(*values, strict=True)]
    elif _all(values, dict) and len(values) > 1:
        if all(value.keys() == values[0].keys() for value in values):
            yield path, [{name: node[name][row] for name in node} for row in values[0]]
        yield path, [value if "key" in value else {"key": k} | value for k, value in node.items()]
    if not path:
        yield path, [node]
    if path.count(".") < _MAX_DEPTH:
        for key, value in islice(node.items(), _SAMPLE):
            inner = f"{path}.{key}" if path else key
            if isinstance(value, dict):
                yield from _tables_in(value, inner)
            elif _all(value, dict):
                yield inner, value
            elif key == "values" and _all(value, list) and _all(value[0], str):
                yield inner, _under_header(value[0], value[1:])


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and set(map(type, values)) == {kind}


def _as_record(request: Request, value: Any) -> Record:
    if isinstance(value, dict):
        return _without_repeats((clean(key), item) for key, item in value.items())
    if not isinstance(value, list) or len(value) != len(names := request.given_header):
        raise ValueError("each row must be one object, {...}, or a list that 'columns' names")
    return _without_repeats(zip(names, value, strict=True))


def _without_repeats(pairs: Iterable[tuple[str, Any]]) -> Record:
    record = dict(pairs := list(pairs))
    if len(record) < len(pairs):
        key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise ValueError(f"the key {key!r} occurs twice")
    return record


@contextmanager
def _explained(where: str, line: str = "") -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at character {error.colno}"
        if not line:
            raise DataError(f"{where}, line {error.lineno}: not valid JSON ({cause}).") from None
        raise DataError(
            f"{where}: {shown(line.strip())} is not one whole JSON object ({cause}). JSON Lines "
            "has one {...} on each line, with no brackets, commas or comments between."
        ) from None
    except RecursionError:
        raise DataError(f"{where}: the values are nested too deeply.") from None
    except ValueError as error:
        raise DataError(f"{where}: {error}.") from None
