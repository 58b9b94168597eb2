import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_multilabel_classification

from labelfold.pipeline.cache.freeze import check_study, freeze
from labelfold.pipeline.config.files import layered_config
from labelfold.pipeline.launch.runner import run_job
from labelfold.pipeline.plan import Plan


class Workbench:
    """Runs the jobs of a config without Snakemake, in the current folder."""

    def __init__(self, config):
        self.snapshot = freeze(layered_config(config))
        self.plan = Plan(self.snapshot)
        for name in config.get("studies", self.snapshot.config.run):
            check_study(self.snapshot, name)
        self.done = set()

    def run(self, step, **wildcards):
        return self._run(self.plan.job(step, **wildcards))

    def _run(self, job):
        if job not in self.done:
            for need in job.upstream():
                self._run(need)
            run_job(self.snapshot, job)
            self.done.add(job)
        return job.folder


@pytest.fixture
def workbench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Workbench


@pytest.fixture
def table(tmp_path):
    """The rows of a.csv: features x0 to x5 and labels y0 to y3, with an id, a group and a fold."""
    X, Y = make_multilabel_classification(80, 6, n_classes=4, random_state=0)
    rows = pd.concat([pd.DataFrame(X).add_prefix("x"), pd.DataFrame(Y).add_prefix("y")], axis=1)
    number = np.arange(80)
    rows = rows.assign(key=[f"row{n}" for n in number], patient=number // 4, part=number // 20)
    rows.to_csv(tmp_path / "a.csv", index=False)
    return rows
