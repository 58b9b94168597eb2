"""A decision: one line of ``decisions.jsonl``. docs/reference/tagging-folder.md has the fields."""

import hashlib
from datetime import UTC, datetime
from functools import cached_property
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

DECISIONS = "decisions.jsonl"

Kind = Literal[
    "accept", "reject", "rename", "merge", "add", "threshold", "yes", "no",
    "describe", "move", "dismiss",
]  # fmt: skip
# Who chose an answer's row: a person, Teach, a queue of suspects, or a random draw.
Chooser = Literal["person", "question", "queue", "check"]

_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_TagId = Annotated[str, StringConstraints(pattern=r"^[\w.]+:")]
_COMMON = {"decision", "label", "at", "note", "tags", "rows"}
# For each kind, the fields of which it needs one, and the further ones that it may have.
_FIELDS = {
    "accept": ((), ("to", "description", "parent", "into")),
    "rename": (("to",), ("into",)),
    "merge": (("into",), ()),
    "add": ((), ("examples", "description", "into")),
    "threshold": (("value",), ()),
    "describe": (("description",), ()),
    "move": ((), ("parent",)),
    "dismiss": (("synonym",), ()),
} | dict.fromkeys(("yes", "no"), (("id", "row", "text", "fingerprint"), ("chosen_by",)))


class Decision(BaseModel):
    """What a person typed or clicked, and what that meant at the time.

    Attributes
    ----------
    tags : dict
        For each name in it, the ids that it stood for: a tag's, then those merged into it.
    rows : dict
        For each row that it names, the key. A name that is edited by hand is in neither, and so is
        resolved anew.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    decision: Kind
    label: _Name
    to: _Name | None = None
    into: _Name | None = None
    parent: _Name | None = None
    synonym: _Name | None = None
    description: str | None = None
    value: Annotated[float, Field(ge=0, le=1)] | None = None
    examples: tuple[_Name, ...] | None = None
    id: _Name | None = None
    row: Annotated[int, Field(ge=1)] | None = None
    text: str | None = None
    fingerprint: str | None = None
    chosen_by: Chooser | None = None
    at: str | None = None
    note: str | None = None
    tags: dict[str, Annotated[tuple[_TagId, ...], Field(min_length=1)]] = {}
    rows: dict[str, str] = {}

    @model_validator(mode="after")
    def _check_fields(self) -> Self:
        needed, optional = _FIELDS.get(self.decision, ((), ()))
        given = self.model_dump(exclude_none=True, exclude=_COMMON)
        if needed and given.keys().isdisjoint(needed):
            raise ValueError(f"{self.decision!r} needs {' or '.join(map(repr, needed[:3]))}")
        if unused := sorted(given.keys() - {*needed, *optional}):
            raise ValueError(f"{self.decision!r} takes no {unused[0]!r}")
        return self

    @property
    def is_answer(self) -> bool:
        return self.decision in ("yes", "no")

    @property
    def names(self) -> list[str]:
        """The names of the tags that it is about."""
        return [name for name in (self.label, self.into, self.parent, self.synonym) if name]

    @property
    def row_name(self) -> str:
        """What an answer calls its row."""
        return str(self.id or self.row or self.text or self.fingerprint)

    @property
    def line(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    @cached_property
    def token(self) -> str:
        """What names this decision, wherever its line has moved."""
        content = self.model_dump_json(exclude_defaults=True, exclude={"note", "tags", "rows"})
        return hashlib.sha256(content.encode()).hexdigest()[:16]

    def changed(self, **fields: object) -> Self:
        return self.model_validate(self.model_dump() | fields)


class Entry(NamedTuple):
    """A decision and the number of its line."""

    number: int
    decision: Decision


def now() -> str:
    """The time for a decision's ``at``, exact enough to tell two equal decisions apart."""
    return datetime.now(UTC).isoformat(timespec="microseconds")


def first_fault(error: ValidationError) -> str:
    """What is wrong with a record, in a few words."""
    fault = error.errors()[0]
    message = fault["msg"].removeprefix("Value error, ").replace("at line 1 column", "at column")
    return ": ".join([*map(str, fault["loc"][:1]), message])
