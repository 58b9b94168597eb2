"""The tokens of many texts in one array, and a scope in which each text is split only once."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from itertools import chain, count, islice

import numpy as np

from labelfold.features.scanning import scan
from labelfold.features.words import cleaned, split_cleaned
from labelfold.numerics.compiled import kernel
from labelfold.typing import Integers

_END_OF_ROW = ""
# A store starts afresh once its texts take this many bytes. Their tokens take about as many.
_MAX_KEPT_BYTES = 64_000_000
_BYTES_PER_TEXT = 150


class Tokens:
    """The tokens of all rows, as indices into their distinct spellings. A 0 ends each row."""

    def __init__(self, ids: Integers, spellings: Sequence[str]) -> None:
        self.ids, self.spellings = ids, spellings
        self.bounds = np.concatenate([[0], np.flatnonzero(ids == 0) + 1])
        self.n_rows = len(self.bounds) - 1

    @cached_property
    def rows(self) -> Integers:
        """The row of each token."""
        return np.repeat(np.arange(self.n_rows, dtype=np.int32), np.diff(self.bounds))

    def take(self, rows: Integers) -> "Tokens":
        """These rows, in this order."""
        return _compact(_slices(self.ids, self.bounds[rows], self.bounds[rows + 1]), self.spellings)

    def joined(self, groups: Sequence[Sequence[int]]) -> "Tokens":
        """One row for each group, which holds the tokens of the group's rows."""
        rows = np.fromiter(chain.from_iterable(groups), np.int64)
        stops = self.bounds[rows + 1] - 1
        stops[np.cumsum(np.fromiter(map(len, groups), np.int64)) - 1] += 1
        return Tokens(_slices(self.ids, self.bounds[rows], stops), self.spellings)


def tokenize(texts: Sequence[str], as_release_2: bool = False) -> Tokens:
    """The tokens of these texts."""
    if (stores := _stores.get()) is not None:
        return stores[as_release_2].tokenize(texts)
    return _split(texts, as_release_2)


@contextmanager
def shared_tokens() -> Iterator[None]:
    """Within this block, or decorated function, all models share the tokens of a text."""
    outer = _stores.set(_stores.get() or (_Store(False), _Store(True)))
    try:
        yield
    finally:
        _stores.reset(outer)


def _split(texts: Sequence[str], as_release_2: bool) -> Tokens:
    ids, pieces = scan([cleaned(text, as_release_2) for text in texts])
    if all(map(str.isascii, pieces)):
        return Tokens(ids, pieces)
    index = _numbering()
    parts = [(piece,) if piece.isascii() else split_cleaned(piece) for piece in pieces]
    numbers = np.fromiter(map(index.__getitem__, chain.from_iterable(parts)), np.int32)
    bounds = np.cumsum([0, *map(len, parts)])
    return Tokens(_slices(numbers, bounds[ids], bounds[1:][ids]), list(index))


class _Store:
    """The tokens of the latest texts."""

    def __init__(self, as_release_2: bool) -> None:
        self._as_release_2 = as_release_2
        self._clear()

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        new = [text for text in dict.fromkeys(texts) if text not in self._rows]
        if new and self._n_bytes > _MAX_KEPT_BYTES:
            self._clear()
            return self.tokenize(texts)
        if new or not len(texts):
            self._add(new, tokens := _split(new, self._as_release_2))
            if len(new) == len(texts):
                return tokens
        rows = np.fromiter(map(self._rows.__getitem__, texts), np.int64, len(texts))
        ids, bounds = np.asarray(self._ids), np.asarray(self._bounds)
        return _compact(_slices(ids, bounds[rows], bounds[rows + 1]), self._spellings)

    def _clear(self) -> None:
        self._rows: dict[str, int] = {}
        self._index, self._spellings, self._n_bytes = _numbering(), [_END_OF_ROW], 0
        # Unlike NumPy's, these arrays grow without being copied each time.
        self._ids, self._bounds = array("i"), array("q", [0])

    def _add(self, texts: list[str], tokens: Tokens) -> None:
        numbers = np.fromiter(map(self._index.__getitem__, tokens.spellings), np.intc)
        n_new = len(self._index) - len(self._spellings)
        self._spellings += list(islice(reversed(self._index), n_new))[::-1]
        self._bounds.frombytes((tokens.bounds[1:] + len(self._ids)).astype(np.int64).tobytes())
        self._ids.frombytes(numbers[tokens.ids].tobytes())
        self._rows.update(zip(texts, count(len(self._rows))))
        self._n_bytes += sum(map(len, texts)) + _BYTES_PER_TEXT * len(texts)


_stores: ContextVar[tuple[_Store, _Store] | None] = ContextVar("stores", default=None)


def _numbering() -> dict[str, int]:
    return defaultdict(count(1).__next__, {_END_OF_ROW: 0})


def _slices(values: Integers, starts: Integers, stops: Integers) -> Integers:
    """Slices of an array, one after the other."""
    joined = np.empty((stops - starts).sum(), values.dtype)
    _copy_slices(values, starts, stops, joined)
    return joined


def _compact(ids: Integers, spellings: Sequence[str]) -> Tokens:
    """With only the spellings that occur, in the order in which they do. Overwrites ``ids``."""
    used = _renumber(ids, np.zeros(len(spellings), np.int32))
    return Tokens(ids, [spellings[index] for index in used.tolist()])


@kernel
def _copy_slices(values: Integers, starts: Integers, stops: Integers, joined: Integers) -> None:
    at = 0
    for part in range(len(starts)):
        for place in range(starts[part], stops[part]):
            joined[at] = values[place]
            at += 1


@kernel
def _renumber(ids: Integers, numbers: Integers) -> Integers:
    used, n_used = np.empty_like(numbers), 1
    used[0] = 0
    for at, old in enumerate(ids):
        if old and not numbers[old]:
            numbers[old], used[n_used] = n_used, old
            n_used += 1
        ids[at] = numbers[old]
    return used[:n_used]
