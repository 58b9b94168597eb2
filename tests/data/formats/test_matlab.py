import struct
import zlib

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import savemat

from labelfold.data import limits, read_dataset
from labelfold.errors import DataError

X = np.arange(1.0, 22).reshape(7, 3)
Y = np.random.default_rng(0).integers(2, size=(7, 2))


@pytest.fixture
def save(tmp_path):
    def save(name="a.mat", **variables):
        savemat(tmp_path / name, variables, do_compression=True)
        return tmp_path / name

    return save


@pytest.mark.parametrize("features", [X, X.T, sparse.csc_array(X), X.astype(np.uint8)])
@pytest.mark.parametrize("labels", [Y, Y.T, 2 * Y.T - 1, sparse.csc_array(Y == 1)])
def test_either_orientation_and_coding(save, features, labels):
    data = read_dataset(save(data=features, target=labels))
    assert_array_equal(data.X, X, strict=True)
    assert_array_equal(data.Y, Y)


@pytest.mark.parametrize(
    "names",
    ["train_data train_target test_data test_target", "X_train Y_train X_test Y_test"],
)
def test_parts_in_one_file(save, names):
    # The test labels are square, so the training part settles their orientation.
    parts = X[:5], Y[:5].T, X[5:], Y[5:].T
    data = read_dataset(save(**dict(zip(names.split(), parts, strict=True))))
    assert_array_equal(np.hstack([data.X, data.Y]), np.hstack([X, Y]))
    assert data.test_rows.tolist() == [5, 6]


def test_parts_in_two_files(save):
    train = save(X=X[:4], Y=Y[:4])
    data = read_dataset(train, test=save("b.mat", X=X[4:], Y=Y[4:]))
    assert_array_equal(np.hstack([data.X, data.Y]), np.hstack([X, Y]))
    assert data.test_rows.tolist() == [4, 5, 6]
    with pytest.raises(DataError, match="feature 3 is absent"):
        read_dataset(train, test=save("b.mat", X=X[4:, :2], Y=Y[4:]))


@pytest.mark.parametrize("dtype", [object, str])
def test_names_are_used_and_other_variables_reported(save, dtype):
    data = read_dataset(save(X=X, Y=Y, label_names=np.array(["sea", "forest"], dtype), folds=1))
    assert data.label_names == ["sea", "forest"]
    assert "Variables not used: 'folds'." in data.notes


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"A": X, "B": Y}, "Found: A, B"),
        ({"X": X, "data": X, "Y": Y}, "unclear whether 'X' or 'data'"),
        ({"X": X, "Y": Y[:6]}, "'X' is 7 x 3, 'Y' is 6 x 2"),
        ({"X": X, "Y": np.eye(7)}, "unclear whether the labels are rows or columns"),
        ({"X": X, "Y": 2 * Y}, "row 1: the label 'label_1' is 2"),
        ({"X": X, "Y": np.arange(14).reshape(7, 2) % 3 - 1}, "either 0/1 or -1/\\+1"),
        ({"X": X * np.inf, "Y": Y}, "row 1: 'feature_1' is infinite"),
        ({"X": X * 1j, "Y": Y}, "'X' is not a matrix of real numbers"),
        ({"X": sparse.csc_array((10**9, 2)), "Y": Y}, "more than the limit"),
    ],
)
def test_unusable_variables(save, variables, message):
    with pytest.raises(DataError, match=message):
        read_dataset(save(**variables))


def test_unusable_files(save, monkeypatch):
    path = save(X=np.zeros((7, 1000)), Y=Y)
    content = path.read_bytes()
    monkeypatch.setattr(limits, "MAX_BYTES", 10 * len(content))
    for raw, message in [
        (content, "larger than the limit"),
        (content[:150], "cut short"),
        (b"", "not a readable MATLAB file"),
        (b"MATLAB 7.3 MAT-file".ljust(512), "'-v7'"),
    ]:
        path.write_bytes(raw)
        with pytest.raises(DataError, match=message):
            read_dataset(path)


def test_damage_that_crashes_scipy(tmp_path):
    path = tmp_path / "a.mat"
    savemat(path, {"data": X, "target": Y})
    assert_array_equal(read_dataset(path).Y, Y)
    content = bytearray(path.read_bytes())
    content[176] = 0x7F  # The type of the first variable's values.
    path.write_bytes(content)
    with pytest.raises(DataError, match="not a readable MATLAB file"):
        read_dataset(path)


@pytest.mark.parametrize("is_compressed", [False, True])
def test_an_unrelated_object_is_passed_over(save, is_compressed):
    def element(kind, content):
        return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)

    def flags(matlab_class):
        return element(6, struct.pack("<II", matlab_class, 0))

    # MATLAB saves a datetime as class 17: three names, and a reference into hidden data.
    shape = element(5, struct.pack("<ii", 1, 1))
    reference = element(14, flags(13) + shape + element(1, b"") + element(6, b"\0\0\0\xdd"))
    names = b"".join(element(1, name) for name in (b"saved", b"MCOS", b"datetime"))
    variable = element(14, flags(17) + names + reference)
    if is_compressed:
        packed = zlib.compress(variable)
        variable = struct.pack("<II", 15, len(packed)) + packed
    path = save(data=X, target=Y)
    path.write_bytes(path.read_bytes()[:128] + variable + path.read_bytes()[128:])
    data = read_dataset(path)
    assert_array_equal(data.X, X)
    assert_array_equal(data.Y, Y)
    assert "a MATLAB object" in " ".join(data.notes)
