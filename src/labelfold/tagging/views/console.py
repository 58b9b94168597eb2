"""What the commands print when they are done."""

from collections import Counter

from labelfold.data.tables.cells import listed
from labelfold.report.escaping import one_line
from labelfold.tagging.learning.audit import UNATTENDED
from labelfold.tagging.output.apply import Applied
from labelfold.tagging.output.export import Exported
from labelfold.tagging.views.page import TaggingReport

_N_WORDS = 4


def summarize_findings(report: TaggingReport) -> str:
    """The proposed labels, the state of the known tags, and any advice."""
    findings = report.findings
    lines = [f"New labels: {len(findings.proposals)}"]
    for label in map(findings.describe, findings.proposals):
        words = [word for word in label.words if word not in label.tag.name.split(" / ")]
        lines.append(
            f"  {label.tag.id:<7}{label.size:>7,} rows  confidence {label.confidence:.2f}"
            f"{'?' if label.doubtful else ' '} {label.tag.name}"
            + (f" ({', '.join(words[:_N_WORDS])})" if words else "")
        )
    if any(tag.proposal and tag.proposal.doubtful for tag in findings.proposals):
        lines.append("  ? marks a doubtful one.")
    if findings.tags:
        verdicts = Counter(quality.verdict for quality in findings.quality.values())
        lines += [
            f"Known tags that can run unattended: {verdicts[UNATTENDED]} of {len(findings.tags)}",
            f"Known tags that a row may lack: {len(findings.suspects['missing']):,}",
            f"Known tags that a row may have wrongly: {len(findings.suspects['wrong']):,}",
            f"Pairs of tags that may be synonyms: {len(findings.synonyms)}",
        ]
    return _lines([*lines, *report.advice])


def summarize_applied(result: Applied) -> str:
    """How many rows got which tags, and the subjects that are new in them."""
    lines = [f"Rows: {result.n_rows:,}, of which {result.n_untagged:,} got no tag"]
    if result.counts:
        lines.append(f"Tags: {listed(f'{tag} ({n:,})' for tag, n in result.counts.most_common())}")
    if result.subjects:
        lines.append("Subjects that are common in these rows and were rare before:")
    for subject in result.subjects:
        lines += [
            f"  {', '.join(subject.words)}: {subject.share:.1%} of the rows, "
            f"against {subject.earlier_share:.1%} before",
            f"    {subject.example[:90]}",
        ]
    return _lines([*lines, *result.notes])


def summarize_export(result: Exported) -> str:
    return _lines(
        [f"Rows: {result.n_rows:,}, with changed tags: {result.n_changed:,}", *result.notes]
    )


def _lines(lines: list[str]) -> str:
    return "\n".join(map(one_line, lines))
