"""What a run says about itself in a few lines: why jobs will run, what is older, what came out."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from labelfold.data.tables.cells import listed
from labelfold.pipeline.cache.receipts import receipt_path
from labelfold.pipeline.cache.reuse import ResultIndex
from labelfold.pipeline.cache.staleness import Staleness
from labelfold.pipeline.config.idle import idle_settings
from labelfold.pipeline.job import Job
from labelfold.pipeline.plan import Plan
from labelfold.pipeline.targets import Targets

_MOST_LINES, _MOST_NAMES = 8, 4
# The costly steps, by which a cause is measured.
_NOUNS = {"fit": ("fit", "fits"), "tune": ("search", "searches")}


class Reasons:
    """Puts into words what Snakemake's DAG holds. Ask only once that is built."""

    def __init__(self, workflow: Any, plan: Plan, staleness: Staleness, targets: Targets) -> None:
        self._workflow = workflow
        self._plan = plan
        self._staleness = staleness
        self._targets = targets

    def of_outputs(self, outputs: Iterable[str]) -> str | None:
        """Why the job with these outputs runs, if that is for a reason of labelfold's."""
        jobs = [self._by_receipt[name] for name in outputs if name in self._by_receipt]
        return self._staleness.reason(jobs[0]) if jobs else None

    def notices(self) -> Iterator[str]:
        """Settings without effect, and results that older libraries made."""
        for study in self._targets.studies:
            yield from (f"Warning: {each}" for each in idle_settings(self._plan.studies[study]))
        older = defaultdict(list)
        for job in self._targets.wildcards:
            if job.step == "fit" and (upgrades := self._staleness.upgrades(job)):
                older[upgrades].append(job)
        if older:
            yield "These results are kept, though their libraries have changed since:"
            yield from self._lines(older)
            yield "To redo them, set `rerun_after_upgrade: true`."

    def why(self) -> Iterator[str]:
        """One line for each cause, with the costliest jobs that it brings about."""
        causes = defaultdict(list)
        dag = self._workflow.dag
        for planned in dag.needrun_jobs():
            if job := self._by_receipt.get(planned.output.get("receipt")):
                cause = self._staleness.reason(job) or ", ".join(dag.reason(planned).get_names())
                causes[cause].append(job)
        if causes:
            yield "Why jobs will run:"
            yield from self._lines(causes, self._copies(causes.values()))

    def results(self) -> Iterator[str]:
        """The main table and the report's path, for each study that was asked for by name."""
        for study in self._targets.shown:
            folder = self._plan.job("report", study=study).folder
            if (folder / "summary.txt").exists() and (folder / "report.html").exists():
                table = (folder / "summary.txt").read_text("utf-8").rstrip()
                yield f"\n{table}\n\nReport: {folder.resolve() / 'report.html'}\n"

    @cached_property
    def _by_receipt(self) -> dict[str, Job]:
        return {os.path.relpath(receipt_path(job)): job for job in self._plan.planned()}

    def _copies(self, groups: Iterable[list[Job]]) -> set[Job]:
        """The costly jobs that will find their result under another name."""
        index, keys, copies = ResultIndex(self._targets.forced_at), set(), set()
        for job in (job for group in groups for job in group if job.step in _NOUNS):
            if job.key in keys or index.hits(job):
                copies.add(job)
            keys.add(job.key)
        return copies

    def _lines(self, causes: Mapping[str, list[Job]], copies: Iterable[Job] = ()) -> Iterator[str]:
        copied = set(copies)
        ordered = sorted(causes, key=lambda cause: (-len(causes[cause]), cause))
        for cause in ordered[:_MOST_LINES]:
            jobs = [job for job in causes[cause] if job.step in _NOUNS] or causes[cause]
            yield f"  {self._subjects(jobs)}: {cause}, {_amount(jobs, copied)}"
        if rest := ordered[_MOST_LINES:]:
            yield f"  and {sum(len(causes[cause]) for cause in rest)} jobs for other reasons"

    def _subjects(self, jobs: list[Job]) -> str:
        """The methods of the jobs, or else their datasets, or else their studies."""
        wildcards = [self._targets.wildcards[job] for job in jobs]
        kind = next(k for k in ("method", "dataset", "study") if any(k in w for w in wildcards))
        # The points of a sweep are one method.
        names = {each[kind].partition(".")[0] for each in wildcards if kind in each}
        return listed(sorted(names), _MOST_NAMES)


def _amount(jobs: list[Job], copies: set[Job]) -> str:
    if jobs[0].step not in _NOUNS:
        return f"{len(jobs)} {'job' if len(jobs) == 1 else 'jobs'} and no fit"
    parts = []
    for step, (one, many) in _NOUNS.items():
        counts = Counter(job in copies for job in jobs if job.step == step)
        if total := counts.total():
            copied = f" ({counts[True]} copied from equal jobs)" if counts[True] else ""
            parts.append(f"{total} {one if total == 1 else many}{copied}")
    return " and ".join(parts)
