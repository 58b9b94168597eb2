"""The config and the fingerprints at the start of a run, frozen for all its jobs."""

import os
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from labelfold.errors import ArtifactError, ConfigError
from labelfold.pipeline.cache.fingerprints import fingerprint
from labelfold.pipeline.cache.tracing.sitecustomize import state_of
from labelfold.pipeline.config.schema import Config
from labelfold.pipeline.job import Job, digest
from labelfold.pipeline.locations import PACKAGE_ROOT
from labelfold.pipeline.settings import Source
from labelfold.pipeline.store.layout import STATE
from labelfold.pipeline.store.versions import read_json, write_json


def edited_during_run(path: str) -> ArtifactError:
    """The error of a job whose code or data is no longer what the run began with."""
    return ArtifactError(f"{path} changed during the run. Run the workflow again.")


class Snapshot(BaseModel, frozen=True):
    """All that decides which jobs exist and what their keys are.

    Attributes
    ----------
    config : Config
    datasets, descriptions : dict
        By id: where the dataset comes from, and what a report says about it.
    published : dict
        By study: the files of published figures.
    fingerprints : dict
        By dotted path, or by ``file:`` and a name.
    files : dict
        For each fingerprint, the checksum of every file that went into it.
    problems : dict
        For each fingerprint that could not be taken, why. It blocks only the jobs that need it.
    """

    config: Config
    datasets: dict[str, Source]
    descriptions: dict[str, str]
    published: dict[str, list[str]]
    fingerprints: dict[str, str]
    files: dict[str, dict[str, str]]
    problems: dict[str, str]

    @property
    def path(self) -> Path:
        """A name that follows from the content, so that no later run changes the file."""
        return STATE / f"snapshot-{digest(self._content())}.json"

    def save(self) -> None:
        """Write the snapshot to its path."""
        write_json(self.path, self._content())

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a saved snapshot."""
        return cls(**read_json(path))

    def fingerprint(self, name: str) -> str:
        """Raises ``ConfigError`` for a file that is missing or cannot be parsed."""
        if name in self.problems:
            raise ConfigError(self.problems[name])
        return self.fingerprints[name]

    def sources(self, name: str) -> dict[str, str]:
        """The files behind a fingerprint, under names that survive a move, with short checksums."""
        ours = f"{PACKAGE_ROOT}{os.sep}"
        return {
            path.replace(ours, "labelfold/") if ours in path else os.path.relpath(path): sha[:8]
            for path, sha in self.files[name].items()
        }

    def check_unchanged(self, job: Job[Any]) -> None:
        """Refuse to file a result under a key that no longer describes its code or data."""
        for name, expected in job.code.items():
            for path, checksum in self.files[name].items():
                if state_of(path) == checksum:
                    continue
                if name.startswith("file:") or fingerprint(name).digest != expected:
                    raise edited_during_run(path)

    def _content(self) -> dict[str, Any]:
        # Without defaults, since a key that is stated and has no effect gets a warning.
        return self.model_dump(by_alias=True, exclude_unset=True)
