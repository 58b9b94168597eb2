"""The user's decisions: a text file with one JSON object on each line, in the order made."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

from filelock import FileLock
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from labelfold.data.decoding import decode_text, split_lines
from labelfold.errors import DataError
from labelfold.files import write_text

DECISIONS = "decisions.jsonl"

Kind = Literal["accept", "reject", "rename", "merge", "add", "threshold", "yes", "no"]
_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
# For each kind, the fields of which it needs one, and the further ones that it may have.
_FIELDS = {
    "rename": (("to",), ()),
    "merge": (("into",), ()),
    "threshold": (("value",), ()),
    "add": ((), ("examples",)),
} | dict.fromkeys(("yes", "no"), (("id", "row", "text", "fingerprint"), ()))


class Decision(BaseModel):
    """One decision about a label or tag. docs/reference/tagging-folder.md has the fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    decision: Kind
    label: _Name
    to: _Name | None = None
    into: _Name | None = None
    value: Annotated[float, Field(ge=0, le=1)] | None = None
    examples: tuple[_Name, ...] | None = None
    id: _Name | None = None
    row: Annotated[int, Field(ge=1)] | None = None
    text: str | None = None
    fingerprint: str | None = None
    at: str | None = None
    note: str | None = None

    @model_validator(mode="after")
    def _check_fields(self) -> Self:
        needed, optional = _FIELDS.get(self.decision, ((), ()))
        given = self.model_dump(exclude_none=True, exclude={"decision", "label", "at", "note"})
        if needed and given.keys().isdisjoint(needed):
            raise ValueError(f"{self.decision!r} needs {' or '.join(map(repr, needed[:3]))}")
        if unused := sorted(given.keys() - {*needed, *optional}):
            raise ValueError(f"{self.decision!r} takes no {unused[0]!r}")
        return self

    @property
    def is_answer(self) -> bool:
        return self.decision in ("yes", "no")

    @property
    def line(self) -> str:
        return self.model_dump_json(exclude_none=True)

    @property
    def token(self) -> str:
        """What names this decision when it is to be undone, wherever its line has moved."""
        content = self.model_dump_json(exclude={"fingerprint"})
        return hashlib.sha256(content.encode()).hexdigest()[:16]


class Entry(NamedTuple):
    """A decision and the number of its line."""

    number: int
    decision: Decision


class DecisionFile:
    """The decisions in a folder.

    Each change reads the file anew under a lock and replaces it in one step. So neither a kill, a
    full disk nor a second writer loses a line, and lines typed by hand stay as they are.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / DECISIONS
        self._lock = FileLock(folder / ".lock")

    def read(self) -> list[Entry]:
        """Every decision. ``DataError`` names a line that is none."""
        return self._parse(self._lines())

    def add(self, decisions: Sequence[Decision]) -> None:
        with self._editing() as lines:
            lines += [decision.line for decision in decisions]

    def remove(self, tokens: Collection[str]) -> list[Decision]:
        """Take back the last decision with each token, and return those that were there."""
        with self._editing() as lines:
            found = {d.token: (number, d) for number, d in self._parse(lines) if d.token in tokens}
            for number in sorted((number for number, _ in found.values()), reverse=True):
                del lines[number - 1]
        return [decision for _, decision in found.values()]

    def rewrite(self, change: Callable[[Decision], Decision]) -> None:
        """Replace each decision with what ``change`` makes of it."""
        with self._editing() as lines:
            for number, decision in self._parse(lines):
                if (changed := change(decision)) != decision:
                    lines[number - 1] = changed.line

    @contextmanager
    def _editing(self) -> Iterator[list[str]]:
        with self._lock:
            before = self._lines()
            lines = before.copy()
            yield lines
            if lines != before or not self.path.exists():
                # Resolved, so that a link into a git checkout stays a link.
                write_text(self.path.resolve(), "".join(f"{line}\n" for line in lines))

    def _lines(self) -> list[str]:
        content = self.path.read_bytes() if self.path.exists() else b""
        text = decode_text(content, self.path)[0].rstrip() if content else ""
        return split_lines(text) if text else []

    def _parse(self, lines: list[str]) -> list[Entry]:
        entries = []
        for number, line in enumerate(map(str.strip, lines), start=1):
            try:
                if line and not line.startswith("#"):
                    entries.append(Entry(number, _parse_line(line)))
            except ValidationError as error:
                raise DataError(
                    f"{self.path}, line {number}: {first_fault(error)}. Mend or delete that line."
                ) from None
        return entries


def first_fault(error: ValidationError) -> str:
    """What is wrong with a record, in a few words."""
    fault = error.errors()[0]
    message = fault["msg"].removeprefix("Value error, ").replace("at line 1 column", "at column")
    return ": ".join([*map(str, fault["loc"][:1]), message])


@lru_cache(maxsize=100_000)
def _parse_line(line: str) -> Decision:
    return Decision.model_validate_json(line)
