"""Recognise rows in another version of a table. A row that is in doubt counts as a new one."""

import hashlib
from collections.abc import Callable, Hashable

import numpy as np

from labelfold.tagging.model.rows import Rows, index_of
from labelfold.typing import Integers

_MIN_SHARED_WORDS = 0.6


def identify(rows: Rows, earlier: Rows | None = None) -> tuple[Rows, Integers]:
    """The rows with their keys, and for each its place among the ``earlier`` rows, or -1.

    A key is made of the row's content and id when it is first seen, and then stays with it.
    """
    places = np.full(len(rows), -1) if earlier is None else _places(rows, earlier)
    old_keys = earlier.keys if earlier else ()
    taken, keys = set(old_keys), []
    for row, place in enumerate(places.tolist()):
        key = rows.fingerprints[row]
        if place >= 0 and (rows.ids is None or (earlier and earlier.ids)):
            key = old_keys[place]
        elif rows.ids is not None:
            key = _with_suffix(key, rows.ids[row])
            while key in taken:
                key = _with_suffix(rows.fingerprints[row], key)
        keys.append(key)
    if earlier and earlier.ids is None and rows.ids:
        # The table has gained ids. A row that was told by its content alone keeps its key.
        for row in np.flatnonzero(places >= 0).tolist():
            if len(rows.by_fingerprint[rows.fingerprints[row]]) == 1:
                keys[row] = old_keys[places[row]]
    return rows.with_keys(keys), places


def _with_suffix(fingerprint: str, text: str) -> str:
    suffix = hashlib.blake2b(text.encode(errors="replace"), digest_size=4).hexdigest()
    return f"{fingerprint}-{suffix}"


def _places(rows: Rows, earlier: Rows) -> Integers:
    places, is_free = np.full(len(rows), -1), np.ones(len(earlier), bool)

    def pair(describe: Callable[[Rows, int], Hashable], only_unique: bool = True) -> list[int]:
        """Pair the rows that are left and have the same description, in their order."""
        now, then = np.flatnonzero(places < 0).tolist(), np.flatnonzero(is_free).tolist()
        if not now or not then:
            return []
        partners, paired = index_of(describe(earlier, row) for row in then), []
        for description, alike in index_of(describe(rows, row) for row in now).items():
            others = partners.get(description, [])
            if others and not (only_unique and len(alike) + len(others) > 2):
                for number, each in enumerate(alike):
                    places[now[each]] = then[others[min(number, len(others) - 1)]]
                    paired.append(now[each])
        is_free[places[paired]] = False
        return paired

    def content(table: Rows, row: int) -> str:
        return table.fingerprints[row]

    same_columns = earlier.whole and earlier.raw_names == rows.raw_names
    if rows.ids is None or earlier.ids is None:
        pair(content, only_unique=earlier.ids is not None)
        if not same_columns and rows.text_names:
            pair(Rows.content)
        elif not (earlier.whole or earlier.text_names) and len(rows) == len(earlier):
            pair(lambda table, row: row)
        return places

    is_renumbered, are_counters = _is_renumbered(rows, earlier), _count_rows(rows.ids)
    if is_renumbered:
        # An id now proves nothing, unless all the rows with one content have kept theirs.
        pair(content)
        pair(lambda table, row: (table.handle(row), _ids_of_copies(table, row)))
    else:
        for row in pair(lambda table, row: (table.handle(row), content(table, row))):
            copies = (len(each.by_fingerprint[content(rows, row)]) for each in (rows, earlier))
            # One of several equal rows is gone, and the others may have moved up.
            if are_counters and next(copies) < next(copies):
                places[row] = -1
    n_unchanged, edited = int((places >= 0).sum()), pair(Rows.handle)
    unlike = [r for r in edited if not is_alike(rows.content(r), earlier.content(places[r]))]
    # If most ids have another content now, this is another table.
    is_other = same_columns and 2 * len(unlike) > n_unchanged + len(edited)
    if is_other or ((is_renumbered or are_counters) and earlier.text_names):
        places[unlike] = -1
    if is_renumbered:
        places[[row for row in edited if content(rows, row) in earlier.by_fingerprint]] = -1
    return places


def _is_renumbered(rows: Rows, earlier: Rows) -> bool:
    """Whether a row now has another's id, or most rows have new ids."""
    ids = [
        (rows.handle(now[0]), earlier.handle(then[0]))
        for fingerprint, now in rows.by_fingerprint.items()
        if len(now) == 1 and len(then := earlier.by_fingerprint.get(fingerprint, [])) == 1
    ]
    moved = [now for now, then in ids if now != then]
    return 2 * len(moved) > len(ids) or any(each in earlier.by_id for each in moved)


def _ids_of_copies(table: Rows, row: int) -> Hashable:
    copies = table.by_fingerprint[table.fingerprints[row]]
    return table.fingerprints[row], len(copies), table.handle(copies[0]), table.handle(copies[-1])


def _count_rows(ids: list[str]) -> bool:
    return all(each.isdecimal() and len(each) < 10 and int(each) <= len(ids) for each in ids)


def is_alike(text: str, other: str) -> bool:
    """Whether one text may be an edit of the other."""
    now, then = set(text.casefold().split()), set(other.casefold().split())
    return len(then & now) >= _MIN_SHARED_WORDS * max(min(len(then), len(now)), 1)
