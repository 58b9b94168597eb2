"""A project as the decisions leave it, described so that a person can judge it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from labelfold.tagging.folder.project import Project
from labelfold.tagging.learning.audit import Quality
from labelfold.tagging.tagset import Tag, TagSet
from labelfold.typing import Integers

_N_EXAMPLES = 5
_N_RELATED = 3
# A tag is related to a label if it is this many times as frequent inside as outside.
_MIN_LIFT = 2
_MIN_RELATED_SHARE = 0.1


class Example(NamedTuple):
    """A row: its id or number, the start of its content, and its tags."""

    key: str
    content: str
    tags: list[str]


class RelatedTag(NamedTuple):
    """A known tag, with its share of a label's rows and of all rows."""

    name: str
    share: float
    overall_share: float


class Suspect(NamedTuple):
    """A tag that a row may lack, or may have wrongly."""

    row: int
    tag: Tag
    score: float


class SynonymPair(NamedTuple):
    tag: Tag
    other: Tag
    score: float
    n_shared: int


@dataclass(frozen=True)
class LabelFacts:
    """What there is to say about a label and its rows."""

    tag: Tag
    words: list[str]
    size: int
    n_untagged: int
    confidence: float
    doubtful: bool
    related: list[RelatedTag]


class Findings:
    """The tags, the proposals, and what is left of the audit's findings."""

    def __init__(self, project: Project, tagset: TagSet) -> None:
        self.project, self.tagset = project, tagset
        self.rows, self.assignment = project.rows, project.assignment
        self.tags = tagset.with_status("tag")
        self.proposals = tagset.with_status("proposed")
        self.assignment.prepare(self.tags + self.proposals)

    @cached_property
    def Y(self) -> sparse.csr_array:
        """Rows by ``tags``."""
        return self.assignment.matrix(self.tags)

    @cached_property
    def support(self) -> dict[Tag, int]:
        return dict(zip(self.tags, self.Y.sum(axis=0).tolist(), strict=True))

    def tags_of(self, row: int) -> list[Tag]:
        return [self.tags[j] for j in self.Y.indices[self.Y.indptr[row] : self.Y.indptr[row + 1]]]

    def example(self, row: int) -> Example:
        names = [tag.name for tag in self.tags_of(row)]
        return Example(self.rows.key(row), self.rows.content(row), names)

    def describe(self, tag: Tag) -> LabelFacts:
        members, proposal = self.assignment.members(tag), tag.proposal
        return LabelFacts(
            tag=tag,
            words=proposal.words if proposal else [],
            size=len(members),
            n_untagged=int((np.diff(self.Y.indptr)[members] == 0).sum()),
            confidence=proposal.confidence if proposal else 0.0,
            doubtful=bool(proposal and proposal.doubtful),
            related=self._related(tag, members),
        )

    def ranked_members(self, tag: Tag) -> Integers:
        """A label's distinct rows, the strongest first."""
        members = self.assignment.members(tag)
        members = members[np.unique(self.rows.originals[members], return_index=True)[1]]
        return members[np.argsort(-self.assignment.probabilities(tag)[members], kind="stable")]

    def examples(self, tag: Tag) -> list[Example]:
        """Members at even steps of rank, since the strongest alone would flatter the label."""
        ranked = self.ranked_members(tag)
        steps = np.linspace(0, len(ranked) - 1, min(_N_EXAMPLES, len(ranked))).round().astype(int)
        return [self.example(row) for row in ranked[steps]]

    @cached_property
    def quality(self) -> dict[Tag, Quality]:
        """The figures of the last fit, the most frequent tag first."""
        audited = zip(self._audited, self.project.audit.quality, strict=True)
        figures: dict[Tag, Quality] = {}
        for tag, quality in sorted(audited, key=lambda pair: -pair[1].support):
            if tag:
                figures.setdefault(tag, quality)
        return figures

    @cached_property
    def synonyms(self) -> list[SynonymPair]:
        """The pairs that are still two tags."""
        return [
            SynonymPair(tag, other, pair.score, pair.n_shared)
            for pair in self.project.audit.synonyms
            if (tag := self._audited[pair.tag]) and (other := self._audited[pair.other])
            if tag is not other
        ]

    @cached_property
    def suspects(self) -> dict[str, list[Suspect]]:
        """The "missing" and the "wrong" tags that no decision has settled."""
        return {kind: list(self._queue(kind)) for kind in ("missing", "wrong")}

    def _queue(self, kind: str) -> Iterator[Suspect]:
        queue, Y = getattr(self.project.audit, kind), self.Y
        places = {tag: j for j, tag in enumerate(self.tags)}
        columns = np.array([places[tag] if tag else -1 for tag in self._audited], int)[queue.tags]
        if not (columns >= 0).any():
            return
        is_open = (columns >= 0) & (Y[queue.rows, columns] == (kind == "wrong"))
        answered = [tag.answered for tag in self.tags]
        for row, j, score in zip(
            *(each[is_open].tolist() for each in (queue.rows, columns, queue.scores)), strict=True
        ):
            if row not in answered[j]:
                yield Suspect(row, self.tags[j], score)

    @cached_property
    def _audited(self) -> list[Tag | None]:
        found = map(self.tagset.find, self.project.audit.tags)
        return [tag if tag and tag.status == "tag" else None for tag in found]

    def _related(self, label: Tag, members: Integers) -> list[RelatedTag]:
        inside, overall = self.Y[members].sum(axis=0), np.array(list(self.support.values()))
        shares = inside / max(len(members), 1)
        elsewhere = (overall - inside) / max(len(self.rows) - len(members), 1)
        related = np.flatnonzero((shares >= _MIN_RELATED_SHARE) & (shares > _MIN_LIFT * elsewhere))
        return [
            RelatedTag(self.tags[j].name, float(shares[j]), float(overall[j] / len(self.rows)))
            for j in sorted(related, key=lambda j: -shares[j])
            if self.tags[j] is not label
        ][:_N_RELATED]
