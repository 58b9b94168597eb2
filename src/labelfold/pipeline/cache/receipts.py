"""Receipts: what a job was asked, what it wrote, and whether that is still there."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from labelfold.errors import ArtifactError
from labelfold.files import sha256_of
from labelfold.pipeline.job import Job, digest
from labelfold.pipeline.store.versions import read_json, write_json


def receipt_path(job: Job) -> Path:
    """Where the job's receipt is."""
    return job.folder / f"{job.step}.receipt.json"


def write_receipt(
    job: Job, files: Iterable[Path], inputs: str, facts: dict[str, Any], code: Iterable[Path] = ()
) -> None:
    """Vouch for ``files``. This comes last, so that an interrupted job has no receipt.

    ``code`` lists source files that the job turned out to use beyond those in its key.
    """
    listed = {
        path.relative_to(job.folder).as_posix(): [path.stat().st_size, sha256_of(path)]
        for path in sorted(files)
    }
    receipt = {"key": job.key, "settings": job.settings, "code": job.code}
    receipt |= {"inputs": inputs, "files": listed, "facts": facts}
    receipt["further_code"] = {os.path.relpath(path): sha256_of(path) for path in code}
    write_json(receipt_path(job), {**receipt, "seal": digest(receipt)})


def read_receipt(job: Job) -> dict[str, Any] | None:
    """The receipt, or None if it is missing, damaged or from other settings or code."""
    try:
        receipt = read_json(receipt_path(job))
        sealed = receipt.pop("seal") == digest(receipt)
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
        return None
    return receipt if sealed and receipt["key"] == job.key else None


def facts_of(job: Job) -> dict[str, Any]:
    """What a finished job noted about its work."""
    return read_json(receipt_path(job))["facts"]


def damaged_file(job: Job, receipt: dict[str, Any], *, thorough: bool) -> Path | None:
    """An output that is not as the receipt says.

    Unless ``thorough``, a file of the right size that is no newer than the receipt is trusted.
    """
    written = receipt_path(job).stat().st_mtime_ns
    for name, (size, checksum) in receipt["files"].items():
        path = job.folder / name
        if not path.is_file() or (status := path.stat()).st_size != size:
            return path
        if (thorough or status.st_mtime_ns > written) and sha256_of(path) != checksum:
            return path
    return None


def further_code_changed(receipt: dict[str, Any]) -> bool:
    """Whether a source file that the job used beyond those in its key has been edited."""
    return any(
        not Path(name).is_file() or sha256_of(Path(name)) != checksum
        for name, checksum in receipt["further_code"].items()
    )


def inputs_digest(receipts: Iterable[dict[str, Any]]) -> str:
    """A checksum of the content of all the files that these receipts list."""
    return digest([receipt["files"] for receipt in receipts])


def verified_receipt(job: Job) -> dict[str, Any]:
    """The receipt of a job whose outputs are about to be read, after checking every byte."""
    receipt = read_receipt(job)
    if receipt is None:
        raise ArtifactError(
            f"The results in {job.folder} are missing, or were made with other settings or code. "
            "Run the workflow again."
        )
    if damaged := damaged_file(job, receipt, thorough=True):
        # Withdrawn, or the next run's quicker check would trust the file again.
        receipt_path(job).unlink(missing_ok=True)
        raise ArtifactError(f"{damaged} is damaged. Run the workflow again to rebuild it.")
    return receipt
