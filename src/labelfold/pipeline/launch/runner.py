"""Running one job: verify its inputs, copy an equal result or do the step, write the receipt."""

import json
import logging
import os
import platform
import re
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

import labelfold
from labelfold.files import remove, remove_partial
from labelfold.pipeline.cache import checks
from labelfold.pipeline.cache.locks import key_lock
from labelfold.pipeline.cache.packages import (
    counts_as_package,
    library_version,
    used_libraries,
    version_of,
)
from labelfold.pipeline.cache.receipts import Receipt, inputs_digest, manifest, receipt_path
from labelfold.pipeline.cache.reuse import ResultIndex
from labelfold.pipeline.cache.snapshot import Snapshot
from labelfold.pipeline.cache.tracing import Trace, read_trace, start_tracing
from labelfold.pipeline.cache.tracing.sitecustomize import state_of
from labelfold.pipeline.job import Job
from labelfold.pipeline.launch.worker import (
    OutOfMemoryError,
    call_in_worker,
    cause_of,
    is_permanent,
)
from labelfold.pipeline.plan import Plan, step_module
from labelfold.pipeline.store.layout import LAYOUTS, MODEL

# When a run that forces jobs began. It copies no result from before.
FORCED_VARIABLE = "LABELFOLD_FORCED_AT"
# How often a cluster would still try the job again, each time with more memory.
RETRY_VARIABLE = "LABELFOLD_RETRIES_LEFT"

logger = logging.getLogger(__name__)


def main(snapshot_path: str, step: str, *values: str) -> None:
    """Run the job of a step whose wildcards, in the order of its folder, have these values."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("labelfold").setLevel(logging.INFO)
    # A config may name classes in files beside it.
    sys.path.append(str(Path.cwd()))
    # Snakemake tells the BLAS libraries how many threads the job has, but not joblib's n_jobs=-1.
    os.environ.setdefault("LOKY_MAX_CPU_COUNT", os.environ.get("OMP_NUM_THREADS", "1"))
    snapshot = Snapshot.load(Path(snapshot_path))
    wildcards = dict(zip(re.findall(r"{(\w+)}", LAYOUTS[step].folder), values, strict=True))
    run_job(snapshot, Plan(snapshot).job(step, **wildcards), isolated=True)


def run_job(snapshot: Snapshot, job: Job, *, isolated: bool = False) -> None:
    """Do a job. If ``isolated``, the step runs in a process of its own, timed and traced.

    A step's ``run(job)`` writes the outputs of its layout, and may return facts to keep in the
    receipt. Those under ``files`` are further files that it wrote.
    """
    with key_lock(job):
        started = time.perf_counter()
        receipt_path(job).unlink(missing_ok=True)
        outputs = [job.folder / name for name in LAYOUTS[job.step].outputs]
        for path in [*outputs, receipt_path(job)]:
            remove_partial(path)
        if "store_model" in job.options:
            remove(job.folder / MODEL)
        snapshot.check_unchanged(job)
        read = {need: checks.verified_receipt(need) for need in job.upstream()}
        inputs = inputs_digest(r for need, r in read.items() if not LAYOUTS[need.step].disposable)
        index = ResultIndex(float(os.environ.get(FORCED_VARIABLE, 0)))
        if folder := index.restore(job, inputs):
            logger.info("Copied the equal result of %s.", os.path.relpath(folder))
            return
        facts, trace = _do_step(job, isolated)
        snapshot.check_unchanged(job)
        receipt = _receipt(snapshot, job, inputs, facts, trace)
        checks.check_code_unedited(receipt)
        receipt.write(receipt_path(job))
        seconds = time.perf_counter() - started
        logger.info("Finished %s for %s in %.2f s.", job.step, os.path.relpath(job.folder), seconds)


def _do_step(job: Job, isolated: bool) -> tuple[dict[str, Any], Trace]:
    job.folder.mkdir(parents=True, exist_ok=True)
    log = job.folder / f".partial-{os.getpid()}-trace"

    def work() -> dict[str, Any]:
        step = import_module(step_module(job.step))
        if isolated and _named_packages(job):
            start_tracing(log)
        return {**(step.run(job) or {}), "libraries": used_libraries()}

    try:
        facts = call_in_worker(work, job.options.get("timeout_minutes")) if isolated else work()
    except Exception as error:
        if job.options.get("on_failure") != "mark" or not is_permanent(error):
            raise
        if isinstance(error, OutOfMemoryError) and os.environ.get(RETRY_VARIABLE, "0") != "0":
            raise
        logger.warning("Marked as failed: %s", cause_of(error))
        facts = import_module(step_module(job.step)).mark_failed(job, cause_of(error))
    finally:
        trace = read_trace(log)
        log.unlink(missing_ok=True)
    return facts, trace


def _receipt(
    snapshot: Snapshot, job: Job, inputs: str, facts: dict[str, Any], trace: Trace
) -> Receipt:
    outputs = [*(job.folder / name for name in LAYOUTS[job.step].outputs), *facts.pop("files", [])]
    imported = filter(counts_as_package, sorted(trace.packages | _named_packages(job)))
    packages = {name: version_of(name) for name in imported}
    libraries = {name: library_version(name) for name in facts.pop("libraries", used_libraries())}
    if job.step == "fit":
        facts["versions"] = json.dumps(_versions(libraries | packages))
    return Receipt(
        job.key,
        job.settings,
        job.code,
        inputs,
        manifest(job.folder, outputs),
        facts,
        paths=_outside_key(snapshot, job, trace.paths),
        listings=trace.listings,
        sources={name: snapshot.sources(name) for name in job.code},
        packages=packages,
        libraries=libraries,
        failed_under=checks.limits_of(job) if facts.get("failure") else None,
        finished=time.time(),
    )


def _outside_key(snapshot: Snapshot, job: Job, read: dict[str, str]) -> dict[str, str]:
    """What was read, without the files that the key covers."""
    covered = {
        (Path(path).resolve(), version)
        for name in job.code
        for path, checksum in snapshot.files[name].items()
        if os.path.relpath(path) in read
        # A comment may have changed meanwhile, but not an edit have come and gone.
        for version in (checksum, state_of(path))
    }
    return {
        name: checksum
        for name, checksum in sorted(read.items())
        if (Path(name).resolve(), checksum) not in covered
    }


def _named_packages(job: Job) -> set[str]:
    """The top-level modules of the classes and functions that are not labelfold's."""
    return {name.partition(".")[0] for name in job.code if ":" not in name} - {"labelfold"}


def _versions(packages: dict[str, str]) -> dict[str, str]:
    versions = {"python": platform.python_version(), "labelfold": labelfold.__version__}
    versions |= {"numba": version_of("numba"), **packages}
    return {name: version for name, version in versions.items() if version}
