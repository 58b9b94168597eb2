"""What the Snakefile asks: which inputs a job has, whether it must run, and with what resources.

Every job has one extra input, the *clock*, which is rewritten at each start. A job whose receipt
holds gets all its inputs marked ancient, so Snakemake leaves it alone. Any other job finds the
clock newer than its outputs, and runs.
"""

import gc
import os
import shlex
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from snakemake.io import ancient
from snakemake.settings.types import DeploymentMethod

from labelfold.errors import LabelfoldError, suggest
from labelfold.files import write_text
from labelfold.pipeline.cache.freeze import freeze
from labelfold.pipeline.cache.freshness import Freshness
from labelfold.pipeline.cache.receipts import receipt_path
from labelfold.pipeline.cache.snapshot import Snapshot
from labelfold.pipeline.config.files import layered_config
from labelfold.pipeline.job import Job
from labelfold.pipeline.launch import fork_server, resources
from labelfold.pipeline.locations import PACKAGE_ROOT
from labelfold.pipeline.plan import Plan, dataset_files
from labelfold.pipeline.store.layout import LAYOUTS, STATE, folder_pattern

# Tells jobs on a cluster, which read the Snakefile anew, where the frozen config is.
SNAPSHOT_VARIABLE = "LABELFOLD_SNAPSHOT"
CLOCK = STATE / "clock"


class Rules:
    """One invocation of the workflow."""

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        # A large DAG is many lasting objects, which the collector would scan again and again.
        gc.set_threshold(50_000)
        self._workflow = workflow
        self._freshness = Freshness()
        self._targets: list[str] = []
        if workflow.is_main_process:
            # A config may name classes in files beside it.
            sys.path.append(str(Path.cwd()))
            with _plain_errors():
                snapshot = freeze(layered_config(config))
                write_text(CLOCK, uuid.uuid4().hex)
            os.environ[SNAPSHOT_VARIABLE] = str(snapshot.path)
        else:
            snapshot = Snapshot.load(Path(os.environ[SNAPSHOT_VARIABLE]))
        self._plan = Plan(snapshot)
        self._in_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        # Forking is unsafe with the system libraries of macOS.
        forks = workflow.is_main_process and not self._in_conda and sys.platform == "linux"
        self._socket = f"{tempfile.gettempdir()}/labelfold-{uuid.uuid4().hex}/jobs" if forks else ""
        self.studies: list[str] = list(snapshot.config.studies)
        self.default_studies: list[str] = snapshot.config.run
        self.store_models: bool = snapshot.config.store_models

    def shell_prefix(self) -> str:
        """Defines the shell function ``step``. Kept out of the rules, where paths would count."""
        python = "python" if self._in_conda else sys.executable
        launcher = str(PACKAGE_ROOT / "pipeline/launch/launcher.py")
        command = shlex.join([python, "-P", launcher, self._socket, os.environ[SNAPSHOT_VARIABLE]])
        prefix = f'set -euo pipefail; step() {{ {command} "$@"; }}; '
        return prefix.replace("{", "{{").replace("}", "}}")

    def receipts(self, step: str) -> Callable[[Any], list[str]]:
        """An input function: the receipts of the jobs needed, and the clock."""

        def receipts(wildcards: Any) -> list[str]:
            job = self._job(step, wildcards)
            with _plain_errors():
                must_run = self._workflow.is_main_process and self._freshness.must_run(job)
            # What the user forces must also redo what follows it.
            mark = str if must_run or self._workflow.dag_settings.forcerun else ancient
            clock = str(CLOCK) if must_run else ancient(str(CLOCK))
            return [*(mark(str(receipt_path(need))) for need in job.upstream()), clock]

        return receipts

    def needed(self, step: str, *patterns: str) -> Callable[[Any], list[str]]:
        """An input function: these files of each job needed that writes to their folder."""
        return lambda wildcards: [
            ancient(str(need.folder / path.name))
            for need in self._job(step, wildcards).upstream()
            for path in map(Path, patterns)
            if str(path.parent) == folder_pattern(need.step)
        ]

    def local_files(self, wildcards: Any) -> list[str]:
        """An input function: the user's files of a dataset."""
        return ancient(list(self._plan.snapshot.files[dataset_files(wildcards.dataset)]))

    def resources(self, step: str) -> dict[str, Callable[..., int]]:
        """Memory and time. Taking ``input`` makes Snakemake wait until the dataset is parsed."""

        def request(estimate: Callable[[Job, int], int]) -> Callable[..., int]:
            return lambda wildcards, input, attempt: estimate(  # noqa: A006
                self._job(step, wildcards), attempt
            )

        return {
            "mem_mb": request(resources.memory_mb),
            "runtime": request(resources.runtime_minutes),
        }

    def results(self, *studies: str) -> Callable[[Any], list[str]]:
        """An input function for a target: the final files of these studies."""

        def results(wildcards: Any) -> list[str]:
            self._targets += [study for study in studies if study not in self._targets]
            return [
                str(receipt_path(self._job(step, {"study": study})))
                for study in studies
                for step in ("tables", "report")
            ]

        return results

    def refuse_target(self, wildcards: Any) -> NoReturn:
        """An input function for a target that names no study."""
        sys.exit(
            f"Error: Unknown study {wildcards.name!r}. {suggest(wildcards.name, self.studies)}"
        )

    def start(self) -> None:
        """Called before the first job of a real run."""
        if self._socket:
            fork_server.start(Path(self._socket))
        _drop_default_rate_limit(self._workflow.scheduler)
        # If a job then fails, no table or report of earlier settings is left to mislead.
        summaries = [job for job in self._plan.planned() if "{study}" in LAYOUTS[job.step].folder]
        self._freshness.remove_outdated(summaries)

    def print_results(self) -> None:
        """Print the main table and the report's path, for each study that was asked for."""
        for study in self._targets:
            folder = self._plan.job("report", study=study).folder
            if (folder / "summary.txt").exists() and (folder / "report.html").exists():
                table = (folder / "summary.txt").read_text("utf-8").rstrip()
                print(f"\n{table}\n\nReport: {folder.resolve() / 'report.html'}\n", flush=True)

    def _job(self, step: str, wildcards: Any) -> Job:
        with _plain_errors():
            return self._plan.job(step, **dict(wildcards.items()))


def _drop_default_rate_limit(scheduler: Any) -> None:
    """Remove Snakemake's limit of 100 jobs a second, which no option turns off.

    For that limit, Snakemake 9.27 keeps one more timer thread going with each finished job. After
    a few hundred jobs they take a tenth of a core, and their cost keeps growing.
    """
    limiter = getattr(scheduler, "job_rate_limiter", None)
    if limiter is not None and (limiter.max_jobs, limiter.timespan) == (100, 1):
        scheduler.job_rate_limiter = None


@contextmanager
def _plain_errors() -> Iterator[None]:
    """End the run with one line. Snakemake would wrap any other exception in a traceback."""
    try:
        yield
    except (LabelfoldError, OSError) as error:
        sys.exit(f"Error: {error}")
