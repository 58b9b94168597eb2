"""Memory and time to request from a cluster. They follow the dataset's size."""

import math
from collections.abc import Iterator
from typing import Any

from labelfold.pipeline.cache.receipts import read_receipt, receipt_path
from labelfold.pipeline.job import Job

_COSTLY = {"embed", "tune", "fit", "references"}


def memory_mb(job: Job, attempt: int) -> int:
    """An interpreter with its libraries, plus working copies of the data. Doubles on a retry."""
    copies = 12 if job.step in _COSTLY else 4
    cells = max((size["values"] + size["rows"] * size["labels"] for size in _sizes(job)), default=0)
    return round(1500 + copies * 8 * cells / 1e6) * 2 ** (attempt - 1)


def runtime_minutes(job: Job, attempt: int) -> int:
    """Ten minutes, plus a generous allowance for each fit. Triples on a retry."""
    fits = int(job.step in _COSTLY)
    if job.step == "tune":
        candidates = math.prod(map(len, job.settings.method.grid.values()))
        tuning = job.settings.tuning
        fits = tuning.folds * min(candidates, tuning.candidates or candidates)
    products = sum(size["values"] * size["labels"] for size in _sizes(job))
    # Candidates share work, while a single fit is typical of the costly ensembles.
    minutes_per_fit = products / (5e8 if job.step == "tune" else 1e6)
    minutes = round(10 + fits * minutes_per_fit) * 3 ** (attempt - 1)
    # A job with a timeout has to live just long enough to report it.
    timeout = job.options.get("timeout_minutes")
    return math.ceil(timeout) + 10 if timeout else minutes


def _sizes(job: Job) -> Iterator[dict[str, Any]]:
    """The sizes of the job's datasets, as far as they have been parsed."""
    for parse in job.needs.get("dataset", []):
        if receipt := read_receipt(receipt_path(parse)):
            yield receipt.facts
