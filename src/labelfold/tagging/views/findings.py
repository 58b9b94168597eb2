"""A project as the decisions leave it, described so that a person can judge it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from labelfold.numerics.hierarchy import depth_first, find_cycle
from labelfold.tagging.model.assignments import Source
from labelfold.tagging.model.tags import Tag
from labelfold.tagging.project import Project
from labelfold.typing import Integers

_N_EXAMPLES = 5
_N_RELATED = 3
# A tag is related to a label if it is this many times as frequent inside as outside.
_MIN_LIFT = 2
_MIN_RELATED_SHARE = 0.1
# A label lies inside a tag that has this share of its rows. It repeats one of which it has half.
_INSIDE, _REPEAT = 0.75, 0.5


class Example(NamedTuple):
    """A row: its id or number, the start of its content, and its tags."""

    key: str
    content: str
    tags: list[str]


class RelatedTag(NamedTuple):
    """A known tag, with its share of a label's rows and of all rows."""

    tag: Tag
    share: float
    overall_share: float

    @property
    def name(self) -> str:
        return self.tag.name


class Suspect(NamedTuple):
    """A tag that a row may lack, or may have wrongly.

    ``relative`` is a child that the row has without this tag, or an ancestor that it is denied.
    """

    row: int
    tag: Tag
    score: float
    relative: Tag | None = None


class SynonymPair(NamedTuple):
    tag: Tag
    other: Tag
    score: float
    n_shared: int


@dataclass(frozen=True)
class LabelFacts:
    """What there is to say about a label and its rows.

    A proposal may lie ``inside`` a tag, or be the same again, so that it ``repeats`` it.
    """

    tag: Tag
    words: list[str]
    size: int
    n_untagged: int
    confidence: float
    doubtful: bool
    related: list[RelatedTag]
    inside: Tag | None
    repeats: Tag | None


class Findings:
    """The tags, the proposals, and what is left of the audit's findings."""

    def __init__(self, project: Project) -> None:
        self.project, self.rows, self.quality = project, project.rows, project.quality
        self.tags, self.proposals = project.tags, project.proposals
        teacher = project.teacher
        # One pass over the texts is faster than one for each.
        teacher.scoring.prepare(teacher.scorer(tag.scorer) for tag in self.proposals)
        self.Y = sparse.csr_array(project.assigned > 0, dtype=np.int8)

    @cached_property
    def support(self) -> dict[Tag, int]:
        return dict(zip(self.tags, self.Y.sum(axis=0).tolist(), strict=True))

    @cached_property
    def tree(self) -> list[tuple[Tag, int]]:
        """Each tag with its depth, followed by those below it. The most frequent come first."""
        parents: dict[Tag, Tag | None] = {}
        for tag in sorted(self.tags, key=lambda tag: -self.support[tag]):
            parents[tag] = next(iter(tag.ancestors), None)
        # Merges and joined files of decisions can close a circle.
        while cycle := find_cycle(parents):
            parents[cycle[0]] = None
        return depth_first(parents)

    def tags_of(self, row: int, source: Source | None = None) -> list[Tag]:
        """All tags of a row, or those from one source."""
        assigned = self.project.assigned
        span = slice(*assigned.indptr[row : row + 2])
        found = zip(assigned.indices[span], assigned.data[span], strict=True)
        return [self.tags[j] for j, given_by in found if given_by and source in (None, given_by)]

    def example(self, row: int) -> Example:
        names = [tag.name for tag in self.tags_of(row)]
        return Example(self.rows.handle(row), self.rows.content(row), names)

    def describe(self, tag: Tag) -> LabelFacts:
        members, proposal = self.project.members(tag), tag.proposal
        related = self._related(tag, members)
        around = [each for each in related if each.share >= _INSIDE and tag.state == "proposed"]
        home = min(around, key=lambda each: each.overall_share, default=None)
        is_repeat = home and home.share * len(members) > _REPEAT * self.support[home.tag]
        return LabelFacts(
            tag=tag,
            words=proposal.words if proposal else [],
            size=len(members),
            n_untagged=int((np.diff(self.Y.indptr)[members] == 0).sum()),
            confidence=proposal.confidence if proposal else 0.0,
            doubtful=bool(proposal and proposal.doubtful),
            related=related[:_N_RELATED],
            inside=home.tag if home and not is_repeat else None,
            repeats=home.tag if home and is_repeat else None,
        )

    def ranked_members(self, tag: Tag) -> Integers:
        """A label's distinct rows, the strongest first."""
        members = self.project.members(tag)
        members = members[np.unique(self.rows.originals[members], return_index=True)[1]]
        if not tag.scored:
            return members
        return members[np.argsort(-self.project.probabilities(tag)[members], kind="stable")]

    def examples(self, tag: Tag) -> list[Example]:
        """Members at even steps of rank, since the strongest alone would flatter the label."""
        ranked = self.ranked_members(tag)
        steps = np.linspace(0, len(ranked) - 1, min(_N_EXAMPLES, len(ranked))).round().astype(int)
        return [self.example(row) for row in ranked[steps]]

    @cached_property
    def synonyms(self) -> list[SynonymPair]:
        """The pairs that are still two tags, and that nobody has dismissed."""
        return [
            SynonymPair(tag, other, pair.score, pair.n_shared)
            for pair in self.project.fit.audit.synonyms
            if (tag := self.project.audited[pair.tag])
            and (other := self.project.audited[pair.other])
            if tag is not other and {tag.id, other.id} not in self.project.tagset.dismissed
        ]

    @cached_property
    def suspects(self) -> dict[str, list[Suspect]]:
        """The "missing" and the "wrong" tags that no decision has settled."""
        first: dict[str, dict[tuple[int, Tag], Suspect]] = {"missing": {}, "wrong": {}}
        for kind, suspect in self._without_parent():
            first[kind].setdefault((suspect.row, suspect.tag), suspect)
        return {
            kind: [*listed.values(), *(s for s in self._queue(kind) if s[:2] not in listed)]
            for kind, listed in first.items()
        }

    def _without_parent(self) -> Iterator[tuple[str, Suspect]]:
        """A row with a child lacks its ancestors. If one is denied, the child is in doubt."""
        members = self.project.members
        for child in self.tags:
            for ancestor in child.ancestors:
                denied, confirmed = ancestor.answered, child.answered
                for row in np.setdiff1d(members(child), members(ancestor)).tolist():
                    if row not in denied:
                        yield "missing", Suspect(row, ancestor, 1.0, child)
                    elif row not in confirmed:
                        yield "wrong", Suspect(row, child, 1.0, ancestor)

    def _queue(self, kind: str) -> Iterator[Suspect]:
        queue, Y = getattr(self.project.fit.audit, kind), self.Y
        places = {tag: j for j, tag in enumerate(self.tags)}
        columns = np.array([places[tag] if tag else -1 for tag in self.project.audited], int)[
            queue.tags
        ]
        if not (columns >= 0).any():
            return
        (kept,) = np.nonzero((columns >= 0) & (Y[queue.rows, columns] == (kind == "wrong")))
        # Merged tags may have had the same row.
        cells = queue.rows[kept].astype(np.int64) * len(self.tags) + columns[kept]
        kept = kept[np.sort(np.unique(cells, return_index=True)[1])]
        answered = [tag.answered for tag in self.tags]
        for row, j, score in zip(
            *(each[kept].tolist() for each in (queue.rows, columns, queue.scores)), strict=True
        ):
            if row not in answered[j]:
                yield Suspect(row, self.tags[j], score)

    def _related(self, label: Tag, members: Integers) -> list[RelatedTag]:
        inside, overall = self.Y[members].sum(axis=0), np.array(list(self.support.values()))
        shares = inside / max(len(members), 1)
        elsewhere = (overall - inside) / max(len(self.rows) - len(members), 1)
        related = np.flatnonzero((shares >= _MIN_RELATED_SHARE) & (shares > _MIN_LIFT * elsewhere))
        return [
            RelatedTag(self.tags[j], float(shares[j]), float(overall[j] / len(self.rows)))
            for j in sorted(related, key=lambda j: -shares[j])
            if self.tags[j] is not label
        ]
