"""Tags on rows, each with its source."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from scipy import sparse

from labelfold.typing import Integers

NO_ROWS = np.empty(0, int)
# Rows, their columns, and the values there.
Entries: TypeAlias = tuple[Integers, Integers | int, Integers | int]


class Source(IntEnum):
    """Who put a tag on a row. Where several did, the highest counts."""

    DENIED = -1
    MODEL = 1
    FILE = 2
    PERSON = 3


class Statement(NamedTuple):
    """Some rows have a tag, or are denied it, whatever a model scores."""

    tag_id: str
    rows: Integers
    source: Source


@dataclass(frozen=True, eq=False)
class Assignments:
    """A matrix of rows by tag ids that holds a ``Source``, or 0 where nothing is said."""

    ids: list[str]
    sources: sparse.csc_array

    @classmethod
    def of(cls, statements: Iterable[Statement], n_rows: int) -> Self:
        """A later statement overrules an earlier one."""
        statements = [each for each in statements if len(each.rows)]
        place = {tag_id: j for j, tag_id in enumerate({s.tag_id: None for s in statements})}
        entries = ((s.rows, place[s.tag_id], s.source) for s in statements)
        return cls(list(place), last_entries(entries, (n_rows, len(place))).tocsc())

    @cached_property
    def statements(self) -> list[Statement]:
        rows, sources, found = self.sources.indices, self.sources.data, []
        for tag_id, (start, end) in zip(self.ids, pairwise(self.sources.indptr), strict=True):
            for source in np.unique(sources[start:end]).tolist():
                chosen = rows[start:end][sources[start:end] == source]
                found.append(Statement(tag_id, chosen, Source(source)))
        return found

    def rows_of(self, tag_id: str, source: Source) -> Integers:
        return self._index.get((tag_id, source), NO_ROWS)

    def members(self, tag_id: str) -> Integers:
        """The rows that have a tag from any source."""
        return np.concatenate([self.rows_of(tag_id, each) for each in Source if each > 0])

    @cached_property
    def _index(self) -> dict[tuple[str, Source], Integers]:
        return {(each.tag_id, each.source): each.rows for each in self.statements}


def last_entries(entries: Iterable[Entries], shape: tuple[int, int]) -> sparse.coo_array:
    """A matrix from rows, columns and values, in which the last value for a cell holds."""
    parts = [np.broadcast_arrays(*entry) for entry in [(NO_ROWS, 0, 0), *entries]]
    rows, columns, values = (np.concatenate(each)[::-1] for each in zip(*parts, strict=True))
    last = np.unique(rows.astype(np.int64) * shape[1] + columns, return_index=True)[1]
    return sparse.coo_array((values[last].astype(np.int8), (rows[last], columns[last])), shape)


def names_by_row(matrix: sparse.csr_array, names: Sequence[str]) -> list[list[str]]:
    """For each row, the names of the columns that it has."""
    flat, ends = [names[column] for column in matrix.indices.tolist()], matrix.indptr.tolist()
    return [flat[start:end] for start, end in pairwise(ends)]
