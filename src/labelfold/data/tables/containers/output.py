"""What is asked of a writer, and what all writers share."""

import base64
import json
import math
import re
import secrets
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from decimal import Decimal
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np

from labelfold.data.options import ReadOptions
from labelfold.data.tables.cells import SURROGATE, Uncomputed, as_text, listed
from labelfold.data.tables.table import Column, Table
from labelfold.errors import DataError

# Counts one value of a column that could not be kept as it was, for this reason.
Altered: TypeAlias = Callable[[str], None]
# The json module cannot write a Decimal. So that goes in as a string that starts with this mark.
_NUMBER_MARK = secrets.token_hex(16)
_MARKED_NUMBER = re.compile(f'"{_NUMBER_MARK}([^"]*)"')


class Unwritable(DataError):
    """The user's file cannot take this change, though it may take another to the same effect."""


class NewColumn(NamedTuple):
    """A column to write. Values that it took from its ``source`` are the very same objects."""

    name: str
    values: Any
    source: Column | None = None


@dataclass(frozen=True)
class Piece:
    """Lines to write: the columns of ``table`` that stay, in their order, and then added ones.

    ``lines`` gives each line's index in ``table``. A new line follows the one that it copies.
    """

    columns: list[NewColumn]
    table: Table | None = None
    lines: Sequence[int] = ()

    @cached_property
    def added(self) -> list[NewColumn]:
        return [column for column in self.columns if column.source is None]

    @cached_property
    def headings(self) -> dict[int, str | None]:
        """By position, the new name of each column that has one, and None for those that go."""
        now = {c.source.position: c.name for c in self.columns if c.source}
        before = self.table.columns if self.table else []
        return {c.position: now.get(c.position) for c in before if now.get(c.position) != c.name}

    @cached_property
    def changes(self) -> dict[int, dict[int, Any]]:
        """For each line that differs from its original, the new values by position."""
        changes: dict[int, dict[int, Any]] = defaultdict(dict)
        for _, values, source in self.columns:
            if source and values is not source.values:
                for index, (value, line) in enumerate(zip(values, self.lines, strict=True)):
                    if value is not source.values[line]:
                        changes[index][source.position] = value
        return dict(changes)

    def edits(
        self, added: Sequence[Iterable[Any]]
    ) -> Iterator[tuple[int, dict[int, Any], list[Any]]]:
        """Each line's place in the file, its changes, and its values in the ``added`` columns."""
        places = self.table.places if self.table else ()
        for index, (line, *values) in enumerate(zip(self.lines, *added, strict=True)):
            yield places[line], self.changes.get(index, {}), values


@dataclass
class Output:
    """A file that is being written, and what there is to say about it.

    Attributes
    ----------
    options : ReadOptions
        How the user's table was read.
    stale : set of str
        Those of the options that do not suit the new file.
    """

    path: Path
    verbatim: bool = False
    options: ReadOptions = field(default_factory=ReadOptions)
    stale: set[str] = field(default_factory=set)
    remarks: list[str] = field(default_factory=list)
    n_guarded: int = 0
    _altered: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def altered(self, column: str) -> Altered:
        return partial(self._count, column)

    def _count(self, column: str, reason: str) -> None:
        self._altered[reason][column] += 1

    @property
    def notes(self) -> list[str]:
        notes = self.remarks + [
            f"{reason}: {counts.total():,} in {listed(map(repr, counts))}."
            for reason, counts in self._altered.items()
        ]
        if self.n_guarded:
            notes.append(
                f"Cells that got a leading apostrophe, so that no spreadsheet runs them as "
                f"formulas: {self.n_guarded:,}. For a file that goes into another program, "
                "--verbatim leaves them as they are."
            )
        return notes

    def write_lines(self, lines: Iterable[str], encoding: str) -> None:
        """Write text in ``encoding`` or, if that lacks one of its characters, in UTF-8."""
        if encoding == "utf_8":
            with self.path.open("w", encoding=encoding, newline="") as file:
                file.writelines(lines)
            return
        with tempfile.TemporaryFile(
            "w+", encoding="utf-8", newline="", dir=self.path.parent
        ) as text:
            text.writelines(lines)
            try:
                self._copy(text, encoding)
            except UnicodeEncodeError as error:
                # Without the mark, Excel reads UTF-8 as a local code page.
                self._copy(text, "utf_8_sig")
                self.stale.add("encoding")
                if encoding != "ascii":
                    lacking = error.object[error.start]
                    self.remarks.append(f"The file is now UTF-8, as {encoding} lacks {lacking!r}.")

    def _copy(self, text: IO[str], encoding: str) -> None:
        text.seek(0)
        with self.path.open("w", encoding=encoding, newline="") as file:
            shutil.copyfileobj(text, file)


def distinct_names(names: Iterable[str]) -> list[str]:
    """For a format whose names must differ. The readers undo this."""
    counts: Counter[str] = Counter()
    result = []
    for name in names:
        counts[name] += 1
        result.append(f"{name}__repeat{counts[name]}" if counts[name] > 1 else name)
    return result


def python_values(values: Any) -> Sequence[Any]:
    """A column's values, with None for a formula that has none."""
    if hasattr(values, "tolist"):
        return values.tolist()
    if not any(issubclass(kind, Uncomputed | np.generic) for kind in set(map(type, values))):
        return values
    known = (None if isinstance(value, Uncomputed) else value for value in values)
    return [value.item() if isinstance(value, np.generic) else value for value in known]


def whole_characters(text: str, altered: Altered) -> str:
    """Text that can be encoded."""
    if text.isascii() or not SURROGATE.search(text):
        return text
    altered("Halves of a character, such as a cut emoji, became U+FFFD")
    return SURROGATE.sub("\ufffd", text)


def to_text(value: Any, altered: Altered) -> str:
    """A value, for a format that has no type for it."""
    match value:
        case str():
            return whole_characters(value, altered)
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case int() | float():
            return as_text(value) if value == value else ""
        case list() | tuple() | dict():
            altered("Lists and objects are written as JSON text")
            text = json_text(to_json(value, altered))
            return whole_characters(without_entities(text), altered)
        case bytes():
            try:
                return value.decode()
            except UnicodeError:
                altered("Binary values are written as Base64")
                return base64.b64encode(value).decode()
        case date() | time():
            return value.isoformat()
    return format(value, "f") if isinstance(value, Decimal) else str(value)


def without_entities(printed: str) -> str:
    """A printed list whose "&amp;" is spelled so that it is not taken for HTML."""
    return re.sub(r"&(?=#?\w+;)", r"\\u0026", printed)


def to_json(value: Any, altered: Altered) -> Any:
    """A value in the types that JSON has."""
    match value:
        case None | str() | int() | Decimal():
            return value
        case float() if not math.isfinite(value):
            altered('JSON has no NaN or infinity, so these became null and "inf"')
            return str(value) if value == value else None
        case float():
            return value
        case list() | tuple():
            return [to_json(item, altered) for item in value]
        case dict():
            return {to_text(key, altered): to_json(item, altered) for key, item in value.items()}
    altered("Values that JSON has no type for are written as text")
    return to_text(value, altered)


def json_text(value: Any, is_ascii: bool = False, *, is_compact: bool = False) -> str:
    """What ``to_json`` gives, as text."""
    text = json.dumps(
        value,
        ensure_ascii=is_ascii,
        separators=(",", ":") if is_compact else None,
        default=lambda number: f"{_NUMBER_MARK}{number:f}",
    )
    return _MARKED_NUMBER.sub(r"\1", text)


def with_dates(values: Sequence[Any]) -> Sequence[Any]:
    """A workbook gives a date as its midnight. A column of nothing but midnights is one of days."""
    if datetime not in set(map(type, values)):
        return values
    if any(
        type(value) is datetime and (value.tzinfo or value.time() != time()) for value in values
    ):
        return values
    return [value.date() if type(value) is datetime else value for value in values]
