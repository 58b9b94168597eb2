"""What each page shows. A page is a function from the findings and the query to its context."""

from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import NotFound

from labelfold.tagging.audit.quality import VERDICTS
from labelfold.tagging.fitting.discoverers import confidence_meaning
from labelfold.tagging.tagset import Tag
from labelfold.tagging.views.findings import Findings
from labelfold.tagging.views.review.passages import LONG, SHORT, Marker
from labelfold.typing import Integers

Query = MultiDict[str, str]
Context = dict[str, Any]

ROWS_PER_PAGE = 25
_AT_BOUNDARY = 4
_NEXT_IN_QUEUE = 8
_EXAMPLE_LENGTH = 150


class Paged(NamedTuple):
    """Some of ``total`` rows, from ``start`` on."""

    rows: Integers
    start: int
    total: int

    @classmethod
    def of(cls, rows: Integers, query: Query) -> "Paged":
        start = min(max(query.get("start", 0, type=int), 0), max(len(rows) - 1, 0))
        return cls(rows[start : start + ROWS_PER_PAGE], start, len(rows))


def proposals(findings: Findings, query: Query) -> Context:
    cards = []
    for tag in findings.proposals:
        marker, ranked = Marker(findings, tag), findings.ranked_members(tag)
        # A strong member and a middling one.
        shown = dict.fromkeys(ranked[[len(ranked) // 10, len(ranked) // 2]] if len(ranked) else ())
        cards.append((findings.describe(tag), [marker.passage(r, _EXAMPLE_LENGTH) for r in shown]))
    return {
        "cards": cards,
        "accepted": [tag for tag in findings.tags if tag.parts],
        "rejected": findings.tagset.with_status("rejected"),
        "meaning": confidence_meaning(findings.project.settings.method),
    }


def label(findings: Findings, query: Query) -> Context:
    tag, words = _tag(findings, query), query.get("q", "").strip()
    members, marker = findings.assignment.members(tag), Marker(findings, tag, words)
    rows = marker.search() if words else members
    chances = findings.assignment.probabilities(tag) if tag.parts else None
    if chances is not None:
        rows = rows[np.argsort(-chances[rows], kind="stable")]
    return {
        "tag": tag,
        "facts": findings.describe(tag),
        "others": [other for other in findings.tags + findings.proposals if other is not tag],
        "marker": marker,
        "paged": Paged.of(rows, query),
        "members": set(members.tolist()),
        "answered": tag.answered,
        "chances": chances,
        **(_boundary(findings, tag, query) if tag.parts else {}),
    }


def _boundary(findings: Findings, tag: Tag, query: Query) -> Context:
    """The rows on either side of the threshold, or of one that the user is trying."""
    saved = findings.assignment.teacher.model(tag.parts[0]).threshold
    tried = query.get("threshold", type=float)
    threshold = tried if tried is not None and 0 <= tried <= 1 else saved
    if threshold != saved:
        tag = replace(tag, parts=[replace(part, threshold=threshold) for part in tag.parts])
    chances = findings.assignment.probabilities(tag)
    rows = np.setdiff1d(findings.rows.originals, list(tag.answered))
    rows = rows[np.argsort(-chances[rows], kind="stable")]
    n_above = int((chances[rows] > threshold).sum())
    return {
        "threshold": threshold,
        "saved_threshold": saved,
        "size_at_threshold": len(findings.assignment.members(tag)),
        "above": rows[:n_above][-_AT_BOUNDARY:],
        "below": rows[n_above:][:_AT_BOUNDARY],
    }


def teach(findings: Findings, query: Query) -> Context:
    tag = _tag(findings, query)
    skipped = [row for row in query.getlist("skip", type=int) if 0 <= row < len(findings.rows)]
    answers = {row: answer for source in tag.sources for row, answer in source.items()}
    distinct = {findings.rows.originals[row]: answer for row, answer in answers.items()}
    row = None
    if tag.parts:
        # The parts of a merged tag take turns.
        part = tag.parts[len(distinct) % len(tag.parts)]
        row = findings.assignment.teacher.question(part, [*skipped, *answers])
    marker = Marker(findings, tag)
    return {
        "tag": tag,
        "size": len(findings.assignment.members(tag)),
        "passage": None if row is None else marker.passage(row, LONG),
        "skipped": skipped,
        "n_yes": sum(distinct.values()),
        "n_no": len(distinct) - sum(distinct.values()),
        "recent": [(marker.passage(row), answers[row]) for row in islice(reversed(answers), 4)],
    }


def tags(findings: Findings, query: Query) -> Context:
    return {"verdicts": VERDICTS}


def missing(findings: Findings, query: Query) -> Context:
    return _queue(findings, query, "missing")


def wrong(findings: Findings, query: Query) -> Context:
    return _queue(findings, query, "wrong")


def _queue(findings: Findings, query: Query, kind: str) -> Context:
    suspects = findings.suspects[kind]
    tags = sorted({suspect.tag for suspect in suspects}, key=lambda tag: tag.name.casefold())
    if only := findings.tagset.find(query.get("label", "")):
        suspects = [suspect for suspect in suspects if suspect.tag is only]
    skipped = max(query.get("skip", 0, type=int), 0)
    shown = suspects[skipped : skipped + 1 + _NEXT_IN_QUEUE]
    items = [
        (suspect, Marker(findings, suspect.tag).passage(suspect.row, SHORT if place else LONG))
        for place, suspect in enumerate(shown)
    ]
    return {
        "kind": kind,
        "items": items,
        "total": len(suspects),
        "skipped": skipped,
        "choices": tags,
        "only": only,
    }


def add(findings: Findings, query: Query) -> Context:
    marker = Marker(findings, query=(words := query.get("q", "").strip()))
    return {"marker": marker, "paged": Paged.of(marker.search(), query) if words else None}


def history(findings: Findings, query: Query) -> Context:
    return {"start": max(query.get("start", 0, type=int), 0)}


def _tag(findings: Findings, query: Query) -> Tag:
    if (tag := findings.tagset.find(query.get("label", ""))) is None:
        raise NotFound("There is no such tag or proposal now. Perhaps it was undone.")
    return tag


# By address, with the template of each.
PAGES = {
    "/": (proposals, "proposals"),
    "/label": (label, "label"),
    "/teach": (teach, "teach"),
    "/tags": (tags, "tags"),
    "/missing": (missing, "queue"),
    "/wrong": (wrong, "queue"),
    "/add": (add, "add"),
    "/history": (history, "history"),
}
