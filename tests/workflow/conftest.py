from importlib import import_module

import pytest

from labelfold.pipeline.plan import step_module
from tests.workflow.project import Project


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The small project after one complete run. Tests change only copies of it."""
    # As in the fork server, for the jobs that are forked from this process.
    for step in ("parse", "split", "tune", "fit", "score", "collect"):
        import_module(step_module(step))
    project = Project.create(tmp_path_factory.mktemp("finished"))
    project.output = project.run()
    return project


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path / "project")


@pytest.fixture
def fresh(tmp_path):
    return Project.create(tmp_path / "fresh")
