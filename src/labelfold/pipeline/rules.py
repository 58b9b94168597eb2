"""What the Snakefile asks: which inputs a job has, whether it must run, and with what resources.

Every job has one extra input, a file that is rewritten at each start. A job whose receipt holds
gets it marked ancient, so Snakemake leaves the job alone. Any other job finds that file newer than
its outputs, and runs.

The receipts of earlier jobs are never marked ancient. Snakemake does not look at a job behind one
that runs, and would pass it over unless the chain between them is unbroken.
"""

import gc
import os
import shlex
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

from snakemake.io import ancient
from snakemake.settings.types import DeploymentMethod

from labelfold.errors import ConfigError, LabelfoldError
from labelfold.files import write_text
from labelfold.pipeline.cache.freeze import freeze
from labelfold.pipeline.cache.locks import sweep_partial_files
from labelfold.pipeline.cache.receipts import receipt_path
from labelfold.pipeline.cache.snapshot import Snapshot
from labelfold.pipeline.cache.staleness import Staleness
from labelfold.pipeline.config.files import layered_config
from labelfold.pipeline.job import Job, digest
from labelfold.pipeline.launch import fork_server, resources
from labelfold.pipeline.launch.console import Console
from labelfold.pipeline.launch.reasons import Reasons
from labelfold.pipeline.launch.runner import FORCED_VARIABLE, RETRY_VARIABLE
from labelfold.pipeline.locations import LAUNCHER
from labelfold.pipeline.plan import Plan
from labelfold.pipeline.store.layout import LAYOUTS, STATE, folder_pattern
from labelfold.pipeline.targets import Targets

# Tells jobs on a cluster, which read the Snakefile anew, where the frozen config is.
SNAPSHOT_VARIABLE = "LABELFOLD_SNAPSHOT"
# And how many retries the run allows, which Snakemake keeps from them.
RETRIES_VARIABLE = "LABELFOLD_RETRIES"
STARTED = STATE / "started"


class Rules:
    """One invocation of the workflow."""

    _made: ClassVar[dict[tuple[int, str], Any]] = {}
    variables = (SNAPSHOT_VARIABLE, FORCED_VARIABLE, RETRIES_VARIABLE)

    @classmethod
    def of(cls, workflow: Any, config: Mapping[str, Any]) -> Self:
        """The one instance for a config. Snakemake reads a module anew for each ``use rule``."""
        key = id(workflow), digest(repr(config))
        if key not in cls._made:
            with _plain_errors():
                cls._made[key] = cls(workflow, config)
        return cls._made[key]

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        # A large DAG is many lasting objects, which the collector would scan again and again.
        gc.set_threshold(50_000)
        self._workflow = workflow
        if workflow.is_main_process:
            snapshot = _begin(workflow, config)
        else:
            snapshot = Snapshot.load(Path(os.environ[SNAPSHOT_VARIABLE]))
        self._plan = Plan(snapshot)
        self._targets = Targets(workflow, self._plan)
        in_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        self._in_conda = in_conda
        self._judge = partial(Staleness, snapshot, sees_packages=not in_conda)
        self._staleness = self._judge(self._targets.is_forced)
        self._reasons = Reasons(workflow, self._plan, self._staleness, self._targets)
        # Forking a process that has done numerical work is unsafe on macOS.
        forks = workflow.is_main_process and not in_conda and sys.platform == "linux"
        self._socket = f"{tempfile.gettempdir()}/labelfold-{uuid.uuid4().hex}/jobs" if forks else ""
        python = "python" if in_conda else sys.executable
        frozen = os.environ[SNAPSHOT_VARIABLE]
        self._command = shlex.join([python, "-P", LAUNCHER, self._socket, frozen])
        if workflow.is_main_process:
            Console(workflow, self._reasons, self._start, self._check_report).listen()
        self.studies: list[str] = list(snapshot.config.studies)
        self.default_studies: list[str] = snapshot.config.run
        self.store_models: bool = snapshot.config.store_models

    def step(self, wildcards: Any, output: Any) -> str:
        """The command that runs a step. Taking ``output`` keeps its paths from causing reruns."""
        if self._workflow.is_main_process:
            return self._command
        left = int(os.environ[RETRIES_VARIABLE]) + 1 - self._workflow.execution_settings.attempt
        return f"{RETRY_VARIABLE}={max(left, 0)} {self._command}"

    def receipts(self, step: str) -> Callable[[Any], list[str]]:
        """An input function: the receipts of the jobs needed, and the mark of this run's start."""

        def receipts(wildcards: Any) -> list[str]:
            job = self._job(step, wildcards)
            with _plain_errors():
                must_run = self._workflow.is_main_process and self._must_run(job, wildcards)
            paths = [os.path.relpath(receipt_path(need)) for need in job.upstream()]
            return [*paths, str(STARTED) if must_run else ancient(str(STARTED))]

        return receipts

    def needed(self, step: str, *patterns: str) -> Callable[[Any], list[str]]:
        """An input function: these files of each job needed that writes to their folder."""
        files = [pattern.rpartition("/") for pattern in patterns]
        return lambda wildcards: [
            ancient(f"{os.path.relpath(need.folder)}/{name}")
            for need in self._job(step, wildcards).upstream()
            for folder, _, name in files
            if folder == folder_pattern(need.step)
        ]

    def local_files(self, step: str) -> Callable[[Any], list[str]]:
        """An input function: a local dataset's files, or those that ``depends`` names."""
        return lambda wildcards: [
            ancient(path)
            for name in self._job(step, wildcards).code
            if name.startswith("file:")
            for path in self._plan.snapshot.files[name]
        ]

    def threads(self, step: str) -> Callable[[Any], int]:
        """The ``threads`` of a job's method."""
        return lambda wildcards: self._job(step, wildcards).options["threads"]

    def resources(self, step: str) -> dict[str, Callable[..., int | str | None]]:
        """Memory and time, and whatever a method's ``resources`` name. None asks for nothing."""
        config = self._plan.snapshot.config
        estimates = {
            "mem_mb": (resources.memory_mb, config.max_request.memory_mb),
            "runtime": (resources.runtime_minutes, config.max_request.runtime_minutes),
        }

        def request(name: str) -> Callable[..., int | str | None]:
            # Taking ``input`` makes Snakemake wait until the dataset is parsed.
            def amount(wildcards: Any, input: Any, attempt: int) -> int | str | None:  # noqa: A002
                job = self._job(step, wildcards)
                own = job.options.get("resources", {})
                if name in own or name not in estimates:
                    return own.get(name)
                estimate, cap = estimates[name]
                return min(cap, estimate(job, attempt))

            return amount

        methods = config.methods.values() if "{method}/{split}" in LAYOUTS[step].folder else []
        names = [*estimates, *(name for method in methods for name in method.resources)]
        return {name: request(name) for name in names}

    def environment(self, step: str, default: str) -> Callable[[Any], str]:
        """The conda environment of a job's method: its own, or else ``default``."""

        def environment(wildcards: Any) -> str:
            own = getattr(self._job(step, wildcards).settings, "conda", None)
            # Snakemake would look for a relative path beside the rule.
            return str(Path(own).absolute()) if own and Path(own).exists() else own or default

        return environment

    def results(self, *studies: str) -> Callable[[Any], list[str]]:
        """An input function for a target: the final files of these studies."""

        def results(wildcards: Any) -> list[str]:
            self._targets.shown.update(dict.fromkeys(studies))
            jobs = [
                self._job(step, {"study": study})
                for study in studies
                for step in ("tables", "report")
            ]
            return [os.path.relpath(receipt_path(job)) for job in jobs]

        return results

    def folder_receipt(self, wildcards: Any) -> str:
        """An input function for one table or figure: the receipt of the job that writes it."""
        job = self._job(wildcards.kind, {"study": wildcards.study})
        with _plain_errors():
            if not self._staleness.reason(job):
                self._targets.check_file(job.folder / wildcards.kind / wildcards.name)
        # Snakemake forbids an output within another job's directory, which would delete it. Here
        # that job comes first, and writes the file.
        self._workflow.dag.check_directory_outputs = lambda: None
        return os.path.relpath(receipt_path(job))

    def refuse_target(self, wildcards: Any) -> str:
        """An input function for a target that names no study."""
        with _plain_errors():
            self._targets.check_bare_name(wildcards.name)
        # Another rule makes it, and an input that nothing makes leaves the field to that rule.
        return str(STATE / "no such study")

    def _must_run(self, job: Job, wildcards: Any) -> bool:
        reason = self._staleness.reason(job)
        if job.step == "download" and not self._staleness.reason(self._job("parse", wildcards)):
            return False
        if not reason:
            self._staleness.put_times_in_order(job)
            return False
        if getattr(job.settings, "conda", None) and not self._in_conda:
            raise ConfigError(
                f"The method {wildcards.method} has a conda environment of its own. Add "
                "`--software-deployment-method conda`."
            )
        if self._workflow.touch:
            raise ConfigError(
                f"--touch cannot vouch for {os.path.relpath(job.folder)} ({reason}): results count "
                "by their checksums, not by their times. Nothing was changed. Undo the edit, or "
                "run without --touch."
            )
        self._staleness.make_older(job, STARTED.stat().st_mtime_ns)
        return True

    def _start(self) -> None:
        """Called before the first job of a real run."""
        os.environ[FORCED_VARIABLE] = str(self._targets.forced_at)
        os.environ[RETRIES_VARIABLE] = str(self._workflow.execution_settings.retries)
        sweep_partial_files()
        if self._socket:
            fork_server.start(Path(self._socket))
        _drop_default_rate_limit(self._workflow.scheduler)
        # If a job then fails, no table or report of earlier settings is left to mislead.
        summaries = [job for job in self._plan.planned() if "{study}" in LAYOUTS[job.step].folder]
        self._staleness.remove_outdated(summaries)

    def _check_report(self) -> None:
        """``--report`` takes whatever is on disk. Judged anew, since a run may have come first."""
        with _plain_errors():
            self._judge().refuse_stale(self._plan.planned(), "make the report")

    def _job(self, step: str, wildcards: Any) -> Job:
        with _plain_errors():
            return self._targets.job(step, dict(wildcards.items()))


def _begin(workflow: Any, config: Mapping[str, Any]) -> Snapshot:
    """Freeze the config, and leave word of this run for its jobs."""
    if workflow.modifier.path_modifier.replace_prefix(f"{STATE}", "output") != f"{STATE}":
        raise ConfigError("labelfold writes to results/. Use the module without a prefix.")
    # A config may name classes in files beside it.
    sys.path.append(str(Path.cwd()))
    # A workflow that has read config.yaml itself hands over the part that is labelfold's.
    is_read = Path("config.yaml").resolve() in {
        Path(each).resolve() for each in workflow.configfiles
    }
    # Snakemake sets this flag for a module that is given `config:`, even an empty one.
    is_handed_over = bool(config) or workflow.modifier.skip_configfile
    snapshot = freeze(layered_config(config, read_own=not (is_read and is_handed_over)))
    write_text(STARTED, uuid.uuid4().hex)
    os.environ[FORCED_VARIABLE] = os.environ[RETRIES_VARIABLE] = "0"
    os.environ[SNAPSHOT_VARIABLE] = str(snapshot.path)
    return snapshot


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
