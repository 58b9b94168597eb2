import os

import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    """Test processes run side by side, and small problems are fastest on one thread."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session", autouse=True)
def private_download_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LABELFOLD_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def mirror():
    """Tests that need real data take this fixture, and skip without a mirror."""
    location = os.environ.get("LABELFOLD_MIRROR")
    if not location:
        pytest.skip("LABELFOLD_MIRROR is not set")
    return location


@pytest.fixture(scope="session")
def default_model():
    from labelfold.errors import LabelfoldError
    from labelfold.features import SentenceEmbedder

    try:
        SentenceEmbedder(cache=False).transform(["ready"])
    except LabelfoldError as error:
        pytest.skip(f"the embedding model cannot be had: {error}")


@pytest.fixture
def embedder(default_model):
    """Tests that need the real embedding model take this fixture, and skip without the model."""
    from labelfold.features import SentenceEmbedder

    return SentenceEmbedder()
