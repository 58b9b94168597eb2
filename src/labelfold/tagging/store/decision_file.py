"""The file of decisions: one JSON object on each line, in the order made."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from labelfold.data.decoding import decode_text, split_lines
from labelfold.errors import DataError
from labelfold.files import write_text
from labelfold.tagging.model.decisions import DECISIONS, Decision, Entry, first_fault


class DecisionFile:
    """The decisions in a folder.

    Each change reads the file anew under a lock and replaces it in one step. So neither a kill, a
    full disk nor a second writer loses a line, and comments stay as they are.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / DECISIONS
        self.lock = FileLock(folder / ".lock", is_singleton=True)

    def read(self) -> list[Entry]:
        """Every decision. ``DataError`` names a line that is none."""
        return self._parse(self._lines())

    def add(self, decision: Decision, number: int | None = None) -> None:
        """Write a decision as the line with this number, or else as the last."""
        with self._editing() as lines:
            lines.insert(len(lines) if number is None else number - 1, decision.line)

    def remove(self, token: str) -> Entry | None:
        """Take back the last decision with this token, and return it if it was there."""
        with self._editing() as lines:
            found = {entry.decision.token: entry for entry in self._parse(lines)}.get(token)
            if found:
                del lines[found.number - 1]
        return found

    def replace(self, before: list[Entry], after: Iterable[Entry]) -> None:
        """Write the lines that differ, unless the file no longer holds what it did ``before``."""
        with self._editing() as lines:
            if self._parse(lines) == before:
                for old, new in zip(before, after, strict=True):
                    if new != old:
                        lines[new.number - 1] = new.decision.line

    @contextmanager
    def _editing(self) -> Iterator[list[str]]:
        with self.lock:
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


@lru_cache(maxsize=100_000)
def _parse_line(line: str) -> Decision:
    return Decision.model_validate_json(line)
