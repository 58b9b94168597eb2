import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse

from labelfold.data import Dataset
from labelfold.errors import ArtifactError
from labelfold.files import atomic_directory, atomic_path
from labelfold.pipeline.store.arrays import read_arrays
from labelfold.pipeline.store.dataset import read_stored_dataset, write_dataset
from labelfold.pipeline.store.records import read_table

MATRIX = np.array([[0, 1.5], [np.nan, 0]])
TABLE = pd.DataFrame({"kind": pd.Categorical(["NA", None]), "text": ["=1+1 ünï", "007"]})


@pytest.mark.parametrize("raw", [MATRIX, sparse.csr_array(MATRIX), TABLE])
def test_a_dataset_comes_back_whole(tmp_path, raw):
    about = {"test_rows": np.array([1]), "row_ids": ["01", "2"], "image_shape": (1, 2)}
    dataset = Dataset("a", raw, ["kind", "text"], np.eye(2, dtype=np.int8), ["é", "1"], **about)
    write_dataset(tmp_path / "dataset.npz", dataset)
    stored = read_stored_dataset(tmp_path / "dataset.npz")
    assert type(stored.raw) is type(raw)
    if raw is TABLE:
        pd.testing.assert_frame_equal(stored.raw, TABLE)
    else:
        np.testing.assert_array_equal(sparse.csr_array(stored.raw).toarray(), MATRIX)
    for name in ("name", "raw_names", "Y", "label_names", "notes", *about):
        np.testing.assert_equal(getattr(stored, name), getattr(dataset, name))


def test_files_of_another_format_version_are_refused(tmp_path):
    np.savez(tmp_path / "a.npz", labelfold_format=7)
    pq.write_table(pa.table({"x": [1]}, metadata={"labelfold_format": "7"}), tmp_path / "a.parquet")
    for read, name in ((read_arrays, "a.npz"), (read_table, "a.parquet")):
        with pytest.raises(ArtifactError, match=f"{name} has format version 7"):
            read(tmp_path / name)


def test_a_failed_write_leaves_the_old_content_and_nothing_else(tmp_path):
    (tmp_path / "file").write_text("old")

    def write_and_fail():
        with atomic_directory(tmp_path / "folder"), atomic_path(tmp_path / "file") as partial:
            partial.write_text("half")
            raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"):
        write_and_fail()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
