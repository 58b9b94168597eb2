"""Write a study's page."""

from labelfold.pipeline.job import Job
from labelfold.pipeline.results import load_results
from labelfold.report.page import write_page


def run(job: Job) -> None:
    """Write ``report.html``."""
    write_page(load_results(job), job.input("figures", "figures"), job.folder / "report.html")
