"""Fetch the files of a catalog dataset."""

from typing import Any

from labelfold.data.catalog.download import fetch_dataset
from labelfold.pipeline.job import Job


def run(job: Job) -> dict[str, Any]:
    """Download into the job's folder."""
    return {"files": fetch_dataset(job.settings["dataset"], job.folder, job.options["mirror"])}
