"""The example of docs/own-method.md, on small tables in place of its datasets."""

import re
import runpy
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from labelfold.errors import ConfigError
from labelfold.pipeline.config.idle import idle_settings

ROOT = Path(__file__).parents[2]


def test_the_example_writes_every_file_that_the_manual_promises(workbench, table, monkeypatch):
    shutil.copytree(ROOT / "examples/paper", ".", dirs_exist_ok=True)
    monkeypatch.syspath_prepend(Path.cwd())
    whole = workbench({}).plan
    assert not [each for study in whole.studies.values() for each in idle_settings(study)]

    small = {"path": "a.csv", "labels": "y*", "features": "x*"}
    bench = workbench(
        {
            "budget": "tiny",
            "budgets": {"tiny": {"splits": 2, "folds": 2, "candidates": 2}},
            "leave_out": ["yeast"],
            "datasets": {"emotions": small, "scene": small},
            "studies": {
                "main": {
                    "metrics": ["average_precision", "cost"],
                    "methods": ["mine", "br", "external"],
                },
                "robustness": {
                    "methods": ["mine", "br"],
                    "training": {"missing_labels": [0, 0.6]},
                    "splits": {"repeats": 1},
                },
                "sensitivity": {"splits": {"repeats": 1}},
            },
        }
    )
    for study in bench.snapshot.config.run:
        for step in ("tables", "report"):
            bench.run(step, study=study)

    manual = (ROOT / "docs/own-method.md").read_text("utf-8")
    promised = re.findall(r"`((?:main|robustness|sensitivity)/\S+)`", manual)
    assert promised
    assert [name for name in promised if not Path("results/studies", name).is_file()] == []
    main = Path("results/studies/main")
    assert pd.read_parquet(main / "runs.parquet")["failure"].isna().all()
    assert r"$\lambda$-Smooth" in (main / "tables/cost.tex").read_text("utf-8")


def test_the_revision_has_a_neural_rival_imported_scores_seeds_and_intervals(
    workbench, table, monkeypatch
):
    pytest.importorskip("torch")
    shutil.copytree(ROOT / "examples/paper", ".", dirs_exist_ok=True)
    monkeypatch.syspath_prepend(Path.cwd())
    table.assign(part=["train"] * 45 + ["dev"] * 15 + ["test"] * 20).to_csv("a.csv", index=False)
    small = {"path": "a.csv", "labels": "y*", "features": "x*"}
    config = {
        "datasets": {"scene": small | {"folds": "part"}, "yeast": small},
        "methods": {"deep": {"params": {"n_hidden": 8, "n_components": 4, "max_iter": 2}}},
        "studies": {"revision": {"splits": {"per_dataset": {"yeast": {"folds": 2}}}}},
    }
    with pytest.raises(ConfigError, match="labelfold run results/studies/revision/splits"):
        workbench(config).run("tables", study="revision")
    workbench(config).run("export", study="revision")
    runpy.run_path("elsewhere.py", run_name="__main__")
    folder = workbench(config).run("tables", study="revision")
    assert "Their ridge,global_f1,elsewhere" in (folder / "tables/fairness.csv").read_text("utf-8")

    metrics = pd.read_parquet(folder / "metrics.parquet").query("metric == 'average_precision'")
    values = metrics.groupby(["dataset", "method"])["value"]
    assert values.size().to_list() == [3, 3, 3, 2, 2, 2]
    assert values.nunique()["scene"].to_dict() == {"deep": 3, "mine": 1, "theirs": 1}
    differences = pd.read_csv(folder / "tables/differences_average_precision.csv", index_col=0)
    cell = differences.loc["scene", "Their ridge"].replace("−", "-")
    mean, low, high = map(float, re.findall(r"[-+][\d.]+", cell))
    means = values.mean()["scene"]
    assert mean == pytest.approx(means["mine"] - means["theirs"], abs=5e-4)
    assert low < mean < high, "Two deterministic methods still differ by the luck of the test rows."

    if not shutil.which("pdflatex"):
        pytest.skip("All else holds, but compiling the tables needs pdflatex.")
    inputs = [rf"\input{{{path}}}\clearpage" for path in sorted(folder.glob("tables/*.tex"))]
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    Path("paper.tex").write_text("\n".join([preamble, *inputs, r"\end{document}"]))
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    compiled = subprocess.run(command, capture_output=True, text=True, check=False)
    assert compiled.returncode == 0, compiled.stdout[-2000:]
