"""Questions on the rows from which a tag's model learns most."""

from itertools import islice

from labelfold.tagging.views.findings import Findings
from labelfold.tagging.views.review.passages import LONG, Marker
from labelfold.tagging.views.review.query import Context, Query, tag_of


def teach(findings: Findings, query: Query) -> Context:
    tag = tag_of(findings, query)
    skipped = [row for row in query.getlist("skip", type=int) if 0 <= row < len(findings.rows)]
    answers = {row: answer.value for each in tag.group for row, answer in each.answers.items()}
    distinct = {findings.rows.originals[row]: answer for row, answer in answers.items()}
    row = None
    if tag.scored:
        # The models of a merged tag take turns.
        asking = tag.scored[len(distinct) % len(tag.scored)]
        row = findings.project.teacher.question(asking, [*skipped, *answers])
    marker = Marker(findings, tag)
    return {
        "tag": tag,
        "size": len(findings.project.members(tag)),
        "passage": None if row is None else marker.passage(row, LONG),
        "skipped": skipped,
        "n_yes": sum(distinct.values()),
        "n_no": len(distinct) - sum(distinct.values()),
        "recent": [(marker.passage(row), answers[row]) for row in islice(reversed(answers), 4)],
    }
