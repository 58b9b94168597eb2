"""The base of a table: that of its origin, with each difference as the user's edit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from labelfold.data.tables.cells import spelling_key
from labelfold.tagging.model.assignments import NO_ROWS, Assignments, Source, Statement
from labelfold.tagging.model.decisions import Decision
from labelfold.tagging.model.origin import Origin
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.tags import Tag, first_name, free_id
from labelfold.tagging.model.tagset import TagSet
from labelfold.tagging.model.versions import Shown, Version


class Traced(NamedTuple):
    """A table as a version, its edited rows, and those on which an edit contradicts an answer."""

    version: Version
    edited: set[int]
    contradicted: set[int]


def trace(
    shown: Shown, rows: Rows, origin: Origin, tagset: TagSet, decisions: Sequence[Decision]
) -> Traced:
    """``shown`` holds the ``Source`` that the table gives for each of its tags."""
    earlier, places = origin.version, origin.places
    (known,) = np.nonzero(places >= 0)
    shape = len(rows), len(earlier.shown.keys)
    moving = sparse.csr_array((np.ones(len(known), np.int8), (known, places[known])), shape)
    inherited = Assignments(earlier.base.ids, (moving @ earlier.base.sources).tocsc())
    then = _by_id(earlier.shown.names, moving @ earlier.shown.tags, earlier.meanings)
    meanings = _meanings(shown, then, earlier, tagset)
    changes = list(_differences(_by_id(shown.names, shown.tags, meanings), then, earlier, tagset))
    changes += _left_standing(changes, then, tagset)
    edits: dict[str, dict[int, bool]] = {}
    for tag_id, changed, source in changes:
        edited = dict.fromkeys(changed[places[changed] >= 0].tolist(), source != Source.DENIED)
        edits.setdefault(tag_id, {}).update(edited)

    now_at = dict(zip(places[known].tolist(), known.tolist(), strict=True))
    overruled = {(now_at[row], i, token) for row, i, token in earlier.overruled if row in now_at}
    contradicted = set()
    for decision in decisions:
        for row in (row for key in decision.rows.values() for row in rows.with_key(key)):
            for tag_id in decision.tags[decision.label]:
                if edits.get(tag_id, {}).get(row) == (decision.decision == "no"):
                    overruled.add((row, tag_id, decision.token))
                    contradicted.add(row)
    base = Assignments.of([*inherited.statements, *changes], len(rows))
    fields = {"shown": shown, "meanings": meanings, "base": base, "overruled": sorted(overruled)}
    return Traced(replace(earlier, **fields), set().union(*edits.values()), contradicted)  # type: ignore[arg-type]


def _meanings(
    shown: Shown, then: Assignments, origin: Version, tagset: TagSet
) -> dict[str, list[str]]:
    """A name means what it did in the origin, or else the tag that has it now, or a new tag.

    If it has passed from one tag to another, its rows tell which is meant.
    """
    by_name, retired = Assignments(shown.names, shown.tags.tocsc()), set(origin.retired)
    names = set(map(spelling_key, shown.names))
    # Where no fit is left, decisions alone tell that a table has a tag under a later name.
    renamed = {
        spelling_key(name): tag
        for tag_id, name in tagset.wanted_names.items()
        if (tag := tagset.by_id[tag_id]).state == "active"
        and spelling_key(first_name(tag_id)) not in names
    }
    present = renamed | {spelling_key(tag.name): tag for tag in tagset.with_state("active")}
    earlier = {spelling_key(name): ids for name, ids in origin.meanings.items()}
    in_table = {ids[0] for name, ids in earlier.items() if name in names}

    def agreement(name: str, ids: list[str]) -> int:
        return np.isin(by_name.members(name), np.concatenate(list(map(then.members, ids)))).sum()

    meanings = dict(origin.meanings)
    for name in shown.names:
        old, bearer = earlier.get(spelling_key(name), []), present.get(spelling_key(name))
        new = [each.id for each in bearer.group] if bearer else []
        if old and new and old[0] not in new and agreement(name, new) > agreement(name, old):
            old = []
        elif old[:1] == new[:1]:
            # A tag whose name has left the table may have been merged there too.
            old = old + [i for i in new if i not in {*old, *in_table} and len(then.members(i))]
        meanings[name] = old or new or [free_id("file", name, retired)]
    return meanings


def _by_id(names: list[str], tags: sparse.csr_array, meanings: dict[str, list[str]]) -> Assignments:
    found = Assignments(names, tags.tocsc()).statements
    return Assignments.of((s._replace(tag_id=meanings[s.tag_id][0]) for s in found), tags.shape[0])


def _differences(
    now: Assignments, then: Assignments, origin: Version, tagset: TagSet
) -> Iterator[Statement]:
    """What a table says that its origin did not. To carry out a merge or a removal is no edit."""
    merged = {tag_id: then.members(tag_id) for tag_id in now.ids}
    for ids in (origin.meanings[name] for name in origin.shown.names):
        lost = np.setdiff1d(then.members(ids[0]), now.members(ids[0]))
        if ids[0] not in now.ids and (tag := tagset.by_id.get(ids[0])):
            moved = np.intersect1d(lost, now.members(tag.root.id))
            merged[tag.root.id] = np.union1d(merged.get(tag.root.id, NO_ROWS), moved)
            lost = NO_ROWS if tag.root.state == "rejected" else np.setdiff1d(lost, moved)
        yield from (Statement(tag_id, lost, Source.DENIED) for tag_id in ids)
    for tag_id, rows, source in now.statements:
        yield Statement(tag_id, np.setdiff1d(rows, merged[tag_id]), source)


def _left_standing(changes: list[Statement], then: Assignments, tagset: TagSet) -> list[Statement]:
    """A model's tag comes and goes with its parent or child. It stays if a person left it."""
    denied = {s.tag_id: s.rows for s in changes if s.source == Source.DENIED}

    def left(tag: Tag, deleted: Tag) -> Statement:
        rows = np.intersect1d(then.rows_of(tag.id, Source.MODEL), denied.get(deleted.id, NO_ROWS))
        return Statement(tag.id, np.setdiff1d(rows, denied.get(tag.id, NO_ROWS)), Source.FILE)

    pairs = [(tag, above) for tag in tagset.with_state("active") for above in tag.ancestors]
    return [left(*each) for pair in pairs for each in (pair, pair[::-1])]
