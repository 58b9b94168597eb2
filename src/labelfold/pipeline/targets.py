"""What the user has asked Snakemake for: checking the names in it, and what it forces."""

import os
import time
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from labelfold.errors import ConfigError, suggest
from labelfold.pipeline.cache.freeze import check_study
from labelfold.pipeline.cache.receipts import receipt_name
from labelfold.pipeline.job import Job
from labelfold.pipeline.plan import Plan
from labelfold.pipeline.store.layout import LAYOUTS


class Targets:
    """Turns the wildcards of paths into jobs, and keeps track of the studies that they touch.

    Attributes
    ----------
    wildcards : dict
        Those of each job that Snakemake has asked about.
    studies, shown : dict
        As ordered sets: the studies that those jobs belong to, and those asked for by name.
    """

    def __init__(self, workflow: Any, plan: Plan) -> None:
        self._workflow = workflow
        self._plan = plan
        self._jobs: dict[tuple[str, ...], Job] = {}
        self.wildcards: dict[Job, Mapping[str, str]] = {}
        self.studies: dict[str, None] = {}
        self.shown: dict[str, None] = {}

    def job(self, step: str, wildcards: Mapping[str, str]) -> Job:
        """The job of a path. Raises ``ConfigError`` if there is none, or its study cannot run."""
        key = (step, *sorted(f"{name}={value}" for name, value in wildcards.items()))
        if key not in self._jobs:
            study = self._checked_names(step, wildcards)
            self._jobs[key] = job = self._plan.job(step, **wildcards)
            self.wildcards[job] = wildcards
            if study and study not in self.studies and self._workflow.is_main_process:
                check_study(self._plan.snapshot, study)
                self.studies[study] = None
        return self._jobs[key]

    def check_file(self, path: Path) -> None:
        """Refuse a table or figure that an up-to-date study does not have."""
        check_name("file", path.name, [each.name for each in path.parent.glob("[!.]*")])

    def check_bare_name(self, name: str) -> None:
        """Refuse a target that is no study, unless it is a file of the surrounding workflow."""
        producers = sum(rule.is_producer(name) for rule in self._workflow.rules)
        if producers == 1 and name in self._workflow.dag_settings.targets:
            check_name("study", name, self._plan.studies)
            # The study's rule has been renamed by `use rule ... as`.
            raise ConfigError(f"No rule is named {name}. `snakemake --list-rules` shows them.")

    def is_forced(self, job: Job) -> bool:
        """Whether the command line forces a job. Forcing a fit forces its search."""
        steps = [job.step, "fit"] if job.step == "tune" else [job.step]
        names = [name for step in steps for name in (*LAYOUTS[step].outputs, receipt_name(step))]
        return self._workflow.dag_settings.forceall or any(
            name in self._forced or os.path.relpath(job.folder / name) in self._forced
            for name in (names if self._forced else [])
        )

    @cached_property
    def forced_at(self) -> float:
        """Now if the command line forces anything, and else 0. No earlier result may be copied."""
        settings = self._workflow.dag_settings
        return time.time() if settings.forceall or settings.forcerun or settings.forcetargets else 0

    @cached_property
    def _forced(self) -> set[str]:
        """The forced files, and the receipts' names of forced rules, which a module may rename."""
        workflow = self._workflow
        return {
            Path(workflow.get_rule(name).output.get("receipt", "")).name
            if workflow.is_rule(name)
            else os.path.relpath(name)
            for name in workflow.dag_settings.forcerun
        }

    def _checked_names(self, step: str, wildcards: Mapping[str, str]) -> str | None:
        """The study that the wildcards name, if any."""
        name = wildcards.get("study") or wildcards.get("protocol", "").partition(".")[0]
        if not name:
            sources = self._plan.snapshot.datasets
            known = [each for each in sources if step != "download" or sources[each].download]
            check_name("dataset", wildcards["dataset"], known)
            return None
        check_name("study", name, self._plan.studies)
        study = self._plan.studies[name]
        for kind in ("protocol", "dataset", "method"):
            if kind in wildcards:
                check_name(kind, wildcards[kind], getattr(study, f"{kind}s"))
        if "split" in wildcards:
            check_name("split", wildcards["split"], study.splits(wildcards["dataset"]))
        if step == "tune" and not self._plan.job("fit", **wildcards).needs.get("tune"):
            raise ConfigError(f"The study {name} does not tune {wildcards['method']}.")
        return name


def check_name(kind: str, name: str, valid: Collection[str]) -> None:
    """Refuse a name that is not among the valid ones."""
    if name not in valid:
        raise ConfigError(f"Unknown {kind} {name!r}. {suggest(name, valid)}")
