"""Test whether the methods of a study differ."""

from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import Comparison
from labelfold.pipeline.store.records import read_records
from labelfold.pipeline.store.versions import write_json
from labelfold.stats.compare import compare_methods


def run(job: Job[Comparison]) -> None:
    """Write ``tests.json``."""
    settings = job.settings
    runs = read_records(job.input("collect", "runs.parquet")).to_pandas()
    tests = compare_methods(
        read_records(job.input("collect", "metrics.parquet")).to_pandas(),
        methods=settings.methods,
        tests=list(settings.tests.kinds),
        alpha=settings.tests.alpha,
        control=settings.tests.control,
        records=settings.metrics,
        failures=runs[runs["failure"].notna()],
    )
    write_json(job.folder / "tests.json", tests)
