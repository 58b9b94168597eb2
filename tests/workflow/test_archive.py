"""An archive gives equal tables in a new environment, redrawn or rerun."""

import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from importlib import metadata

import pandas as pd
import pytest
import yaml

from labelfold.errors import ConfigError
from labelfold.files import sha256_of
from labelfold.pipeline.archive.redraw import redraw_study
from tests.workflow.project import PACKAGES

CLI = ("-P", "-c", "from labelfold.cli import main; main()")
WRAPPER = """
import sys
from pathlib import Path
sys.path.append("../elsewhere")
import far, rival

class Wrapper(Mine):
    def decision_function(self, X):
        Path(".env").read_text()
        shift = rival.SHIFT + far.SHIFT + float(Path("shift.txt").read_text())
        return super().decision_function(X) - shift
"""


def new_environment(folder, wheel):
    """It has the archive's labelfold and borrows our libraries, but lacks the rival."""
    venv.create(folder, symlinks=True)
    install = [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install"]
    subprocess.run([*install, "--no-deps", "--no-compile", wheel], check=True, capture_output=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return packages


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def test_redrawing_and_rerunning_in_a_new_environment(project, tmp_path):
    project.use(WRAPPER, wrapper={})
    project.set("studies.small.methods", ["wrapper", "br"])
    project.set("mirror", "private")
    project.install("rival", "1.0", "SHIFT = 0.1")
    for name, text in {"shift.txt": "0.1", ".env": "", "../elsewhere/far.py": "SHIFT = 0"}.items():
        project.write(name, text)
    refusal = project.snakemake("archive", "small", "--out=s.zip", program=CLI, succeeds=False)
    assert "Cannot archive small" in refusal
    assert not (project.folder / "s.zip").exists()
    project.settle("report")
    output = project.snakemake("archive", "small", "--out=s.zip", program=CLI)
    assert "Only as checksums (data): first.csv" in output
    assert project.pending() == set()

    there = tmp_path / "colleague/study"
    with zipfile.ZipFile(project.folder / "s.zip") as archive:
        archive.extractall(there)
    own = {"custom.py", "own.py", "far.py", "shift.txt"}
    assert set(os.listdir(there)) == {"README.md", "config.yaml", "archived", *own}  # noqa: PTH208
    config = yaml.safe_load((there / "config.yaml").read_text())
    assert "mirror" not in config
    assert set(config["methods"]) == {"wrapper", "br"}
    checksums = (there / "archived/checksums.sha256").read_text()
    assert f"{sha256_of(project.folder / 'first.csv')}  first.csv\n" in checksums
    wheel, *pins = (there / "archived/requirements.txt").read_text().splitlines()
    assert {f"{name}=={metadata.version(name)}" for name in ("numpy", "pillow")} <= set(pins)
    further = (there / "archived/requirements-rerun.txt").read_text()
    assert further == "-r requirements.txt\nrival==1.0\n"

    packages = new_environment(tmp_path / "env", there / wheel)
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}

    def labelfold(*arguments):
        command = [tmp_path / "env/bin/labelfold", *arguments]
        done = subprocess.run(command, cwd=there, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    labelfold("redraw")
    tables = contents(project.study / "tables")
    assert "macro_f1.tex" in tables
    assert contents(there / "archived/tables") == contents(there / "redrawn/tables") == tables

    (packages / "rival.pth").write_text(str(project.folder / PACKAGES))
    for name in ("first.csv", ".env"):
        (there / name).write_bytes((project.folder / name).read_bytes())
    labelfold("run", "results/studies/small/metrics.parquet", "--cores=1")
    rerun = pd.read_parquet(there / "results/studies/small/metrics.parquet")
    pd.testing.assert_frame_equal(rerun, project.metrics(), check_exact=True)

    config["studies"]["small"]["tables"] = {"decimals": 5}
    config["studies"]["small"]["splits"]["repeats"] = 9
    (there / "config.yaml").write_text(yaml.safe_dump(config))
    with pytest.raises(ConfigError, match=r"`repeats` in config\.yaml is not what"):
        redraw_study(there)
