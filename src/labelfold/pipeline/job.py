"""One unit of work, and the key that says whether its stored result still holds."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

Settings = TypeVar("Settings")


def digest(value: object) -> str:
    """A short checksum of JSON data and records, blind to the order of keys."""
    text = json.dumps(value, sort_keys=True, default=vars)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


@dataclass(frozen=True, eq=False)
class Job(Generic[Settings]):
    """A step applied to one dataset, run or study.

    Attributes
    ----------
    step : str
    folder : Path
        Where it writes.
    settings : record
        All that the step may know of the config.
    code : dict
        The fingerprint of each module, class, function and file that it depends on.
    needs : dict
        The jobs whose outputs it reads, by role.
    options : dict
        Settings that cannot change the result, such as a mirror.
    """

    step: str
    folder: Path
    settings: Settings
    code: dict[str, str]
    needs: dict[str, list["Job[Any]"]] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        """Changes exactly when settings or code do, here or in any job upstream."""
        upstream = {role: [job.key for job in jobs] for role, jobs in self.needs.items()}
        return digest([self.step, self.settings, self.code, upstream])

    def upstream(self) -> Iterator["Job[Any]"]:
        """The jobs that it needs directly."""
        for jobs in self.needs.values():
            yield from jobs

    def input(self, role: str, name: str) -> Path:
        """A file of the single job that it needs in that role."""
        (job,) = self.needs[role]
        return job.folder / name
