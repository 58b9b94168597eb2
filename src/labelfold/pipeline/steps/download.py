"""Fetch the files of a catalog dataset."""

from typing import Any

from labelfold.data.catalog.download import fetch_dataset
from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import Source


def run(job: Job[Source]) -> dict[str, Any]:
    """Download into the job's folder."""
    name = job.settings.arguments["name"]
    return {"files": fetch_dataset(name, job.folder, job.options["mirror"])}
