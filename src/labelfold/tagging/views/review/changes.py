"""What the latest answers did to the rows of a tag."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from labelfold.tagging.model.decisions import Entry
from labelfold.tagging.model.tags import Tag
from labelfold.tagging.project import Project
from labelfold.typing import Integers

# A tag has settled once the answers to this many questions have moved less than this share of it.
RECENT_QUESTIONS, _SETTLED_SHARE = 15, 0.1


class Change(NamedTuple):
    """Rows that the model has moved. The answered rows are not among them."""

    gained: Integers
    lost: Integers

    @property
    def rows(self) -> Integers:
        return np.concatenate(self)


class Changes:
    """Compares a tag with what it would be without some of its answers."""

    def __init__(self, project: Project, tag: Tag) -> None:
        self._project, self._tag = project, tag
        ids = {each.id for each in tag.scored}
        self._answers = [
            entry
            for entry in project.entries
            if (made := entry.decision).is_answer and made.chosen_by != "check"
            if ids.intersection(made.tags.get(made.label, ()))
        ]
        self._members = _members(project, tag)

    def last(self) -> Change | None:
        """That of the last answer, if there is one."""
        return self._of(self._answers[-1:]) if self._answers else None

    def recent(self) -> Change | None:
        """That of the latest questions and any answers since, if enough were asked."""
        asked = [k for k, each in enumerate(self._answers) if each.decision.chosen_by == "question"]
        if len(asked) < RECENT_QUESTIONS:
            return None
        return self._of(self._answers[asked[-RECENT_QUESTIONS] :])

    def is_small(self, change: Change) -> bool:
        return len(change.rows) <= _SETTLED_SHARE * len(self._members)

    def _of(self, answers: Collection[Entry]) -> Change:
        project, numbers = self._project, {entry.number for entry in answers}
        others = [entry for entry in project.entries if entry.number not in numbers]
        earlier = Project(project.folder, project.fit, others)
        before = _members(earlier, earlier.tagset.by_id[self._tag.id])
        answered = list(self._tag.answered)
        gained, lost = np.setdiff1d(self._members, before), np.setdiff1d(before, self._members)
        return Change(np.setdiff1d(gained, answered), np.setdiff1d(lost, answered))


def _members(project: Project, tag: Tag) -> Integers:
    # Of this tag alone, which spares scoring all others.
    return project.sources([tag]).nonzero()[0]
