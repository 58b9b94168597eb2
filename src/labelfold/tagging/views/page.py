"""The page that presents proposed labels and missing tags."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from labelfold.report.html import render


class Example(NamedTuple):
    """A row: its id or number, the start of its content, and its known tags."""

    key: str
    content: str
    tags: list[str]


class RelatedTag(NamedTuple):
    """A known tag, with its share of a proposed label's rows and of all rows."""

    name: str
    share: float
    overall_share: float


@dataclass(frozen=True)
class ProposedLabel:
    """A discovered label, described so that a person can judge and name it."""

    name: str
    top_features: list[str]
    size: int
    n_untagged: int
    confidence: float
    related: list[RelatedTag]
    examples: list[Example]

    @property
    def title(self) -> str:
        return ", ".join(self.top_features[:3])


class MissingTag(NamedTuple):
    """A known tag that a row probably lacks."""

    row: Example
    tag: str
    score: float


@dataclass(frozen=True)
class TaggingReport:
    """Everything on the page.

    Attributes
    ----------
    key_name : str
        What ``Example.key`` is: "row", or "id".
    missing : sequence of MissingTag
        The first few of ``n_missing``.
    advice : sequence of str
        What went less well than it could, and what to try.
    files : dict
        What each file beside the page holds.
    """

    source: str
    n_rows: int
    n_tags: int
    key_name: str
    method: str
    confidence_meaning: str
    proposed: Sequence[ProposedLabel]
    missing: Sequence[MissingTag]
    n_missing: int
    notes: Sequence[str]
    advice: Sequence[str]
    files: dict[str, str]


def render_tagging(report: TaggingReport) -> str:
    """One HTML page that needs no other file."""
    return render("tagging.html", report=report)
