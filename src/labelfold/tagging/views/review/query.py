"""What an address asks a page for."""

from typing import Any, NamedTuple

from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import NotFound

from labelfold.tagging.model.tags import Tag
from labelfold.tagging.views.findings import Findings
from labelfold.typing import Integers

Query = MultiDict[str, str]
Context = dict[str, Any]

ROWS_PER_PAGE = 25


class Paged(NamedTuple):
    """Some of ``total`` rows, from ``start`` on."""

    rows: Integers
    start: int
    total: int

    @classmethod
    def of(cls, rows: Integers, query: Query, size: int = ROWS_PER_PAGE) -> "Paged":
        start = min(max(query.get("start", 0, type=int), 0), max(len(rows) - 1, 0))
        return cls(rows[start : start + size], start, len(rows))


def tag_of(findings: Findings, query: Query) -> Tag:
    """The tag whose id is ``label``, or the one that it is merged into."""
    if (tag := findings.project.tagset.find(query.get("label", ""))) is None:
        raise NotFound("There is no such tag or proposal now. Perhaps it was undone.")
    return tag.root
