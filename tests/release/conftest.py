"""Each released labelfold, taken from git history."""

import os
import pickle
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock

RELEASES = [
    "1515318",
    "83afd18",
]
ROOT = Path(__file__).parents[2]


@dataclass
class Checkout:
    root: Path

    def python(self, *arguments, cwd):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=cwd,
            env=os.environ | {"PYTHONPATH": str(self.root / "src"), "OMP_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    def snakemake(self, *arguments, cwd):
        snakefile = self.root / "Snakefile"
        return self.python("-m", "snakemake", "-s", snakefile, "--cores=1", *arguments, cwd=cwd)

    def labelfold(self, *arguments, cwd):
        return self.python("-c", "from labelfold.cli import main; main()", *arguments, cwd=cwd)


@pytest.fixture(scope="session")
def today():
    return Checkout(ROOT)


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """Fill a folder only once, however many processes run the tests."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def once(name, fill):
        folder, done = base / name, base / f"{name}.done"
        with FileLock(base / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                fill(folder)
                done.touch()
        return folder

    return once


@pytest.fixture(scope="session", params=RELEASES)
def release(request, once):
    archive = ["git", "-C", ROOT, "archive", request.param]
    if (
        not shutil.which("git")
        or (found := subprocess.run(archive, capture_output=True)).returncode
    ):
        pytest.skip(f"there is no git history with {request.param}")

    def unpack(folder):
        subprocess.run(["tar", "-x"], input=found.stdout, cwd=folder, check=True)

    return Checkout(once(request.param, unpack))


@pytest.fixture(scope="session")
def recorded(release, once):
    """What ``usage.py`` leaves when it runs on the release."""

    def record(folder):
        release.python("-P", Path(__file__).with_name("usage.py"), folder, cwd=folder)

    folder = once(f"{release.root.name}-usage", record)
    return pickle.loads((folder / "recorded.pickle").read_bytes())
