"""Keep the ids and names of proposals when a folder is fitted again."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment

from labelfold.data.tables.cells import spelling_key
from labelfold.methods.phrase_discovery import TextLabel
from labelfold.numerics.overlap import pairwise_f1
from labelfold.tagging.fitting.discoverers import Candidate
from labelfold.tagging.model.scorers import Scorer
from labelfold.tagging.model.tags import Definition, Proposal, State, first_name, proposal_id
from labelfold.tagging.project import Project
from labelfold.typing import Booleans, Floats

# Two labels are the same subject from this F1 between their rows on.
_SAME = 0.5
# A proposal that is on the list stays there until one this many times better in rank wants in.
_ADVANTAGE = 3
_MAX_UNLISTED = 60
_HANDLE = re.compile(r"new_(\d{1,6})\b", re.IGNORECASE)


def open_proposals(project: Project) -> list[Definition]:
    """The proposals, listed or not, on which nothing is decided."""
    found = (each for each in project.fit.definitions if each.proposal)
    return [each for each in found if not project.tagset.by_id[each.id].decided]


def settled_scorers(project: Project, *states: State) -> list[Scorer]:
    """The scorers of the subjects that need no proposal: decided ones, and those of active tags."""
    tags = project.tagset.with_state(*states or ("active", "proposed", "merged", "rejected"))
    settled = (tag for tag in tags if tag.decided or not tag.proposal)
    return [project.teacher.scorer(tag.scorer) for tag in settled if tag.scorer is not None]


def last_number(project: Project) -> int:
    """The highest number of a proposal that any fit, decision or name has used."""
    names = [name for _, decision in project.entries for name in decision.names]
    names += [name for tag in project.tagset.by_id.values() for name in (tag.id, tag.name)]
    numbers = [int(found[1]) for found in map(_HANDLE.match, names) if found]
    return max([0, *numbers, *(summary.last_proposal for summary in project.folder.history())])


def renew(project: Project, found: Sequence[Candidate], n_wanted: int) -> list[Definition]:
    """All definitions after a fit.

    A proposal that the user has decided on stays as it is, and what repeats a settled subject is
    dropped. Of the others, one that is found again keeps its id and name.
    """
    earlier, found = open_proposals(project), fresh(project, found)
    ancestors = _match(found, earlier, project)

    def claim(rank: int) -> float:
        ancestor = ancestors.get(rank)
        is_listed = ancestor and ancestor.proposal and ancestor.proposal.listed
        return rank / _ADVANTAGE if is_listed else rank

    numbers, listed = count(last_number(project) + 1), []
    for rank in sorted(sorted(range(len(found)), key=claim)[:n_wanted]):
        if (ancestor := ancestors.get(rank)) and ancestor.proposal:
            listed.append(replace(define(found[rank], ancestor.proposal.handle), id=ancestor.id))
        else:
            listed.append(define(found[rank], f"new_{next(numbers)}"))
    ids = {each.id for each in listed}
    unlisted = [_listed(each, False) for each in earlier if each.id not in ids]
    others = [each for each in project.fit.definitions if each not in earlier]
    listed += [_listed(each, True) for each in others if each.proposal]
    listed.sort(key=lambda each: -(each.proposal.confidence if each.proposal else 0))
    return [each for each in others if not each.proposal] + listed + unlisted[:_MAX_UNLISTED]


def fresh(
    project: Project, found: Sequence[Candidate], others: Sequence[Definition] = ()
) -> list[Candidate]:
    """Those that repeat no settled subject, none of the ``others``, and no name."""
    avoided = settled_scorers(project) + [project.teacher.scorer(each.scorer) for each in others]
    likeness = _likeness(found, avoided, project)
    tags = [tag for tag in project.tagset.by_id.values() if tag.decided or not tag.proposal]
    names = [name for tag in tags for name in (tag.name, first_name(tag.id))]
    names += [each.name for each in others]
    taken, kept = set(map(spelling_key, names)), []
    for candidate, alike in zip(found, likeness, strict=True):
        if not (alike >= _SAME).any() and spelling_key(candidate.name) not in taken:
            kept.append(candidate)
            # Names of features say less, and several good labels may share one.
            taken.update([spelling_key(candidate.name)] * isinstance(candidate.scorer, TextLabel))
    return kept


def define(found: Candidate, handle: str) -> Definition:
    proposal = Proposal(handle, found.words, found.confidence, found.doubtful)
    return Definition(proposal_id(handle, found.name, found.words), found.scorer, proposal)


def _listed(definition: Definition, listed: bool) -> Definition:
    proposal = definition.proposal and definition.proposal._replace(listed=listed)
    return replace(definition, proposal=proposal)


def _match(
    found: Sequence[Candidate], earlier: Sequence[Definition], project: Project
) -> dict[int, Definition]:
    """For some of those found, by rank, the earlier proposal on the same subject."""
    before = [project.teacher.scorer(each.scorer) for each in earlier]
    likeness = _likeness(found, before, project)
    for i, j in np.ndindex(likeness.shape):
        likeness[i, j] += spelling_key(found[i].name) == spelling_key(earlier[j].name)
    likeness[likeness < _SAME] = 0
    pairs = zip(*linear_sum_assignment(likeness, maximize=True), strict=True)
    return {int(i): earlier[j] for i, j in pairs if likeness[i, j]}


def _likeness(found: Sequence[Candidate], others: Sequence[Scorer], project: Project) -> Floats:
    if not others:
        return np.empty((len(found), 0))
    return pairwise_f1(_members([c.scorer for c in found], project), _members(others, project))


def _members(scorers: Sequence[Scorer], project: Project) -> Booleans:
    sample = project.teacher.sample
    sample.prepare(scorers)
    columns = [sample.log_odds(scorer) > 0 for scorer in scorers]
    return np.array(columns, bool).reshape(len(scorers), len(sample.rows)).T
