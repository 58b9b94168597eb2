"""What can outdate a receipt whose key is still right. Each check names what it found."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from labelfold.errors import ArtifactError
from labelfold.files import sha256_of
from labelfold.pipeline.cache.packages import LIBRARIES, library_versions, version_of
from labelfold.pipeline.cache.receipts import Receipt, read_receipt, receipt_path
from labelfold.pipeline.job import Job
from labelfold.pipeline.store.layout import MODEL


def checksum_of(name: str) -> str | None:
    """The checksum of a file, if it is there."""
    return sha256_of(Path(name)) if Path(name).is_file() else None


def limits_of(job: Job) -> dict[str, Any]:
    """The options under which a failure is worth keeping. With others it is tried again."""
    names = ("on_failure", "timeout_minutes", "threads", "max_memory_mb")
    return {name: job.options.get(name) for name in names}


def wanted_files(job: Job, receipt: Receipt) -> dict[str, tuple[int, str]]:
    """The receipt's files. A stored model counts only while the config asks for one."""
    stores = job.options.get("store_model")
    return {name: entry for name, entry in receipt.files.items() if name != MODEL or stores}


def unmet_option(job: Job, receipt: Receipt) -> str | None:
    """An option that asks for more than the receipt's job gave."""
    if receipt.failed_under not in (None, limits_of(job)):
        return "failed under other limits"
    if job.options.get("store_model") and MODEL not in receipt.files:
        return "no model was stored"
    return None


def edited_files(
    receipt: Receipt, checksum: Callable[[str], str | None] = checksum_of
) -> list[str]:
    """The files that the job read beyond those in its key, and that have changed since."""
    return [name for name, before in receipt.further_code.items() if checksum(name) != before]


def upgraded_packages(receipt: Receipt) -> list[str]:
    """The packages that the user's code imported, and that have another version now."""
    return [
        _change(name, before, version_of(name))
        for name, before in receipt.packages.items()
        if version_of(name) != before
    ]


def upgraded_libraries(receipt: Receipt) -> list[str]:
    """Those of NumPy, SciPy and scikit-learn that have another version now."""
    return [
        _change(LIBRARIES[name], before, now)
        for name, now in library_versions().items()
        if (before := receipt.libraries.get(name, now)) != now
    ]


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
    for name, before in receipt.further_code.items():
        if name.endswith(".py") and checksum_of(name) != before:
            raise ArtifactError(f"{name} changed during the run. Run the workflow again.")


def _change(name: str, before: str, now: str) -> str:
    return f"{name} changed from {before or 'none'} to {now or 'none'}"
