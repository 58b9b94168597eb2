"""Write a study's tables."""

from labelfold.files import atomic_directory, write_text
from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import Summary
from labelfold.pipeline.steps.shared.results import load_results
from labelfold.report.study.tables import main_table_text, write_tables


def run(job: Job[Summary]) -> None:
    """Write ``tables/`` and ``summary.txt``."""
    study = load_results(job)
    with atomic_directory(job.folder / "tables") as directory:
        write_tables(study, directory)
    write_text(job.folder / "summary.txt", main_table_text(study))
