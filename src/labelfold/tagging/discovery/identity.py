"""Keep the ids and names of labels when a folder is fitted again."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment

from labelfold.data.tables.cells import fold
from labelfold.methods.phrase_discovery import TextLabel
from labelfold.numerics.overlap import pairwise_f1
from labelfold.tagging.folder.decisions import Decision
from labelfold.tagging.folder.project import Project, Settings
from labelfold.tagging.learning.labels import (
    Description,
    FeatureLabel,
    FeatureModel,
    Proposal,
    Scorer,
    log_odds,
)
from labelfold.tagging.learning.teacher import Teacher
from labelfold.tagging.rows import Rows
from labelfold.typing import Booleans

# Two labels are the same subject from this F1 between their rows on.
_SAME = 0.5
# A proposal that is on the list stays there until one this many times better in rank wants in.
_TENURE = 3
_MAX_UNLISTED = 60


def carry_over(earlier: Project, settings: Settings, teacher: Teacher) -> list[Proposal]:
    """The earlier proposals, able to score the teacher's rows.

    Most already are. One whose columns or embedding model are gone is learnt again from its
    members among the rows that both files have, or else from its name.
    """
    rows, before = teacher.rows, earlier.settings
    same_columns = earlier.rows.whole and earlier.rows.kinds == rows.kinds
    same_vectors = _vector_source(before) == _vector_source(settings)

    def works(scorer: Scorer) -> bool:
        if isinstance(scorer, TextLabel):
            return bool(rows.text_names) and (scorer.direction is None or same_vectors)
        return same_columns

    stale = [proposal for proposal in earlier.proposals if not works(proposal.scorer)]
    scorers: dict[Proposal, Scorer] = {}
    if stale and len((shared := _shared_rows(earlier, rows))[0]):
        members = log_odds([each.scorer for each in stale], earlier.rows.take(shared[0])) > 0
        model = FeatureModel.imitating(rows.take(shared[1]), members)
        scorers = {p: FeatureLabel(model, k) for k, p in enumerate(stale) if members[:, k].any()}
    for proposal in stale:
        scorers[proposal] = scorers.get(proposal) or teacher.scorer(Description(proposal.name))
    return [replace(each, scorer=scorers.get(each, each.scorer)) for each in earlier.proposals]


def shares_rows(earlier: Project, rows: Rows) -> bool:
    return bool(len(_shared_rows(earlier, rows)[0]))


def renew(
    earlier: Sequence[Proposal],
    found: Sequence[Proposal],
    n_wanted: int,
    *,
    decided: Collection[Proposal],
    settled: Sequence[Scorer],
    teacher: Teacher,
    last_number: int,
) -> tuple[list[Proposal], int]:
    """All proposals after a fit, and the last number used in an id.

    One that the user has ``decided`` on stays as it is, and what repeats a ``settled`` label is
    dropped. Of the others, one that is found again keeps its id and name.
    """
    earlier_open = [proposal for proposal in earlier if proposal not in decided]
    repeats = pairwise_f1(_members(found, teacher), _rows_of(settled, teacher)) >= _SAME
    taken = {fold(proposal.name) for proposal in decided}
    found = [
        proposal
        for proposal, repeated in zip(found, repeats, strict=True)
        if not repeated.any() and fold(proposal.name) not in taken
    ]
    ancestors = _match(found, earlier_open, teacher)

    def claim(rank: int) -> float:
        return rank / _TENURE if rank in ancestors and ancestors[rank].listed else rank

    numbers, listed = count(last_number + 1), []
    for rank in sorted(sorted(range(len(found)), key=claim)[:n_wanted]):
        if ancestor := ancestors.get(rank):
            listed.append(replace(found[rank], id=ancestor.id, name=ancestor.name))
        else:
            listed.append(replace(found[rank], id=f"new_{next(numbers)}"))
    ids = {proposal.id for proposal in listed}
    unlisted = [replace(each, listed=False) for each in earlier_open if each.id not in ids]
    standing = [*listed, *(each for each in earlier if each in decided)]
    standing.sort(key=lambda proposal: -proposal.confidence)
    return standing + unlisted[:_MAX_UNLISTED], next(numbers) - 1


def _match(
    found: Sequence[Proposal], earlier: Sequence[Proposal], teacher: Teacher
) -> dict[int, Proposal]:
    """For some of those found, by rank, the earlier proposal on the same subject."""
    likeness = pairwise_f1(_members(found, teacher), _members(earlier, teacher))
    for i, j in np.ndindex(likeness.shape):
        likeness[i, j] += fold(found[i].name) == fold(earlier[j].name)
    likeness[likeness < _SAME] = 0
    pairs = zip(*linear_sum_assignment(likeness, maximize=True), strict=True)
    return {int(i): earlier[j] for i, j in pairs if likeness[i, j]}


def _members(proposals: Sequence[Proposal], teacher: Teacher) -> Booleans:
    return _rows_of([proposal.scorer for proposal in proposals], teacher)


def _rows_of(scorers: Sequence[Scorer], teacher: Teacher) -> Booleans:
    sample = teacher.sample
    sample.prepare(scorers)
    columns = [sample.evidence(scorer, with_features=False).log_odds > 0 for scorer in scorers]
    return np.array(columns, bool).reshape(len(scorers), len(sample.rows)).T


def _vector_source(settings: Settings) -> tuple[object, object]:
    return settings.embedding_model, settings.options.get("vectors")


def _shared_rows(earlier: Project, rows: Rows) -> np.ndarray:
    """The places, before and now, of some rows that both files have."""
    pairs = [
        (row, found[0])
        for row in earlier.assignment.teacher.sampled.tolist()
        if (found := rows.find(Decision(decision="yes", label="-", **earlier.rows.reference(row))))
    ]
    return np.array(pairs, int).reshape(-1, 2).T
