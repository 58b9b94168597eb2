"""What pip needs to rebuild this environment: labelfold as a wheel, and pins of all the rest."""

import base64
import hashlib
import io
import json
import re
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from labelfold import __version__
from labelfold.pipeline.cache.packages import providers_of
from labelfold.pipeline.locations import PACKAGE_ROOT, WORKFLOW_ROOT

WHEEL = f"labelfold-{__version__}-py3-none-any.whl"
# As pyproject.toml has them packaged.
_WORKFLOW = ("Snakefile", "config.yaml", "envs/environment.yaml", "profiles", "workflow")


def wheel() -> bytes:
    """The labelfold that is running. No registry has it, and a checkout may have been edited."""
    sources = {PACKAGE_ROOT: "labelfold"}
    sources |= {WORKFLOW_ROOT / name: f"labelfold/_workflow/{name}" for name in _WORKFLOW}
    files = {
        f"{target}{str(path).removeprefix(str(source))}": path.read_bytes()
        for source, target in sources.items()
        for path in (source, *sorted(source.rglob("*")))
        if path.is_file() and "__pycache__" not in path.parts
    }
    installed, about = metadata.distribution("labelfold"), f"labelfold-{__version__}.dist-info"
    described = installed.read_text("METADATA") or ""
    texts = {
        "METADATA": re.sub(r"(?m)^Version: .*", f"Version: {__version__}", described, count=1),
        "entry_points.txt": installed.read_text("entry_points.txt") or "",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files |= {f"{about}/{name}": text.encode() for name, text in texts.items()}
    record = [f"{name},sha256={_hash(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{about}/RECORD"] = "".join([*record, f"{about}/RECORD,,\n"]).encode()
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def pins(roots: Iterable[str], used: Mapping[str, str]) -> dict[str, str]:
    """A line of a requirements file for ``roots`` and for all that they need, by name.

    Versions are those installed, unless ``used`` has the one that a module had in the jobs.
    """
    recorded = {}
    for module, version in used.items():
        if len(names := distributions_of(module)) == 1:
            recorded[names[0]] = version
    lines, seen, pending = {}, set(), list(map(Requirement, roots))
    while pending:
        wanted = pending.pop()
        name, extras = canonicalize_name(wanted.name), ("", *sorted(wanted.extras))
        if (name, extras) in seen:
            continue
        seen.add((name, extras))
        with suppress(metadata.PackageNotFoundError):
            found = metadata.distribution(name)
            lines[str(name)] = _pin(name, recorded.get(name, found.version), found)
            pending += [
                each
                for each in map(Requirement, found.requires or [])
                if not each.marker or any(each.marker.evaluate({"extra": e}) for e in extras)
            ]
    return {name: lines[name] for name in sorted(lines.keys() - {"labelfold"})}


def distributions_of(module: str) -> list[str]:
    """The names under which pip knows a top-level module."""
    return sorted({canonicalize_name(each.name) for each, _ in providers_of(module)})


def _pin(name: str, version: str, found: metadata.Distribution) -> str:
    origin = json.loads(found.read_text("direct_url.json") or "{}")
    if repository := origin.get("vcs_info"):
        folder = f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else ""
        return f"{name} @ {repository['vcs']}+{origin['url']}@{repository['commit_id']}{folder}"
    # A build such as +cpu is not on every index, and pip takes any build of the public version.
    public, _, build = version.partition("+")
    if origin:
        # A stranger's package may bear its name.
        return f"# {name}=={public} came from a folder or file. Ask the author for it."
    return f"{name}=={public}" + (f"  # +{build}" if build else "")


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
