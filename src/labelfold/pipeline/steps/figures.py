"""Draw a study's figures."""

from labelfold.files import atomic_directory
from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import Summary
from labelfold.pipeline.steps.shared.results import load_results
from labelfold.report.study.figures import write_figures


def run(job: Job[Summary]) -> None:
    """Write ``figures/``."""
    with atomic_directory(job.folder / "figures") as directory:
        write_figures(load_results(job), directory)
