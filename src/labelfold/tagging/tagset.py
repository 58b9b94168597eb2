"""The tags and proposals that remain when the decisions are replayed in order."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Literal

from labelfold.data.tables.cells import fold
from labelfold.errors import suggest
from labelfold.tagging.folder.decisions import DECISIONS, Decision, Entry
from labelfold.tagging.learning.labels import Description, Proposal
from labelfold.tagging.rows import Rows

_PROPOSAL = re.compile(r"new_\d+: (.+)", re.S)

Status = Literal["tag", "proposed", "unlisted", "rejected"]


@dataclass(eq=False)
class Part:
    """A label that a model gives to rows, with the answers that teach it.

    ``shared`` are the rows that were answered for a merged tag, and so perhaps for another part.
    """

    label: Proposal | Description
    answers: dict[int, bool] = field(default_factory=dict)
    threshold: float | None = None
    shared: set[int] = field(default_factory=set)


@dataclass(eq=False)
class Tag:
    """A tag or a proposal, with all that was merged into it.

    Attributes
    ----------
    id : str
        A proposal's id, or the name that a tag had at first.
    columns : dict
        The tags of the user's file that it stands for, each with its answers. An answer says
        whether the tag belongs on a row, and overrules both the file and the model.
    decided : bool
        Whether any decision is about it.
    """

    id: str
    name: str
    status: Status
    columns: dict[str, dict[int, bool]] = field(default_factory=dict)
    parts: list[Part] = field(default_factory=list)
    threshold: float | None = None
    decided: bool = False
    proposal: Proposal | None = None

    @property
    def reference(self) -> str:
        return self.proposal.reference if self.proposal else self.id

    @property
    def sources(self) -> list[dict[int, bool]]:
        """The answers of each column and part. They stay apart, so that a merge is a union."""
        return [*self.columns.values(), *(part.answers for part in self.parts)]

    @property
    def answered(self) -> set[int]:
        return set().union(*self.sources)


class TagSet:
    """Every tag and proposal, by the decisions so far.

    A decision that cannot be followed, as when its row or tag has left the file, stays in the
    file of decisions and is listed in ``problems``.
    """

    def __init__(
        self,
        columns: Collection[str],
        proposals: Iterable[Proposal],
        entries: Iterable[Entry],
        rows: Rows,
    ) -> None:
        self._rows = rows
        in_file = set(columns)
        self._tags = [Tag(name, name, "tag", columns={name: {}}) for name in columns]
        for each in proposals:
            status: Status = "proposed" if each.listed else "unlisted"
            self._tags.append(Tag(each.id, each.name, status, parts=[Part(each)], proposal=each))
        # Reversed, so that a tag of the file wins over a proposal whose id it happens to have.
        self._by_id = {key: tag for tag in self._tags[::-1] for key in (tag.id, tag.reference)}
        self._absent: dict[Tag, int] = {}
        self._problems: list[tuple[int, str]] = []
        for number, decision in entries:
            if problem := self._follow(decision, number):
                self._problems.append((number, problem))
        for tag, number in self._absent.items():
            if tag in self._tags and not tag.parts and in_file.isdisjoint(tag.columns):
                self._tags.remove(tag)
                self._by_id = {key: each for key, each in self._by_id.items() if each is not tag}
                if tag.status != "rejected":
                    self._problems.append((number, self._unknown(tag.id)))

    @property
    def problems(self) -> list[str]:
        return [f"{DECISIONS}, line {number}: {text}" for number, text in sorted(self._problems)]

    @property
    def decided(self) -> list[Tag]:
        return [tag for tag in self._tags if tag.decided]

    def with_status(self, *statuses: Status) -> list[Tag]:
        return [tag for tag in self._tags if tag.status in statuses]

    def find(self, reference: str) -> Tag | None:
        """A tag by its id, by the id of something merged into it, or by its name."""
        return self._by_id.get(reference) or self._named(reference, self._tags)

    def owner_of(self, name: str, other_than: Tag | None = None) -> Tag | None:
        """The tag that has this name or had it at first. Proposals hold no name for themselves."""
        others = [tag for tag in self.with_status("tag") if tag is not other_than]
        first = self._by_id.get(name)
        return first if first in others else self._named(name, others)

    @staticmethod
    def _named(name: str, tags: list[Tag]) -> Tag | None:
        folded = fold(name)
        namesakes = [tag for tag in tags if fold(tag.name) == folded]
        order = ["tag", "proposed", "rejected", "unlisted"]
        return min(namesakes, key=lambda tag: order.index(tag.status), default=None)

    def _follow(self, decision: Decision, number: int) -> str | None:
        if decision.decision == "add":
            return self._add(decision)
        tag = self._look_up(decision.label, decision, number)
        if tag is None:
            return self._unknown(decision.label)
        match decision:
            case Decision(decision="accept"):
                tag.status = "tag"
                self._join_namesake(tag)
            case Decision(decision="reject"):
                tag.status = "rejected"
            case Decision(to=str(name)):
                return self._rename(tag, name)
            case Decision(into=str(reference)):
                if (target := self._look_up(reference, decision, number)) is None:
                    return self._unknown(reference)
                self._merge(tag, target)
            case Decision(value=float(value)):
                tag.threshold = value
                for part in tag.parts:
                    part.threshold = value
            case _:
                if not (rows := self._rows.find(decision)):
                    return "the row is not in the data."
                for answers in tag.sources:
                    answers |= dict.fromkeys(rows, decision.decision == "yes")
                for part in tag.parts if len(tag.sources) > 1 else ():
                    part.shared.update(rows)
        return None

    def _look_up(self, reference: str, decision: Decision, number: int) -> Tag | None:
        if (tag := self.find(reference)) is None:
            if lost := _PROPOSAL.fullmatch(reference):
                # The decision was made on another model, in which ids meant other things.
                alike = [t for t in self._tags if t.proposal and t.proposal.name == lost[1]]
                described = Tag(reference, lost[1], "proposed", parts=[Part(Description(lost[1]))])
                tag = alike[0] if alike else self._new(described)
            elif decision.at:
                # It was there when the page wrote this, and a later line may give its new name.
                tag = self._new(Tag(reference, reference, "tag", columns={reference: {}}))
                self._absent[tag] = number
            else:
                return None
        self._by_id[reference] = tag
        tag.decided = True
        if tag.status == "unlisted":
            tag.status = "proposed"
        return tag

    def _new(self, tag: Tag) -> Tag:
        self._tags.append(tag)
        self._by_id.setdefault(tag.id, tag)
        return tag

    def _add(self, decision: Decision) -> str | None:
        label = Description(decision.label, decision.examples or ())
        # An example that is one of the rows is a "yes" for that row.
        quoted = (decision.model_copy(update={"text": text}) for text in label.examples)
        part = Part(label, {row: True for each in quoted for row in self._rows.find(each)})
        tag = self._new(Tag(label.name, label.name, "tag", parts=[part], decided=True))
        if (earlier := self._by_id[label.name]) is not tag and earlier.status == "rejected":
            self._by_id[label.name] = tag
        elif earlier is not tag and fold(earlier.name) != fold(label.name):
            self._tags.remove(tag)
            return f"{label.name!r} is the first name of {earlier.name!r}. Choose another."
        self._join_namesake(tag)
        return None

    def _rename(self, tag: Tag, name: str) -> str | None:
        owner = self.owner_of(name, other_than=tag)
        if owner and fold(owner.name) != fold(name):
            return f"{name!r} is the first name of {owner.name!r}. Choose another."
        if tag.status == "tag":
            self._by_id.setdefault(tag.name, tag)
        tag.name = name
        self._join_namesake(tag)
        return None

    def _join_namesake(self, tag: Tag) -> None:
        """Two tags with one name are one, as happens when an exported file is read again."""
        others = [other for other in self.with_status("tag") if other is not tag]
        if tag.status == "tag" and (namesake := self._named(tag.name, others)):
            self._merge(tag, namesake)

    def _merge(self, tag: Tag, target: Tag) -> None:
        if tag is target:
            return
        target.columns |= tag.columns
        target.parts += tag.parts
        target.decided = True
        self._tags.remove(tag)
        self._by_id |= {key: target for key, each in self._by_id.items() if each is tag}
        if tag.status == "tag" and target.status != "tag":
            target.status = "tag"
            self._join_namesake(target)

    def _unknown(self, reference: str) -> str:
        names = [tag.name for tag in self.with_status("tag", "proposed")]
        return f"there is no tag or proposal {reference!r}. {suggest(reference, names)}"
