from itertools import compress

import pytest

from labelfold.data import read_dataset


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a file, by default a CSV with a column of tags."""

    def write_and_read(content, name="t.csv", labels="tags", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_dataset(path, labels=labels, **options)

    return write_and_read


@pytest.fixture
def tags_of():
    """The names of each row's labels."""
    return lambda data: [list(compress(data.label_names, row)) for row in data.Y]
