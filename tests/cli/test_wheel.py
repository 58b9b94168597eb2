"""The comparison job from a built wheel, outside the checkout."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def labelfold(tmp_path_factory):
    """The command of a new environment that has the wheel, and borrows our dependencies."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    venv.create(folder / "env", symlinks=True)
    python = folder / "env/bin/python"
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps"]
    subprocess.run([*install, *folder.glob("*.whl")], check=True, capture_output=True)
    (packages,) = folder.glob("env/lib/*/site-packages")
    # Python reads no .pth file in a folder added this way, so the checkout stays out of reach.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}

    def command(*arguments, cwd):
        program = folder / "env/bin/labelfold"
        options = {"cwd": cwd, "env": environment, "capture_output": True, "text": True}
        return subprocess.run([program, *arguments], **options)

    return command


def test_init_and_run(labelfold, tmp_path):
    folder = tmp_path / "my study"
    assert labelfold("init", folder, cwd=tmp_path).returncode == 0
    result = labelfold("run", cwd=folder)
    assert result.returncode == 0, result.stderr
    assert "Nearest centroid" in result.stdout
    study = folder / "results/studies/comparison"
    assert "Nearest centroid" in (study / "tables/average_precision.tex").read_text()
    assert list(study.glob("figures/*.pdf"))
    metrics = pd.read_parquet(study / "metrics.parquet")
    assert metrics.query("method == 'mine' and metric == 'average_precision'")["value"].min() > 0.7

    again = labelfold("init", folder, cwd=tmp_path)
    assert again.returncode == 1
    assert "already exists" in again.stderr


def test_discover(labelfold, tmp_path):
    rows = [("refund my invoice please", "billing"), ("password reset failed again", "login")]
    pd.DataFrame(rows * 20, columns=["body", "tags"]).to_csv(tmp_path / "t.csv", index=False)
    arguments = ["t.csv", "--text", "body", "--labels", "tags", "--out", "out"]
    result = labelfold("discover", *arguments, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert len(pd.read_csv(tmp_path / "out/assignments.csv")) == 40
