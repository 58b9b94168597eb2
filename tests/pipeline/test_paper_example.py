"""The example of docs/own-method.md, on small tables in place of its datasets."""

import re
import shutil
from pathlib import Path

import pandas as pd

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
