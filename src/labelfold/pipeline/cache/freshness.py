"""Which stored results still hold. Only receipts decide, never Snakemake's records."""

from collections.abc import Iterable
from typing import Any

from labelfold.files import remove
from labelfold.pipeline.cache.receipts import (
    damaged_file,
    further_code_changed,
    inputs_digest,
    read_receipt,
    receipt_path,
)
from labelfold.pipeline.job import Job
from labelfold.pipeline.store.layout import LAYOUTS


class Freshness:
    """Judges each job once, by the state of the files at that moment."""

    def __init__(self) -> None:
        self._receipts: dict[Job, dict[str, Any] | None] = {}

    def must_run(self, job: Job) -> bool:
        """Whether the job has to run even if nothing downstream asks for its outputs."""
        if LAYOUTS[job.step].disposable and not receipt_path(job).exists():
            return False
        return self._valid_receipt(job) is None

    def remove_outdated(self, jobs: Iterable[Job]) -> None:
        """Delete the outputs that no longer hold, so that they cannot pass for new ones."""
        for job in filter(self.must_run, jobs):
            receipt_path(job).unlink(missing_ok=True)
            for name in LAYOUTS[job.step].outputs:
                remove(job.folder / name)

    def _valid_receipt(self, job: Job) -> dict[str, Any] | None:
        if job not in self._receipts:
            receipt = read_receipt(job)
            self._receipts[job] = receipt if receipt and self._holds(job, receipt) else None
        return self._receipts[job]

    def _holds(self, job: Job, receipt: dict[str, Any]) -> bool:
        needs = [need for need in job.upstream() if not LAYOUTS[need.step].disposable]
        upstream = [found for need in needs if (found := self._valid_receipt(need))]
        return (
            len(upstream) == len(needs)
            and inputs_digest(upstream) == receipt["inputs"]
            and not further_code_changed(receipt)
            and damaged_file(job, receipt, thorough=False) is None
        )
