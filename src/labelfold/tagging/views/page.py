"""The page that ``labelfold discover`` writes. It needs no other file."""

from dataclasses import dataclass
from pathlib import Path

from labelfold.files import write_text
from labelfold.report.html import render
from labelfold.tagging.discovery.discoverers import confidence_meaning
from labelfold.tagging.learning.audit import VERDICTS
from labelfold.tagging.views.findings import Findings

REPORT = "report.html"


@dataclass(frozen=True)
class TaggingReport:
    """Everything on the page.

    Attributes
    ----------
    notes : list of str
        How the input was read.
    advice : list of str
        What went less well than it could, and what to try.
    files : dict
        What each file beside the page holds.
    """

    source: str
    findings: Findings
    notes: list[str]
    advice: list[str]
    files: dict[str, str]


def write_report(out: Path, report: TaggingReport) -> None:
    page = render(
        "report.html",
        "labelfold.tagging.views",
        report=report,
        findings=report.findings,
        confidence_meaning=confidence_meaning(report.findings.project.settings.method),
        verdicts=VERDICTS,
    )
    write_text(out / REPORT, page)
