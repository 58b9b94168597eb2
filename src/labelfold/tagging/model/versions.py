"""Versions of the user's table: those that were fitted, and those that were exported.

Decisions are always replayed on a *base*: the file's tags as they were before any decision. A table
that comes back gets the base of the version that it stems from, and each difference from that
version is the user's edit. So a decision takes effect once, and can be undone after any fit.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from labelfold.data.tables.cells import spelling_key
from labelfold.tagging.model.assignments import Assignments
from labelfold.tagging.model.tags import checksum
from labelfold.typing import Integers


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
        Where the table was read or written, relative to the folder.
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
