"""Which stored results still hold, and why the others do not. Only receipts decide."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from labelfold.errors import ArtifactError
from labelfold.files import remove
from labelfold.pipeline.cache import checks
from labelfold.pipeline.cache.receipts import Receipt, inputs_digest, read_receipt, receipt_path
from labelfold.pipeline.cache.snapshot import Snapshot
from labelfold.pipeline.job import Job
from labelfold.pipeline.store.layout import LAYOUTS, MODEL

# The coarsest step of a file system's clock.
_TICK_NS = 2 * 10**9


class Staleness:
    """Judges each job once, by the state of the files at that moment.

    Parameters
    ----------
    snapshot : Snapshot
    is_forced : callable
        Whether the user asked for a job to be redone.
    sees_packages : bool
        Whether jobs run with the packages of this process, and not in a conda environment.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        is_forced: Callable[[Job], bool] = lambda job: False,
        *,
        sees_packages: bool = True,
    ) -> None:
        self._snapshot = snapshot
        self._is_forced = is_forced
        self._sees_packages = sees_packages
        redoes = sees_packages and snapshot.config.rerun_after_upgrade
        self._dependencies = checks.DependencyCheck(packages=sees_packages, libraries=redoes)
        self._receipt = cache(lambda job: read_receipt(receipt_path(job)))
        self._reasons: dict[Job, str | None] = {}
        self._in_order: set[Job] = set()

    def reason(self, job: Job) -> str | None:
        """Why the job has to run: the first cause, however far upstream. None if it need not."""
        if job not in self._reasons:
            self._reasons[job] = next(filter(None, self._causes(job)), None)
        return self._reasons[job]

    def refuse_stale(self, jobs: Iterable[Job], purpose: str) -> None:
        """Raise ``ArtifactError`` unless all these jobs' results hold."""
        for job in jobs:
            if not LAYOUTS[job.step].disposable and (reason := self.reason(job)):
                raise ArtifactError(
                    f"Cannot {purpose}: {os.path.relpath(job.folder)} is not up to date "
                    f"({reason}). Run the study first, or give the --config that it was run with."
                )

    def upgrades(self, job: Job) -> str:
        """The libraries that have changed since a result that still holds was made."""
        receipt = self._receipt(job)
        if receipt is None or self.reason(job) or not self._sees_packages:
            return ""
        return checks.upgraded_libraries(receipt)

    def put_times_in_order(self, job: Job) -> None:
        """Make outputs that hold no older than the receipts before them, as after a copy."""
        if job in self._in_order or not self._receipt(job):
            return
        self._in_order.add(job)
        needs = [need for need in job.upstream() if self._receipt(need)]
        for need in needs:
            self.put_times_in_order(need)
        newest = max((receipt_path(need).stat().st_mtime_ns for need in needs), default=0)
        for name in (*LAYOUTS[job.step].outputs, MODEL, receipt_path(job).name):
            path = job.folder / name
            # Snakemake keeps a directory's time in a file within it.
            for each in [path] if path.suffix else [path, path / ".snakemake_timestamp"]:
                with suppress(OSError):
                    if each.stat().st_mtime_ns < newest:
                        os.utime(each, ns=(newest, newest))

    def make_older(self, job: Job, time_ns: int) -> None:
        """Let Snakemake find an outdated job older than ``time_ns``, though a clock ran ahead."""
        with suppress(OSError):
            if receipt_path(job).stat().st_mtime_ns >= time_ns:
                os.utime(receipt_path(job), ns=(time_ns - _TICK_NS, time_ns - _TICK_NS))

    def remove_outdated(self, jobs: Iterable[Job]) -> None:
        """Delete the outputs that no longer hold, so that they cannot pass for new ones."""
        for job in filter(self.reason, jobs):
            receipt_path(job).unlink(missing_ok=True)
            for name in LAYOUTS[job.step].outputs:
                remove(job.folder / name)

    def _causes(self, job: Job) -> Iterator[str | None]:
        disposable = LAYOUTS[job.step].disposable
        if disposable and not receipt_path(job).exists():
            return
        receipt = self._receipt(job)
        needs = [need for need in job.upstream() if not LAYOUTS[need.step].disposable]
        yield from map(self.reason, needs)
        if self._is_forced(job):
            yield "forced"
        if receipt is None:
            yield "not computed yet"
            return
        if receipt.key != job.key:
            yield self._edited_code(job, receipt) or _edited_settings(job, receipt)
        inputs = filter(None, map(self._receipt, needs))
        if receipt.inputs != inputs_digest(inputs) or receipt.key != job.key:
            yield "inputs changed"
        if not disposable:
            yield self._dependencies.reason(job, receipt)
        if checks.damaged_file(job, receipt, thorough=False):
            yield "output missing or damaged"

    def _edited_code(self, job: Job, receipt: Receipt) -> str | None:
        names = [name for name, now in job.code.items() if receipt.code.get(name, now) != now]
        if names and not receipt.sources:
            return "made by an earlier labelfold"
        edited = set()
        for name in names:
            before, now = receipt.sources[name], self._snapshot.sources(name)
            edited |= {path for path, _ in before.items() ^ now.items()} or {name.split(".")[0]}
        # A file that `depends` has gained or lost. Classes show up among the settings.
        depended = {name for name in job.code.keys() ^ receipt.code.keys() if ":" in name}
        edited |= {os.path.normpath(name.rpartition(":")[2]) for name in depended}
        return checks.changed(edited)


def _edited_settings(job: Job, receipt: Receipt) -> str | None:
    now = json.loads(json.dumps(job.settings, default=vars))
    return checks.changed(set(differences(receipt.settings, now, "settings")))


def differences(before: Any, now: Any, name: str) -> Iterator[str]:
    """The innermost keys under which two pieces of JSON differ."""
    if isinstance(before, dict) and isinstance(now, dict):
        for key in before.keys() | now.keys():
            yield from differences(before.get(key), now.get(key), f"`{key.rstrip('_')}`")
    elif before != now:
        yield name
