"""The tree of tags with their quality, and the pairs that may be synonyms."""

from labelfold.tagging.audit.quality import VERDICTS
from labelfold.tagging.views.findings import Findings
from labelfold.tagging.views.review.query import Context, Query


def tags(findings: Findings, query: Query) -> Context:
    return {"verdicts": VERDICTS}
