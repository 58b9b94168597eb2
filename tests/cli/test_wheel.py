"""Both jobs from a built wheel, outside the checkout."""

import os
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pandas as pd
import pytest
import requests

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

    def command(*arguments, cwd, start=subprocess.run):
        program = folder / "env/bin/labelfold"
        pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        return start([program, *arguments], cwd=cwd, env=environment, text=True, **pipes)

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


def test_the_tagging_commands(labelfold, tmp_path):
    rows = [("refund my invoice please", "billing"), ("password reset failed again", "login")]
    pd.DataFrame(rows * 20, columns=["body", "tags"]).to_csv(tmp_path / "t.csv", index=False)

    def run(command):
        result = labelfold(*command.split(), cwd=tmp_path)
        assert result.returncode == 0, result.stderr

    run("discover t.csv --text body --labels tags --out out")
    assert len(pd.read_csv(tmp_path / "out/assignments.csv")) == 40
    with labelfold("review", "out", "--no-browser", cwd=tmp_path, start=subprocess.Popen) as server:
        try:
            address, browser = server.stdout.readline().split()[1], requests.Session()
            browser.trust_env = False
            page = browser.get(f"{address}label", params={"label": "file:login"})
            seen = re.search(r'name="tag" value="(.*?)"', page.text)[1]
            form = {"decision": "rename", "tag": seen, "name": "access"}
            assert "Renamed" in browser.post(page.url, form).text
            assert browser.get(f"{address}static/review.js").ok
        finally:
            server.kill()
    run("export out --out exported.csv")
    run("apply out t.csv --out applied.csv")
    assert pd.read_csv(tmp_path / "exported.csv")["tags"][1] == "access"
    assert pd.read_csv(tmp_path / "applied.csv")["predicted_tags"][1] == "access"
