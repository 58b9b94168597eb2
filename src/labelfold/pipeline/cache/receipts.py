"""Receipts: what a job was asked, what it used and wrote, and whether that is still there."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from labelfold.files import sha256_of
from labelfold.pipeline.job import Job, digest
from labelfold.pipeline.store.versions import read_json, write_json


@dataclass(frozen=True)
class Receipt:
    """What a finished job vouches for. Earlier releases lack fields that have a default.

    Attributes
    ----------
    key, settings, code
        As in the job.
    inputs : str
        A checksum of what it read from the jobs before it.
    files : dict
        The size and checksum of each output.
    facts : dict
        What the step noted about its work.
    paths, listings : dict
        As in its `Trace`, without the files that its key covers.
    sources : dict
        For each name in ``code``, short checksums of its files, to say later which one changed.
    packages, libraries : dict
        Versions: of what the user's code imports, and of what labelfold computes with.
    failed_under : dict or None
        The job's limits, if the outputs only mark a failure.
    finished : float
        Seconds since the epoch.
    """

    key: str
    settings: Any
    code: dict[str, str]
    inputs: str
    files: dict[str, tuple[int, str]]
    facts: dict[str, Any]
    paths: dict[str, str] = field(default_factory=dict)
    listings: dict[str, str] = field(default_factory=dict)
    sources: dict[str, dict[str, str]] = field(default_factory=dict)
    packages: dict[str, str] = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=dict)
    failed_under: dict[str, Any] | None = None
    finished: float = 0.0

    def write(self, path: Path) -> None:
        """Store it with a checksum. This comes last, so that an interrupted job has no receipt."""
        write_json(path, {**vars(self), "seal": digest(self)})


def receipt_name(step: str) -> str:
    """The name of the receipts of a step."""
    return f"{step}.receipt.json"


def receipt_path(job: Job) -> Path:
    """Where the job's receipt is."""
    return job.folder / receipt_name(job.step)


def read_receipt(path: Path) -> Receipt | None:
    """The receipt, or None if it is missing or damaged."""
    try:
        stored = read_json(path)
        if stored.pop("seal") != digest(stored):
            return None
        known = stored.keys() & {each.name for each in fields(Receipt)}
        return Receipt(**{name: stored[name] for name in known})
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
        return None


def facts_of(job: Job) -> dict[str, Any]:
    """What a finished job noted about its work."""
    return read_json(receipt_path(job))["facts"]


def manifest(folder: Path, outputs: Iterable[Path]) -> dict[str, tuple[int, str]]:
    """The ``files`` of a receipt for these files and directories."""
    found = {each for path in outputs for each in (path.rglob("*") if path.is_dir() else [path])}
    return {
        path.relative_to(folder).as_posix(): (path.stat().st_size, sha256_of(path))
        for path in sorted(found)
        if not path.is_dir()
    }


def inputs_digest(receipts: Iterable[Receipt]) -> str:
    """A checksum of all that a later job can read of these: their files and their facts."""
    return digest([[receipt.files, receipt.facts] for receipt in receipts])
