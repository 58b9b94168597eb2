"""The tags that rows may lack, or have wrongly, one at a time."""

from labelfold.tagging.views.findings import Findings
from labelfold.tagging.views.review.passages import LONG, SHORT, Marker
from labelfold.tagging.views.review.query import Context, Query

_N_NEXT = 8


def missing(findings: Findings, query: Query) -> Context:
    return _queue(findings, query, "missing")


def wrong(findings: Findings, query: Query) -> Context:
    return _queue(findings, query, "wrong")


def _queue(findings: Findings, query: Query, kind: str) -> Context:
    suspects = findings.suspects[kind]
    tags, only = {each.tag for each in suspects}, None
    if asked := findings.project.tagset.find(query.get("label", "")):
        tags.add(only := asked.root)
        suspects = [suspect for suspect in suspects if suspect.tag is only]
    skipped = max(query.get("skip", 0, type=int), 0)
    shown = suspects[skipped : skipped + 1 + _N_NEXT]
    items = [
        (suspect, Marker(findings, suspect.tag).passage(suspect.row, SHORT if place else LONG))
        for place, suspect in enumerate(shown)
    ]
    return {
        "kind": kind,
        "items": items,
        "total": len(suspects),
        "skipped": skipped,
        "choices": sorted(tags, key=lambda tag: tag.name.casefold()),
        "only": only,
    }
