"""The tokens of many texts in one array, and a scope in which each text is split only once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from itertools import chain, count
from typing import Self

import numpy as np
import pandas as pd

from labelfold.features.words import split_tokens, split_tokens_of_release_2
from labelfold.typing import Integers

_END_OF_ROW = ""
# A store takes no further texts once it has this many tokens, which with their texts is 150 MB.
_MAX_KEPT_TOKENS = 12_000_000
_FEW = 100


class Tokens:
    """The tokens of all rows, as indices into their distinct spellings. A 0 ends each row."""

    def __init__(self, ids: Integers, spellings: Sequence[str]) -> None:
        self.ids, self.spellings = ids, spellings
        self.bounds = np.concatenate([[0], np.flatnonzero(ids == 0) + 1])
        self.n_rows = len(self.bounds) - 1

    @classmethod
    def of(cls, rows: Iterable[Sequence[str]]) -> Self:
        """From each row's tokens."""
        index = _numbering()
        return cls(_numbered(rows, index), list(index))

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
    return Tokens.of(map(split_tokens_of_release_2 if as_release_2 else split_tokens, texts))


@contextmanager
def shared_tokens() -> Iterator[None]:
    """Within this block, or decorated function, all models share the tokens of a text."""
    outer = _stores.set(_stores.get() or (_Store(False), _Store(True)))
    try:
        yield
    finally:
        _stores.reset(outer)


class _Store:
    """The tokens of the texts so far."""

    def __init__(self, as_release_2: bool) -> None:
        self._split = split_tokens_of_release_2 if as_release_2 else split_tokens
        self._index = _numbering()
        self._ids = np.empty(0, np.int32)
        self._rows: dict[str, int] = {}

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        new = [text for text in dict.fromkeys(texts) if text not in self._rows]
        # A few names are split sooner than a large store is extended.
        if new and (len(self._ids) > _MAX_KEPT_TOKENS or _FEW * len(texts) < len(self._rows)):
            return Tokens.of(map(self._split, texts))
        if new or not self._rows:
            added = _numbered(map(self._split, new), self._index)
            self._ids = np.concatenate([self._ids, added])
            self._rows.update(zip(new, count(len(self._rows))))
            self._all = Tokens(self._ids, list(self._index))
        rows = np.fromiter(map(self._rows.__getitem__, texts), np.int64, len(texts))
        is_all = len(rows) == self._all.n_rows and (rows == np.arange(len(rows))).all()
        return self._all if is_all else self._all.take(rows)


_stores: ContextVar[tuple[_Store, _Store] | None] = ContextVar("stores", default=None)


def _numbering() -> dict[str, int]:
    return defaultdict(count(1).__next__, {_END_OF_ROW: 0})


def _numbered(rows: Iterable[Sequence[str]], index: dict[str, int]) -> Integers:
    tokens = chain.from_iterable((*row, _END_OF_ROW) for row in rows)
    return np.fromiter(map(index.__getitem__, tokens), np.int32)


def _slices(values: Integers, starts: Integers, stops: Integers) -> Integers:
    """Slices of an array, one after the other."""
    lengths = stops - starts
    shifts = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return values[shifts + np.arange(len(shifts))]


def _compact(ids: Integers, spellings: Sequence[str]) -> Tokens:
    """With only the spellings that occur, in the order in which they do."""
    codes, used = pd.factorize(np.concatenate([np.zeros(1, ids.dtype), ids]))
    return Tokens(codes[1:].astype(np.int32), [spellings[index] for index in used.tolist()])
