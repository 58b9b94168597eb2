"""Writing the archive of a study whose results are up to date."""

import json
import platform
import sys
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Template

from labelfold import __version__
from labelfold.errors import ConfigError, LabelfoldError
from labelfold.files import atomic_path
from labelfold.pipeline.archive import environment
from labelfold.pipeline.archive.inputs import Input, config_of, inputs_of
from labelfold.pipeline.archive.layout import ARCHIVED, CONFIG, MANIFEST
from labelfold.pipeline.cache.checks import verified_receipt
from labelfold.pipeline.cache.freeze import freeze
from labelfold.pipeline.cache.receipts import Receipt, read_receipt, receipt_path
from labelfold.pipeline.cache.staleness import Staleness
from labelfold.pipeline.config.files import layered_config
from labelfold.pipeline.plan import Plan
from labelfold.pipeline.store.layout import RESULTS
from labelfold.pipeline.store.versions import FORMAT_KEY, FORMAT_VERSION
from labelfold.pipeline.targets import check_name


def pack_study(
    name: str, out: Path, overrides: Mapping[str, Any], *, with_data: bool = False
) -> list[Input]:
    """Archive a study of the current folder. Returns the user's files, packed or left out."""
    if out.suffix.lower() != ".zip":
        raise LabelfoldError(f"--out must end in .zip, unlike {out}.")
    if not RESULTS.is_dir():
        raise LabelfoldError(f"There is no {RESULTS}/ here. Go to the folder where the study ran.")
    # A config may name classes in files beside it.
    sys.path.append(str(Path.cwd()))
    raw = layered_config(overrides)
    plan = Plan(freeze(raw))
    check_name("study", name, plan.studies)
    study = plan.studies[name]
    summaries = [plan.job(step, study=name) for step in ("tables", "report")]
    # An upgrade since the run does not matter, for the archive pins the versions that were used.
    Staleness(plan.snapshot, sees_packages=False).refuse_stale(plan.planned(), f"archive {name}")
    folder = summaries[0].folder
    results = [
        file
        for job in plan.planned()
        if job.folder == folder
        for file in verified_receipt(job).files
    ]
    receipts = list(filter(None, (read_receipt(receipt_path(job)) for job in plan.planned())))
    inputs = inputs_of(plan.snapshot, study, receipts, with_data=with_data)
    config, versions = config_of(study, raw), _versions(receipts)
    manifest = {
        "study": name,
        "labelfold": __version__,
        "python": platform.python_version(),
        "platform": platform.platform(),
        "versions": versions,
        "config": config,
        "files": [each._asdict() for each in inputs],
        "downloads": {
            dataset: source.download
            for dataset in study.datasets
            if (source := plan.snapshot.datasets[dataset]).download
        },
    }
    readme = Template(Path(__file__).with_name("readme.md.jinja").read_text("utf-8"))
    embeds = any(job.step == "embed" for job in plan.planned())
    contents: dict[Path, str | bytes | Path] = {
        Path("README.md"): readme.render(manifest, title=study.entry.title or name),
        CONFIG: yaml.safe_dump(config, sort_keys=False, allow_unicode=True),
        MANIFEST: json.dumps({FORMAT_KEY: FORMAT_VERSION, **manifest}, indent=1, default=str),
        ARCHIVED / "checksums.sha256": _lines(
            f"{each.checksum}  {each.packed_as or each.path}" for each in inputs
        ),
        ARCHIVED / environment.WHEEL: environment.wheel(),
        **_requirements(versions, embeds=embeds),
        **{ARCHIVED / file: folder / file for file in results},
    }
    _write(out, contents, inputs)
    return inputs


def _versions(receipts: list[Receipt]) -> dict[str, list[str]]:
    """The versions that each module had in the jobs, in the order in which they came into use."""
    versions: dict[str, dict[str, None]] = {}
    for receipt in sorted(receipts, key=lambda each: each.finished):
        for module, version in (receipt.libraries | receipt.packages).items():
            if version:
                versions.setdefault(module, {})[version] = None
    return {module: list(versions[module]) for module in sorted(versions)}


def _requirements(versions: dict[str, list[str]], *, embeds: bool) -> dict[Path, str]:
    """One file for labelfold, enough to redraw, and one that adds the methods' packages."""
    used = {module: found[-1] for module, found in versions.items()}
    providers = {module: environment.distributions_of(module) for module in used}
    roots = [name for names in providers.values() for name in names]
    ours = environment.pins(["labelfold"], used)
    others = environment.pins([*roots, *["labelfold[embed]"] * embeds], used)
    lines = [line for name, line in others.items() if name not in ours]
    lines += [f"# The module {m} had version {used[m]}." for m in used if not providers[m]]
    return {
        ARCHIVED / "requirements.txt": _lines(
            [f"./{ARCHIVED}/{environment.WHEEL}", *ours.values()]
        ),
        ARCHIVED / "requirements-rerun.txt": _lines(["-r requirements.txt", *lines]),
    }


def _write(out: Path, contents: dict[Path, str | bytes | Path], inputs: list[Input]) -> None:
    for each in inputs:
        # A method that reads config.yaml finds the archive's.
        if each.packed_as and Path(each.packed_as) != CONFIG:
            if Path(each.packed_as) in contents:
                raise ConfigError(f"Two files would be {each.packed_as}. Rename {each.path}.")
            contents[Path(each.packed_as)] = Path(each.path)
    with (
        atomic_path(out) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for name, content in contents.items():
            if isinstance(content, Path):
                archive.write(content, name)
            else:
                archive.writestr(name.as_posix(), content)


def _lines(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
