"""The page that ``labelfold discover`` writes. It needs no other file."""

from dataclasses import dataclass
from pathlib import Path

from labelfold.files import write_text
from labelfold.report.escaping import one_line
from labelfold.report.html import render
from labelfold.tagging.audit.quality import UNATTENDED, VERDICTS
from labelfold.tagging.fitting.discoverers import confidence_meaning
from labelfold.tagging.views.findings import Findings
from labelfold.tagging.views.sheets import APPLIED, SHEETS

REPORT = "report.html"
_N_WORDS = 4


@dataclass(frozen=True)
class TaggingReport:
    """Everything on the page.

    Attributes
    ----------
    notes : list of str
        How the input was read.
    advice : list of str
        What went less well than it could, and what to try.
    """

    findings: Findings
    notes: list[str]
    advice: list[str]
    with_applied: bool = False

    @staticmethod
    def files_written(with_applied: bool = False) -> list[str]:
        return [REPORT, *(name for name in SHEETS if with_applied or name != APPLIED)]

    @property
    def source(self) -> str:
        return Path(self.findings.project.fit.settings.source or "your rows").name

    @property
    def files(self) -> dict[str, str]:
        """What each file beside the page holds."""
        return {name: SHEETS[name] for name in self.files_written(self.with_applied)[1:]}

    def __str__(self) -> str:
        """The proposed labels, the state of the known tags, and any advice."""
        findings = self.findings
        lines = [f"New labels: {len(findings.proposals)}"]
        for label in map(findings.describe, findings.proposals):
            words = [word for word in label.words if word not in label.tag.name.split(" / ")]
            lines.append(
                f"  {label.tag.handle:<7}{label.size:>7,} rows  confidence {label.confidence:.2f}"
                f"{'?' if label.doubtful else ' '} {label.tag.name}"
                + (f" ({', '.join(words[:_N_WORDS])})" if words else "")
            )
        if any(tag.proposal and tag.proposal.doubtful for tag in findings.proposals):
            lines.append("  ? marks a doubtful one.")
        if findings.tags:
            n_safe = sum(quality.verdict == UNATTENDED for quality in findings.quality.values())
            lines += [
                f"Known tags that can run unattended: {n_safe} of {len(findings.tags)}",
                f"Known tags that a row may lack: {len(findings.suspects['missing']):,}",
                f"Known tags that a row may have wrongly: {len(findings.suspects['wrong']):,}",
                f"Pairs of tags that may be synonyms: {len(findings.synonyms)}",
            ]
        return "\n".join(map(one_line, [*lines, *self.advice]))


def write_report(out: Path, report: TaggingReport) -> None:
    page = render(
        "report.html",
        "labelfold.tagging.views",
        report=report,
        findings=report.findings,
        confidence_meaning=confidence_meaning(report.findings.project.fit.settings.method),
        verdicts=VERDICTS,
    )
    write_text(out / REPORT, page)
