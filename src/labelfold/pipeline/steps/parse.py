"""Read a dataset once, and store it in a form that loads at once."""

import logging
from pkgutil import resolve_name
from typing import Any

from labelfold.pipeline.job import Job
from labelfold.pipeline.settings import Source
from labelfold.pipeline.store.dataset import write_dataset

logger = logging.getLogger(__name__)

# A rough count of the distinct words in a cell of text, for requesting memory.
_VALUES_PER_TEXT = 100


def run(job: Job[Source]) -> dict[str, Any]:
    """Write ``dataset.npz``, and note the dataset's size."""
    arguments = dict(job.settings.arguments)
    for download in job.needs["download"]:
        arguments["directory"] = download.folder
    dataset = resolve_name(job.settings.reader)(**arguments)
    for note in dataset.notes:
        logger.info("%s", note)
    write_dataset(job.folder / "dataset.npz", dataset)
    rows, labels = dataset.Y.shape
    texts = sum(dtype == "str" for dtype in getattr(dataset.raw, "dtypes", []))
    return {
        "rows": rows,
        "labels": labels,
        "values": int(dataset.raw.size + rows * texts * _VALUES_PER_TEXT),
        "notes": list(dataset.notes),
    }
