"""Write JSON and JSON Lines: the user's own text with some values changed, or a new file."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby
from typing import Any

from labelfold.data.sources import JSON_LINES
from labelfold.data.tables.cells import SURROGATE, clean
from labelfold.data.tables.containers.json_records import JsonFile, rows_in
from labelfold.data.tables.containers.output import (
    NewColumn,
    Output,
    Piece,
    distinct_names,
    json_text,
    python_values,
    to_json,
    with_dates,
)

_STRING = r'"(?:[^"\\]+|\\.)*+"'
_BRACE = re.compile(rf"{_STRING}|[{{}}]", re.S)
_KEY = re.compile(rf"\s*[{{,](\s*)({_STRING})(\s*:\s*)", re.S)
_DECODER = json.JSONDecoder()


def can_edit(piece: Piece, output: Output) -> bool:
    """Whether the file has the same layout, and an object for each row."""
    table = piece.table
    if table is None or not isinstance(table.source, JsonFile):
        return False
    if table.unit == "line":
        is_alike = output.path.suffix.lower() in JSON_LINES or ".json" in table.path.suffixes
        return is_alike and not output.options.columns
    is_alike = output.path.suffix.lower() in map(str.lower, table.path.suffixes)
    return is_alike and _cut_documents(table.source) is not None


def edit(pieces: Iterator[Piece], output: Output) -> None:
    """Copy the file, and change only the members that differ."""
    first = next(pieces)
    assert first.table
    source, is_lines = first.table.source, first.table.unit == "line"
    parts = enumerate(source.lines.exact(), 1) if is_lines else iter(_cut_documents(source) or ())
    before = {column.position: source.keys[column.position - 1] for column in first.table.columns}
    names = distinct_names(column.name for column in first.columns)[-len(first.added) :]
    headings = {before[position]: name for position, name in first.headings.items()}
    is_ascii = not source.lines.encoding.startswith("utf")

    def lines() -> Iterator[str]:
        for piece in chain([first], pieces):
            edits = piece.edits([_json_values(column, output) for column in piece.added])
            for place, versions in groupby(edits, key=lambda each: each[0]):
                while (part := next(parts))[0] != place:
                    yield part[1]
                text = part[1]
                start, end = text.index("{"), text.rindex("}") + 1
                objects = []
                for _, changes, added in versions:
                    values = {before[position]: value for position, value in changes.items()}
                    new = dict(zip(names, added, strict=False))
                    objects.append(_edited(text[start:end], headings, values, new, is_ascii))
                gap = ("\r\n" if text.endswith("\r\n") else "\n") if is_lines else ", "
                yield text[:start] + gap.join(objects) + text[end:]
        yield from (text for _, text in parts)

    output.write_lines(lines(), source.lines.encoding)


def write(pieces: Iterator[Piece], output: Output) -> None:
    """One object a line, which a ``.json`` file has within an array."""
    # Escaped, the file also reads with the encoding that the user named for the first.
    is_ascii = output.options.encoding is not None

    def objects() -> Iterator[str]:
        for piece in pieces:
            keys = distinct_names(column.name for column in piece.columns)
            for line in zip(*(_json_values(c, output) for c in piece.columns), strict=True):
                yield _dumps(dict(zip(keys, line, strict=True)), is_ascii)

    lines: Iterable[str] = (f"{text}\n" for text in objects())
    if output.path.suffix.lower() not in JSON_LINES:
        items = (f"{',' * bool(number)}\n{text}" for number, text in enumerate(objects()))
        lines = chain("[", items, ["\n]\n"])
    output.write_lines(lines, "utf_8")


def _json_values(column: NewColumn, output: Output) -> Sequence[Any]:
    altered = output.altered(column.name)
    return [to_json(value, altered) for value in with_dates(python_values(column.values))]


def _dumps(value: Any, is_ascii: bool, *, is_compact: bool = False) -> str:
    text = json_text(value, is_ascii, is_compact=is_compact)
    return SURROGATE.sub(lambda half: f"\\u{ord(half[0]):04x}", text)


def _cut_documents(source: JsonFile) -> list[tuple[int, str]] | None:
    """The text in parts: each row's object with its number, and what lies between with 0.

    None if the rows are no objects of the file, as in a table that is stored column by column.
    """
    text, objects = "".join(source.lines.exact()), []

    def keep(pairs: Any) -> dict[str, Any]:
        objects.append(dict(pairs))
        return objects[-1]

    rows = list(rows_in(source.request, "".join(source.lines), [], keep))
    # The decoder finishes objects in the order of their closing braces.
    starts, spans = [], []
    for token in _BRACE.finditer(text):
        if token[0] == "{":
            starts.append(token.start())
        elif token[0] == "}":
            spans.append((starts.pop(), token.end()))
    span_of = dict(zip(map(id, objects), spans, strict=True))
    parts, done = [], 0
    for number, row in enumerate(rows, start=1):
        if id(row) not in span_of:
            return None
        start, end = span_of[id(row)]
        parts += [(0, text[done:start]), (number, text[start:end])]
        done = end
    return [*parts, (0, text[done:])]


def _edited(
    text: str,
    headings: Mapping[str, str | None],
    values: Mapping[str, Any],
    added: Mapping[str, Any],
    is_ascii: bool,
) -> str:
    """An object's text, with members renamed, removed, changed and added, in its own spacing."""
    if not (headings or values or added):
        return text
    text, absent = text.replace("\0", ""), dict(values)
    members, position, space, colon = [], 0, " ", ": "
    while member := _KEY.match(text, position):
        space, spelled, colon = member.groups()
        position = _DECODER.raw_decode(text, member.end())[1]
        value, key = text[member.end() : position], clean(json.loads(spelled))
        if key in absent:
            value = _dumps(absent.pop(key), is_ascii, is_compact=colon == ":")
        if (name := headings.get(key, key)) is not None:
            spelled = spelled if name == key else _dumps(name, is_ascii)
            members.append(space + spelled + colon + value)
    new = {headings.get(key, key): value for key, value in absent.items()} | {**added}
    if new:
        # Keys and values in one call, since `apply` adds hundreds to each line.
        members.append(space + _dumps(new, is_ascii, is_compact=colon == ":")[1:-1])
    return "{" + ",".join(members) + text[max(position, 1) :]
