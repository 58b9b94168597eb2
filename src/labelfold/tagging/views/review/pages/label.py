"""One tag or proposal: its rows, its place among the others, and its threshold."""

import numpy as np

from labelfold.tagging.model.assignments import Source
from labelfold.tagging.model.tags import Tag
from labelfold.tagging.project import Project
from labelfold.tagging.views.findings import Findings
from labelfold.tagging.views.review.changes import Changes
from labelfold.tagging.views.review.passages import Marker
from labelfold.tagging.views.review.query import Context, Paged, Query, tag_of

_AT_BOUNDARY = 4


def label(findings: Findings, query: Query) -> Context:
    project, tag, words = findings.project, tag_of(findings, query), query.get("q", "").strip()
    sources, marker = project.sources([tag]).toarray()[:, 0], Marker(findings, tag, words)
    members = project.members(tag)
    rows = marker.search() if words else members
    chances = project.probabilities(tag) if tag.scored else None
    if chances is not None:
        rows = rows[np.argsort(-chances[rows], kind="stable")]
    return {
        "tag": tag,
        "facts": findings.describe(tag),
        "marker": marker,
        "paged": Paged.of(rows, query),
        "members": set(members.tolist()),
        "from_model": set(members[sources[members] <= Source.MODEL].tolist()),
        "answered": tag.answered,
        "chances": chances,
        "last": Changes(project, tag).last(),
        **(_boundary(project, tag, query, sources > Source.MODEL) if tag.scored else {}),
    }


def _boundary(project: Project, tag: Tag, query: Query, is_settled: np.ndarray) -> Context:
    """The rows on either side of the threshold, or of one that the user is trying."""
    threshold, before = project.teacher.model(tag.scored[0]).threshold, project.members(tag)
    if is_tried := 0 <= (value := query.get("threshold", -1.0, type=float)) <= 1:
        project = project.after(project.decision("threshold", tag.scored, value=value))
        tag, threshold = project.tagset.by_id[tag.id], value
    after = project.members(tag)
    rows = np.setdiff1d(project.rows.originals, [*tag.answered, *np.flatnonzero(is_settled)])
    rows = rows[np.argsort(-project.probabilities(tag)[rows], kind="stable")]
    inside = np.isin(rows, after)
    return {
        "threshold": threshold,
        "is_tried": is_tried,
        "size_at_threshold": len(after),
        "change": len(after) - len(before),
        "above": rows[inside][-_AT_BOUNDARY:],
        "below": rows[~inside][:_AT_BOUNDARY],
    }
