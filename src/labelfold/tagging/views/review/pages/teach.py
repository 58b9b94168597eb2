"""Questions on the rows from which a tag's model learns most, and what the answers changed."""

from itertools import islice

from labelfold.tagging.model.assignments import NO_ROWS
from labelfold.tagging.views.findings import Findings
from labelfold.tagging.views.review.changes import RECENT_QUESTIONS, Change, Changes
from labelfold.tagging.views.review.passages import LONG, Marker
from labelfold.tagging.views.review.query import Context, Paged, Query, tag_of

_N_SHOWN = 4


def teach(findings: Findings, query: Query) -> Context:
    tag, teacher = tag_of(findings, query), findings.project.teacher
    skipped = [row for row in query.getlist("skip", type=int) if 0 <= row < len(findings.rows)]
    every = {row: answer for each in tag.group for row, answer in each.answers.items()}
    answers = {row: answer.value for row, answer in every.items() if answer.chosen_by != "check"}
    distinct = {findings.rows.originals[row]: answer for row, answer in answers.items()}
    row = None
    if tag.scored:
        # The models of a merged tag take turns.
        asking = tag.scored[len(distinct) % len(tag.scored)]
        if (row := teacher.question(asking, [*skipped, *every])) is None:
            row, skipped = teacher.question(asking, every), []
    marker, changes = Marker(findings, tag), Changes(findings.project, tag)
    last, lately = changes.last(), changes.recent()
    return {
        "tag": tag,
        "size": len(findings.project.members(tag)),
        "marker": marker,
        "passage": None if row is None else marker.passage(row, LONG),
        "skipped": skipped,
        "n_yes": sum(distinct.values()),
        "n_no": len(distinct) - sum(distinct.values()),
        "last": last,
        "moved": [*last.gained[:_N_SHOWN], *last.lost[:_N_SHOWN]] if last else [],
        "lately": lately,
        "n_lately": RECENT_QUESTIONS,
        "has_settled": lately and changes.is_small(lately),
        "recent": [(row, answers[row]) for row in islice(reversed(answers), _N_SHOWN)],
    }


def changes(findings: Findings, query: Query) -> Context:
    tag = tag_of(findings, query)
    last = Changes(findings.project, tag).last()
    rows = (last or Change(NO_ROWS, NO_ROWS)).rows
    marker = Marker(findings, tag)
    return {"tag": tag, "last": last, "marker": marker, "paged": Paged.of(rows, query)}
