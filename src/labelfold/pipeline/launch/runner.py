"""Running one job: verify its inputs, do the step, write the receipt."""

import logging
import re
import sys
import time
from importlib import import_module
from pathlib import Path

from labelfold.errors import LabelfoldError
from labelfold.files import remove_partial
from labelfold.pipeline.cache.receipts import (
    inputs_digest,
    receipt_path,
    verified_receipt,
    write_receipt,
)
from labelfold.pipeline.cache.snapshot import Snapshot
from labelfold.pipeline.job import Job
from labelfold.pipeline.locations import PACKAGE_ROOT, is_installed
from labelfold.pipeline.plan import Plan, step_module
from labelfold.pipeline.store.layout import LAYOUTS

logger = logging.getLogger(__name__)


def run_job(snapshot: Snapshot, job: Job) -> None:
    """Do a job.

    A step's ``run(job)`` writes the outputs of its layout, and may return facts to keep in the
    receipt. Those under ``files`` are further files that it wrote.
    """
    started = time.perf_counter()
    receipt_path(job).unlink(missing_ok=True)
    outputs = [job.folder / name for name in LAYOUTS[job.step].outputs]
    for path in [*outputs, receipt_path(job)]:
        remove_partial(path)
    snapshot.check_unchanged(job)
    receipts = {need: verified_receipt(need) for need in job.upstream()}
    facts = import_module(step_module(job.step)).run(job) or {}
    snapshot.check_unchanged(job)
    files = facts.pop("files", [])
    for path in outputs:
        files += [each for each in path.rglob("*") if each.is_file()] if path.is_dir() else [path]
    inputs = inputs_digest(r for need, r in receipts.items() if not LAYOUTS[need.step].disposable)
    write_receipt(job, files, inputs, facts, _unforeseen_imports(snapshot, job))
    logger.info(
        "Finished %s for %s in %.2f s.", job.step, job.folder, time.perf_counter() - started
    )


def _unforeseen_imports(snapshot: Snapshot, job: Job) -> list[Path]:
    """The user's modules that no fingerprint found, such as those behind a changed ``sys.path``."""
    foreseen = {path for name in job.code for path in snapshot.files[name]}
    files = {
        getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())
    }
    # Thousands of modules are loaded, so a test on the text comes first.
    paths = [Path(file) for file in files - foreseen if file and "site-packages" not in file]
    return [
        path
        for path in paths
        if not is_installed(path) and path.is_file() and PACKAGE_ROOT not in path.resolve().parents
    ]


def main(snapshot_path: str, step: str, *values: str) -> None:
    """Run the job of a step whose wildcards, in the order of its folder, have these values."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("labelfold").setLevel(logging.INFO)
    # A config may name classes in files beside it.
    sys.path.append(str(Path.cwd()))
    try:
        snapshot = Snapshot.load(Path(snapshot_path))
        wildcards = dict(zip(re.findall(r"{(\w+)}", LAYOUTS[step].folder), values, strict=True))
        run_job(snapshot, Plan(snapshot).job(step, **wildcards))
    except LabelfoldError as error:
        sys.exit(f"Error: {error}")
