"""Blind questions on random rows, which measure a tag and never teach it."""

from labelfold.tagging.audit.quality import SAFE_PRECISION
from labelfold.tagging.views.findings import Findings
from labelfold.tagging.views.review.passages import LONG, Marker
from labelfold.tagging.views.review.query import Context, Query, tag_of


def check(findings: Findings, query: Query) -> Context:
    tag, project = tag_of(findings, query), findings.project
    found, with_recall, row = project.check(tag), "recall" in query, None
    if found:
        samples = found[:2] if with_recall else found[:1]
        waiting = [each.next_row for each in samples if each.next_row is not None]
        # A toss that a reload does not repeat, so that nobody can tell which sample a row is of.
        toss = hash(tuple(findings.rows.fingerprints[each] for each in waiting))
        row = waiting[toss % len(waiting)] if waiting else None
    return {
        "tag": tag,
        "check": found,
        "quality": project.measured(tag),
        "safe": SAFE_PRECISION,
        "with_recall": with_recall,
        # Without a tag, it marks no words.
        "passage": None if row is None else Marker(findings).passage(row, LONG),
    }
