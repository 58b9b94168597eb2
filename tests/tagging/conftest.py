import shutil

import pytest

from examples.make_tickets import write_tickets
from tests.tagging.commands import DISCOVER, labelfold


@pytest.fixture(scope="session")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    write_tickets(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        labelfold(DISCOVER)
    return folder


@pytest.fixture
def found(fitted, tmp_path, monkeypatch):
    """The folder "found" beside the tickets, in a working directory of the test's own."""
    shutil.copytree(fitted, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "found"
