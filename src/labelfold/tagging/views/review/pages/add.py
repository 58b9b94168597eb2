"""A new tag, from its name and some examples."""

from labelfold.tagging.views.findings import Findings
from labelfold.tagging.views.review.passages import Marker
from labelfold.tagging.views.review.query import Context, Paged, Query


def add(findings: Findings, query: Query) -> Context:
    marker = Marker(findings, query=(words := query.get("q", "").strip()))
    return {"marker": marker, "paged": Paged.of(marker.search(), query) if words else None}
