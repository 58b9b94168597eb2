"""The config and the fingerprints at the start of a run, frozen for all its jobs."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from labelfold.errors import ArtifactError
from labelfold.files import sha256_of
from labelfold.pipeline.job import Job, Settings, digest
from labelfold.pipeline.store.layout import STATE
from labelfold.pipeline.store.versions import read_json, write_json


@dataclass(frozen=True)
class Snapshot:
    """All that decides which jobs exist and what their keys are.

    Attributes
    ----------
    config : dict
    datasets : dict
        By id: the reader, its arguments, and the names of what else the dataset depends on.
    metrics : dict
        By name: the function and how to call it.
    published : dict
        By study: the files of published figures.
    fingerprints : dict
        By dotted path, or by ``file:`` and a name.
    files : dict
        For each fingerprint, the checksum of every file that went into it.
    """

    config: Settings
    datasets: dict[str, Settings]
    metrics: dict[str, Settings]
    published: dict[str, list[str]]
    fingerprints: dict[str, str]
    files: dict[str, dict[str, str]]

    @property
    def path(self) -> Path:
        """A name that follows from the content, so that no later run changes the file."""
        return STATE / f"snapshot-{digest(asdict(self))}.json"

    def save(self) -> None:
        """Write the snapshot to its path."""
        write_json(self.path, asdict(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a saved snapshot."""
        return cls(**read_json(path))

    def check_unchanged(self, job: Job) -> None:
        """Refuse to file a result under a key that no longer describes its code or data."""
        for name, expected in job.code.items():
            for path, checksum in self.files[name].items():
                if Path(path).is_file() and sha256_of(Path(path)) == checksum:
                    continue
                # Imported here, since hardly any job gets this far.
                from labelfold.pipeline.cache.fingerprints import fingerprint

                if name.startswith("file:") or fingerprint(name).digest != expected:
                    raise ArtifactError(f"{path} changed during the run. Run the workflow again.")
