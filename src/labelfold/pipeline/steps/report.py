"""Write a study's page."""

from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import Summary
from labelfold.pipeline.steps.shared.results import load_results
from labelfold.report.study.page import write_page


def run(job: Job[Summary]) -> None:
    """Write ``report.html``."""
    write_page(load_results(job), job.input("figures", "figures"), job.folder / "report.html")
