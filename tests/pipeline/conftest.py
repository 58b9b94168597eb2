import pytest

from labelfold.pipeline.cache.freeze import freeze
from labelfold.pipeline.config.files import layered_config
from labelfold.pipeline.launch.runner import run_job
from labelfold.pipeline.plan import Plan


class Workbench:
    """Runs the jobs of a config in this process, in the current folder."""

    def __init__(self, config):
        self.snapshot = freeze(layered_config(config))
        self.plan = Plan(self.snapshot)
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
