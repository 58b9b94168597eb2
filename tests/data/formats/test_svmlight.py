import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import dump_svmlight_file

from labelfold.data import read_dataset
from labelfold.errors import DataError
from labelfold.numerics.scaling import as_dense


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "a.svm").write_text(text)
        return read_dataset(tmp_path / "a.svm", **options)

    return read


@pytest.mark.parametrize("zero_based", [False, True])
def test_reads_what_scikit_learn_writes(tmp_path, zero_based):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 30)) * (rng.random((60, 30)) < 0.2)
    Y = rng.integers(2, size=(60, 12))
    path = str(tmp_path / "a.svm")
    dump_svmlight_file(X, Y, path, zero_based=zero_based, multilabel=True, comment="hello")
    data = read_dataset(path)
    assert_allclose(data.X.toarray(), X)
    assert_array_equal(data.Y, Y)


def test_lines_without_labels_or_without_features(read):
    data = read("10, 2 2:5 1:4 # note\n 1:6\n2:7\n\n2\n")
    assert data.label_names == ["label_2", "label_10"]
    assert data.Y.tolist() == [[1, 1], [0, 0], [0, 0], [1, 0]]
    assert data.X.tolist() == [[4, 5], [6, 0], [0, 7], [0, 0]]


def test_a_header_declares_the_shape(read):
    data = read("2 3 4\n0,2 1:5\n1 1:6\n")
    assert as_dense(data.X).tolist() == [[0, 5, 0], [0, 6, 0]]
    assert data.Y.tolist() == [[1, 0, 1, 0], [0, 1, 0, 0]]


def test_parts_share_their_numbering(read, tmp_path):
    (tmp_path / "b.svm").write_text("3 0:1 2:3\n")
    data = read("1 1:2\n", test=tmp_path / "b.svm")
    assert (data.X.tolist(), data.Y.tolist()) == ([[0, 2, 0], [1, 0, 3]], [[1, 0], [0, 1]])
    assert data.test_rows.tolist() == [1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 1:1\n0.5 1:1", "line 2: expected svmlight's labels"),
        ("1 1:1\n\n1 1:0,5\n1 1:1", "line 3: .*'0,5'"),
        ("1 qid:3 1:1", "line 1: expected svmlight's .*qid:3"),
        ("1 1:1 1:2", "line 1: .*unique"),
        ("1 99999999999:1", "line 1: .*too large"),
        ("1 999999999:1", "columns are more than the limit"),
        ("1 2 2\n1 2:1", "contains 3 features"),
        ("1 99999999999 2\n1 1:1", "columns are more than the limit"),
        ("3 2 2\n1 1:1", "declares 3 rows, but 1 follow"),
        ("1 2 2\n2 1:1", "line 2: the label 2 is not among"),
        ("1:1", "no line has a label"),
        ("", "no rows"),
    ],
)
def test_broken_files(read, text, message):
    with pytest.raises(DataError, match=message):
        read(text)


@pytest.mark.parametrize("empty", [0, 1, 2])
def test_a_row_with_no_label_and_no_feature_is_kept(tmp_path, empty):
    X, Y = np.ones((3, 2)), np.ones((3, 2), int)
    X[empty] = Y[empty] = 0
    dump_svmlight_file(X, Y, path := str(tmp_path / "a.svm"), multilabel=True)
    data = read_dataset(path)
    assert_array_equal(as_dense(data.X), X)
    assert_array_equal(data.Y, Y)


def test_an_empty_line_is_a_row_only_if_the_header_counts_it(read):
    rows = "0 0:1\n\n1 1:1\n\n"
    assert read(f"3 2 2\n{rows}").Y.tolist() == [[1, 0], [0, 0], [0, 1]]
    assert len(read(f"2 2 2\n{rows}").Y) == len(read(rows).Y) == 2
    assert "Skipped 1 blank lines, first line 2" in read(rows).notes[0]
