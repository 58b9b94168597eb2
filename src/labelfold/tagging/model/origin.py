"""Which of a folder's versions a table stems from, told by its tags and its file's name."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from posixpath import basename, normpath, splitext
from typing import NamedTuple

import numpy as np

from labelfold.data.tables.cells import listed, spelling_key
from labelfold.errors import ConfigError, DataError
from labelfold.tagging.model.versions import Shown, Version
from labelfold.typing import Floats, Integers

# So many of an export's changes may all have been taken back by hand.
_FEW = 2
# More than so many have not been made by hand, one by one, in an older table.
_MANY = 25


class Origin(NamedTuple):
    """A version, and for each row of the table its place there, or -1.

    Attributes
    ----------
    n_different : ndarray
        How many tags of each row differ, or NaN if the row is not there.
    n_unknown : tuple
        How many of the table's rows, and how many of its names, the version lacks.
    """

    version: Version
    places: Integers
    n_different: Floats
    n_unknown: tuple[int, int]


def find_origin(
    shown: Shown, path: str, versions: Sequence[Version], based_on: str | None = None
) -> Origin:
    """``versions`` has the oldest first. ``DataError`` asks for ``based_on`` if it is in doubt."""
    # Of the versions that contain the same decisions, only the nearest is a candidate.
    nearest: dict[tuple[str, ...], Origin] = {}
    for version in versions:
        found, rival = _compare(shown, version), nearest.get(tuple(version.decisions))
        if rival is None or _is_as_near(found, rival):
            nearest[tuple(version.decisions)] = found
    named = _named(based_on or path, versions)
    at_path = None if named is None else nearest[tuple(named.decisions)]
    if based_on is not None:
        if at_path is None:
            names = listed(dict.fromkeys(map(file_name, versions)))
            raise ConfigError(f"--based-on must name a table that this folder knows: {names}.")
        return at_path

    best, *later = sorted(nearest.values(), key=lambda each: bool(each.version.decisions))
    doubt = None
    for newer in later:
        if (is_newer := _is_newer(best, newer, at_path)) is not False:
            best, doubt = newer, None if is_newer else best
    if doubt:
        export, other = file_name(best.version), file_name(doubt.version)
        raise DataError(
            f"{basename(path)} lacks some of the changes that were exported to {export}. "
            f"If you took them back in a copy of that file, run 'labelfold discover' with "
            f"--based-on {export}. If they still hold, and it stems from {other}, name that."
        )
    return best


def file_name(version: Version) -> str:
    return basename(version.path)


def _named(path: str, versions: Sequence[Version]) -> Version | None:
    """The last version at this path or, since files are moved and converted, with this name."""
    for part in (normpath, basename, lambda each: splitext(basename(each))[0]):
        for version in reversed(versions):
            if part(version.path) == part(path):
                return version
    return None


def _is_newer(older: Origin, newer: Origin, at_path: Origin | None) -> bool | None:
    """Whether the table stems from the newer of two versions, or None if that is in doubt."""
    lead = older.n_different - newer.n_different
    n_has, n_lacks = lead[lead > 0].sum(), -lead[lead < 0].sum()
    if not n_lacks:
        return bool(n_has) or _is_as_near(newer, older)
    if not n_has:
        if n_lacks > _FEW or at_path is older:
            return False
        return True if at_path is newer else None
    if at_path is older and n_has <= _MANY:
        return False if n_has <= n_lacks else None
    return bool(n_has >= n_lacks or (n_lacks <= _MANY and at_path is not older))


def _is_as_near(one: Origin, other: Origin) -> bool:
    """They are compared on the rows that both have."""
    excess = np.nansum(one.n_different - other.n_different)
    return bool((excess, *one.n_unknown) <= (0, *other.n_unknown))


def _compare(shown: Shown, version: Version) -> Origin:
    places = _pair(shown, version.shown)
    n_different = np.where(places < 0, np.nan, _n_differences(shown, version.shown, places))
    unknown = set(map(spelling_key, shown.names)) - set(map(spelling_key, version.meanings))
    return Origin(version, places, n_different, (int((places < 0).sum()), len(unknown)))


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
