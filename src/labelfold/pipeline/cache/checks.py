"""Comparing one receipt with the present. Each check names what it found."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from labelfold.data.tables.cells import listed
from labelfold.errors import ArtifactError
from labelfold.files import sha256_of
from labelfold.pipeline.cache.packages import LIBRARIES, library_version, version_of
from labelfold.pipeline.cache.receipts import Receipt, read_receipt, receipt_path
from labelfold.pipeline.cache.snapshot import edited_during_run
from labelfold.pipeline.cache.tracing import listing_of
from labelfold.pipeline.cache.tracing.sitecustomize import state_of
from labelfold.pipeline.job import Job
from labelfold.pipeline.store.layout import MODEL

_MOST_NAMED = 3


class DependencyCheck:
    """What can outdate a receipt whose key is still right. Each path is looked at once.

    ``packages`` says whether an upgrade of what the user's code imports counts, and ``libraries``
    whether one of what labelfold computes with does.
    """

    def __init__(self, *, packages: bool = True, libraries: bool = True) -> None:
        self._packages, self._libraries = packages, libraries
        self._state, self._listing = cache(state_of), cache(listing_of)

    def reason(self, job: Job, receipt: Receipt) -> str | None:
        """Why the receipt's outputs cannot serve the job. None if they can."""
        return next(filter(None, self._reasons(job, receipt)), None)

    def _reasons(self, job: Job, receipt: Receipt) -> Iterator[str | None]:
        if receipt.failed_under not in (None, limits_of(job)):
            yield "failed under other limits"
        if job.options.get("store_model") and MODEL not in receipt.files:
            yield "no model was stored"
        yield changed({name for name, then in receipt.paths.items() if self._state(name) != then})
        listings = receipt.listings.items()
        yield changed({pattern for pattern, then in listings if self._listing(pattern) != then})
        if self._packages:
            versions = [(name, then, version_of(name)) for name, then in receipt.packages.items()]
            yield _upgrades(versions)
        if self._libraries:
            yield upgraded_libraries(receipt)


def changed(names: set[str]) -> str | None:
    """The reason that these files or settings give, if there are any."""
    return f"{listed(sorted(names), _MOST_NAMED)} changed" if names else None


def upgraded_libraries(receipt: Receipt) -> str:
    """Those of ``LIBRARIES`` that the job used, and that have another version now."""
    used = receipt.libraries.items()
    return _upgrades([(LIBRARIES.get(n, n), then, library_version(n)) for n, then in used])


def limits_of(job: Job) -> dict[str, Any]:
    """The options under which a failure is worth keeping. With others it is tried again."""
    names = ("on_failure", "timeout_minutes", "threads", "max_memory_mb")
    return {name: job.options.get(name) for name in names}


def wanted_files(job: Job, receipt: Receipt) -> dict[str, tuple[int, str]]:
    """The receipt's files. A stored model counts only while the config asks for one."""
    stores = job.options.get("store_model")
    return {name: entry for name, entry in receipt.files.items() if name != MODEL or stores}


def damaged_file(job: Job, receipt: Receipt, *, thorough: bool) -> Path | None:
    """An output that is not as the receipt says.

    Unless ``thorough``, a file of the right size that is no newer than the receipt is trusted.
    """
    written = receipt_path(job).stat().st_mtime_ns
    for name, (size, checksum) in wanted_files(job, receipt).items():
        path = job.folder / name
        if not path.is_file() or (status := path.stat()).st_size != size:
            return path
        if (thorough or status.st_mtime_ns > written) and sha256_of(path) != checksum:
            return path
    return None


def verified_receipt(job: Job) -> Receipt:
    """The receipt of a job whose outputs are about to be read, after checking every byte."""
    receipt = read_receipt(receipt_path(job))
    if receipt is None or receipt.key != job.key:
        raise ArtifactError(
            f"The results in {job.folder} are missing, or were made with other settings or code. "
            "Run the workflow again."
        )
    if damaged := damaged_file(job, receipt, thorough=True):
        # Withdrawn, or the next run's quicker check would trust the file again.
        receipt_path(job).unlink(missing_ok=True)
        raise ArtifactError(f"{damaged} is damaged. Run the workflow again to rebuild it.")
    check_code_unedited(receipt)
    return receipt


def check_code_unedited(receipt: Receipt) -> None:
    """Refuse to go on with a result of code that is gone, which would mix old and new."""
    for name, then in receipt.paths.items():
        if name.endswith(".py") and state_of(name) != then:
            raise edited_during_run(name)


def _upgrades(versions: list[tuple[str, str, str]]) -> str:
    return ", ".join(
        f"{name} changed from {then or 'none'} to {now or 'none'}"
        for name, then, now in versions
        if then != now
    )
