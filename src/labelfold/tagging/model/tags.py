"""A tag has a stable id. Its name is only an attribute.

An id is ``ORIGIN:FIRST NAME``, such as ``file:billing``, ``added:urgent`` or
``new_2.5f0c1e:coupon``. So decisions can rebuild their tags when the model is lost.
"""

import hashlib
import re
from collections.abc import Container
from dataclasses import dataclass, field
from itertools import count
from typing import Literal, NamedTuple, Self

from labelfold.tagging.model.decisions import Chooser
from labelfold.tagging.model.scorers import Description, Scorer

State = Literal["proposed", "active", "merged", "rejected"]
# What people call a proposal. No tag may be given such a name.
PROPOSAL_HANDLE = re.compile(r"new_(\d+)", re.IGNORECASE)


def first_name(tag_id: str) -> str:
    return tag_id.partition(":")[2]


def free_id(origin: Literal["file", "added"], name: str, taken: Container[str] = ()) -> str:
    """The id of a tag with this name. A later tag of the same name has a number."""
    ids = (f"{origin}{n if n > 1 else ''}:{name}" for n in count(1))
    return next(each for each in ids if each not in taken)


def proposal_id(handle: str, name: str, scorer: object) -> str:
    """The checksum keeps it apart from the proposal with that number in another folder."""
    return f"{handle}.{checksum(scorer)[:6]}:{name}"


def checksum(value: object) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:16]


class Proposal(NamedTuple):
    """How a tag was discovered. It is no longer ``listed`` once a fit does not find it again."""

    handle: str
    words: list[str]
    confidence: float
    doubtful: bool = False
    listed: bool = True


@dataclass(frozen=True, eq=False)
class Definition:
    """A tag as a fit knows it, before any decision.

    Attributes
    ----------
    scorer : scorer, Description or None
        What finds its rows. A tag without one is learnt from the file.
    title, description, parent : str
        From a tag list, if it ``is_listed`` in one. ``parent`` is an id.
    """

    id: str
    scorer: Scorer | Description = None
    proposal: Proposal | None = None
    title: str = ""
    description: str = ""
    parent: str | None = None
    is_listed: bool = False

    @property
    def name(self) -> str:
        return first_name(self.id)


class Answer(NamedTuple):
    """Whether a tag belongs on a row. One that is ``shared`` was given for several merged tags."""

    value: bool
    chosen_by: Chooser = "person"
    shared: bool = False


@dataclass(eq=False)
class Tag:
    """A tag or a proposal as the decisions leave it.

    Attributes
    ----------
    name : str
        No other active or proposed tag has it.
    own_state : str
        The state that it has, or returns to when it is no longer merged.
    answers : dict
        By row, the latest last. They are about this id alone, so that a merge is a union.
    shaped_by : list of str
        The tokens of the decisions that its model depends on.
    """

    id: str
    name: str
    own_state: State
    scorer: Scorer | Description = None
    proposal: Proposal | None = None
    title: str = ""
    description: str = ""
    parent: Self | None = None
    into: Self | None = None
    merged: list[Self] = field(default_factory=list)
    answers: dict[int, Answer] = field(default_factory=dict)
    threshold: float | None = None
    decided: bool = False
    shaped_by: list[str] = field(default_factory=list)

    @property
    def state(self) -> State:
        return "merged" if self.into else self.own_state

    @property
    def root(self) -> Self:
        """The tag that people see in its place: itself, unless it is merged."""
        return self.into.root if self.into else self

    @property
    def group(self) -> list[Self]:
        """This tag, and then all that is merged into it."""
        return [self, *(tag for each in self.merged for tag in each.group)]

    @property
    def scored(self) -> list[Self]:
        """The tags of its group whose rows a model chooses."""
        return [tag for tag in self.group if tag.scorer is not None]

    @property
    def ancestors(self) -> list[Self]:
        """Its parent, that tag's parent, and so on. A tag that is not active is passed over."""
        seen, tag = [self.root], self.root
        while tag.parent and (tag := tag.parent.root) not in seen:
            seen.append(tag)
        return [tag for tag in seen[1:] if tag.state == "active"]

    @property
    def answered(self) -> set[int]:
        return set().union(*(tag.answers for tag in self.group))

    @property
    def handle(self) -> str:
        """``new_2`` for a proposal, and otherwise the name."""
        return self.proposal.handle if self.proposal else self.name

    @property
    def stamp(self) -> str:
        """It changes with anything but answers, and so tells whether a page is out of date."""
        parent, group = self.parent and self.parent.id, [(t.id, t.threshold) for t in self.group]
        return checksum((self.name, self.state, self.description, parent, group))
