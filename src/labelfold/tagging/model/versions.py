"""Versions of the user's table: those that were fitted, and those that were exported.

Decisions are always replayed on a *base*: the file's tags as they were before any decision. A table
that comes back gets the base of the version that it stems from, and each difference from that
version is the user's edit. So a decision takes effect once, and can be undone after any fit.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from labelfold.data.tables.cells import spelling_key
from labelfold.tagging.model.assignments import Assignments, Source, Statement
from labelfold.tagging.model.decisions import Decision
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.tags import checksum, free_id
from labelfold.tagging.model.tagset import TagSet
from labelfold.typing import Integers

# A file at the place of an export is that export, unless another version fits this many cells more.
# Without it, a correction that takes back the only answer would look like the first file.
_CELLS_FOR_PATH = 25


class Shown(NamedTuple):
    """The tags that a table shows: its rows' keys, and a matrix of its rows by the ``names``."""

    keys: Sequence[str]
    names: list[str]
    tags: sparse.csr_array

    def hashes(self) -> Integers:
        """A number for each row, which is the same for the same set of names."""
        weights = [int(checksum(spelling_key(name)), 16) >> 16 for name in self.names]
        return (self.tags > 0).astype(np.int64) @ np.array(weights, np.int64)


@dataclass(frozen=True, eq=False)
class Version:
    """A table, and what its tags meant.

    Attributes
    ----------
    meanings : dict
        For each name, the ids that it stood for: a tag's, then those merged into it.
    overruled : list
        A row, a tag id and the token of an answer that an edit in the file overrules there.
    retired : list of str
        The ids that there were at the export. A name that has no meaning is none of these.
    decisions : list of str
        The tokens of the decisions that the table already contains.
    path : str
        Where the export was written, relative to the folder, while the table stays there.
    reading : dict
        For an export whose tags are in other columns than its source's, how to read it.
    """

    shown: Shown
    meanings: dict[str, list[str]]
    base: Assignments
    overruled: list[tuple[int, str, str]] = field(default_factory=list)
    retired: list[str] = field(default_factory=list)
    decisions: list[str] = field(default_factory=list)
    path: str = ""
    reading: dict[str, Any] = field(default_factory=dict)


class Traced(NamedTuple):
    """A table as a version, the version that it stems from, and how many rows were edited."""

    version: Version
    origin: Version
    n_edited: int


def trace(
    shown: Shown,
    path: str,
    rows: Rows,
    versions: Sequence[Version],
    tagset: TagSet,
    decisions: Sequence[Decision],
) -> Traced:
    """Find the base of a table whose matrix holds a ``Source``. The oldest version is first."""
    empty = Shown([], [], sparse.csr_array((0, 0), dtype=np.int8))
    origin, places = _origin(shown, path, versions or [Version(empty, {}, Assignments.of([], 0))])
    (known,) = np.nonzero(places >= 0)
    moving = sparse.csr_array(
        (np.ones(len(known), np.int8), (known, places[known])), (len(rows), len(origin.shown.keys))
    )
    inherited = Assignments(origin.base.ids, (moving @ origin.base.sources).tocsc())
    then = _by_id(origin.shown.names, moving @ origin.shown.tags, origin.meanings)
    meanings = _meanings(shown, then, origin, tagset)
    changes = list(_differences(_by_id(shown.names, shown.tags, meanings), then, origin))
    edits: dict[str, set[int]] = {}
    for tag_id, changed, _ in changes:
        edits.setdefault(tag_id, set()).update(changed[places[changed] >= 0].tolist())

    now_at = dict(zip(places[known].tolist(), known.tolist(), strict=True))
    overruled = {(now_at[row], i, token) for row, i, token in origin.overruled if row in now_at}
    for decision in decisions:
        for row in (row for key in decision.rows.values() for row in rows.with_key(key)):
            ids = decision.tags[decision.label]
            overruled |= {(row, i, decision.token) for i in ids if row in edits.get(i, ())}
    base = Assignments.of([*inherited.statements, *changes], len(rows))
    version = replace(
        origin, shown=shown, meanings=meanings, base=base, overruled=sorted(overruled)
    )
    if path != origin.path:
        version = replace(version, path="", reading={})
    return Traced(version, origin, len(set().union(*edits.values())))


def _origin(shown: Shown, path: str, versions: Sequence[Version]) -> tuple[Version, Integers]:
    """The version that is most like a table, and the place in it of each row, or -1.

    Two versions are compared on the rows that both have. The newer one wins a tie.
    """
    names, best = set(map(spelling_key, shown.names)), None
    at_path = next((each for each in reversed(versions) if each.path == path), None)
    for version in reversed(versions):
        places = _pair(shown, version.shown)
        cells = np.where(places < 0, np.nan, _n_differences(shown, version.shown, places))
        rest = (places < 0).sum(), len(names - set(map(spelling_key, version.meanings)))
        lead = _CELLS_FOR_PATH * ((version is at_path) - (best is not None and best[0] is at_path))
        if best is None or (np.nansum(cells - best[2]), *rest) < (lead, *best[3]):
            best = version, places, cells, rest
    assert best is not None
    return best[:2]


def _pair(shown: Shown, earlier: Shown) -> Integers:
    """Rows with one key are paired by their tags, and then in their order."""
    places, is_free = np.full(len(shown.keys), -1), np.ones(len(earlier.keys), bool)
    with_tags = [list(zip(s.keys, s.hashes().tolist(), strict=True)) for s in (shown, earlier)]
    now: Sequence[Hashable]
    then: Sequence[Hashable]
    for now, then in (with_tags, (shown.keys, earlier.keys)):
        waiting = defaultdict(list)
        for place in np.flatnonzero(is_free)[::-1].tolist():
            waiting[then[place]].append(place)
        for row in np.flatnonzero(places < 0).tolist():
            if partners := waiting.get(now[row]):
                places[row] = partners.pop()
        is_free[places[places >= 0]] = False
    return places


def _n_differences(shown: Shown, earlier: Shown, places: Integers) -> Integers:
    if not len(earlier.keys):
        return np.zeros(len(places), int)
    column = {spelling_key(name): j for j, name in enumerate(earlier.names)}
    pairs = [(i, column[k]) for i, k in enumerate(map(spelling_key, shown.names)) if k in column]
    own, others = np.array(pairs, int).reshape(-1, 2).T
    now, then = shown.tags > 0, earlier.tags[places] > 0
    both = now[:, own].multiply(then[:, others]).sum(axis=1)
    return now.sum(axis=1) + then.sum(axis=1) - 2 * both


def _meanings(
    shown: Shown, then: Assignments, origin: Version, tagset: TagSet
) -> dict[str, list[str]]:
    """A name means what it did in the origin, or else the tag that has it now, or a new tag.

    If it has passed from one tag to another, its rows tell which is meant.
    """
    active = tagset.with_state("active")
    present = {spelling_key(tag.name): [each.id for each in tag.group] for tag in active}
    earlier = {spelling_key(name): ids for name, ids in origin.meanings.items()}
    by_name, retired = Assignments(shown.names, shown.tags.tocsc()), set(origin.retired)

    def agreement(name: str, ids: list[str]) -> int:
        return np.isin(by_name.members(name), np.concatenate(list(map(then.members, ids)))).sum()

    meanings = dict(origin.meanings)
    for name in shown.names:
        old, new = earlier.get(spelling_key(name)), present.get(spelling_key(name))
        if old and new and old[0] not in new and agreement(name, new) > agreement(name, old):
            old = None
        meanings[name] = old or new or [free_id("file", name, retired)]
    return meanings


def _by_id(names: list[str], tags: sparse.csr_array, meanings: dict[str, list[str]]) -> Assignments:
    found = Assignments(names, tags.tocsc()).statements
    return Assignments.of((s._replace(tag_id=meanings[s.tag_id][0]) for s in found), tags.shape[0])


def _differences(now: Assignments, then: Assignments, origin: Version) -> Iterator[Statement]:
    """What a table says that its origin did not."""
    for ids in (origin.meanings[name] for name in origin.shown.names):
        lost = np.setdiff1d(then.members(ids[0]), now.members(ids[0]))
        yield from (Statement(tag_id, lost, Source.DENIED) for tag_id in ids)
    for tag_id, rows, source in now.statements:
        yield Statement(tag_id, np.setdiff1d(rows, then.members(tag_id)), source)
