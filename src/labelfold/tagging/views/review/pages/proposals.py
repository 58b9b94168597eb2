"""The open proposals, each on a card."""

from labelfold.tagging.fitting.discoverers import confidence_meaning
from labelfold.tagging.views.findings import Findings
from labelfold.tagging.views.review.passages import Marker
from labelfold.tagging.views.review.query import Context, Query

_EXAMPLE_LENGTH = 150


def proposals(findings: Findings, query: Query) -> Context:
    cards = []
    for tag in findings.proposals:
        marker, ranked = Marker(findings, tag), findings.ranked_members(tag)
        # A strong member and a middling one.
        shown = dict.fromkeys(ranked[[len(ranked) // 10, len(ranked) // 2]] if len(ranked) else ())
        cards.append((findings.describe(tag), [marker.passage(r, _EXAMPLE_LENGTH) for r in shown]))
    return {
        "cards": cards,
        "accepted": [tag for tag in findings.tags if tag.scored],
        "rejected": findings.project.tagset.with_state("rejected"),
        "meaning": confidence_meaning(findings.project.fit.settings.method),
    }
