"""Tests, tables, figures and page from an unpacked archive's metrics. No method's code is run."""

from contextlib import chdir
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from labelfold.errors import ConfigError, LabelfoldError
from labelfold.pipeline.archive.layout import ARCHIVED, CONFIG, MANIFEST, REDRAWN
from labelfold.pipeline.cache.fingerprints import Fingerprint
from labelfold.pipeline.cache.freeze import take_snapshot
from labelfold.pipeline.cache.staleness import differences
from labelfold.pipeline.config.checks import checked_config
from labelfold.pipeline.config.files import read_config
from labelfold.pipeline.job import Job
from labelfold.pipeline.plan import Plan, step_module
from labelfold.pipeline.store.versions import read_json

# The keys of a study and of a method that leave its metrics as they are.
_PRESENTATION = {
    "studies": {"title", "description", "tests", "tables", "figures", "published"},
    "methods": {"title", "latex_title"},
}


def redraw_study(folder: Path) -> Path:
    """Redraw as the folder's config.yaml now asks. Returns where the files went."""
    if not (folder / MANIFEST).is_file():
        raise LabelfoldError(
            f"There is no {folder / MANIFEST}. Unzip a file of `labelfold archive`, and give the "
            "folder that holds its README.md."
        )
    with chdir(folder):
        manifest, raw = read_json(MANIFEST), read_config(CONFIG)
        if edited := sorted(differences(_protocol(manifest["config"]), _protocol(raw), "config")):
            raise ConfigError(
                f"{edited[0]} in {CONFIG} is not what the archived metrics were made with. "
                "Undo the edit, or use `labelfold run`."
            )
        # No result is filed under a key, so the code needs no fingerprints.
        snapshot = take_snapshot(raw, lambda name: Fingerprint("", {}))
        # The data and the methods' packages may be missing, but published figures are needed.
        problems = {k: v for k, v in snapshot.problems.items() if k.startswith("file:published")}
        plan = Plan(snapshot.model_copy(update={"problems": problems}))
        REDRAWN.mkdir(exist_ok=True)
        for step in ("compare", "tables", "figures", "report"):
            import_module(step_module(step)).run(_moved(plan.job(step, study=manifest["study"])))
    return folder / REDRAWN


def _protocol(raw: dict[str, Any]) -> dict[str, Any]:
    """All of a config that may bear on the metrics."""
    ignored = {section: {"__all__": keys} for section, keys in _PRESENTATION.items()}
    return checked_config(raw).model_dump(mode="json", by_alias=True, exclude=ignored)


def _moved(job: Job) -> Job:
    if job.step == "collect":
        return replace(job, folder=ARCHIVED.absolute())
    needs = {role: list(map(_moved, jobs)) for role, jobs in job.needs.items()}
    return replace(job, folder=REDRAWN.absolute(), needs=needs)
