import bz2
import gzip
import lzma
from pathlib import Path

import pytest

from labelfold.data import limits
from labelfold.data.limits import check_dense_cells, check_dimensions, format_suffix, read_bytes
from labelfold.errors import DataError

compressions = pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])


@pytest.mark.parametrize(
    ("name", "suffix"), [("a.CSV.gz", ".csv"), ("a.b.arff", ".arff"), ("a.BZ2", ""), ("a", "")]
)
def test_format_suffix(name, suffix):
    assert format_suffix(Path(name)) == suffix


@compressions
def test_unpacking_stops_at_the_limit(tmp_path, monkeypatch, compress):
    path = tmp_path / "a.csv"
    path.write_bytes(compress(b"0" * 1000))
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    assert read_bytes(path) == b"0" * 1000
    monkeypatch.setattr(limits, "MAX_BYTES", 999)
    with pytest.raises(DataError, match="limit of 999 bytes"):
        read_bytes(path)


@compressions
def test_a_cut_archive_is_refused(tmp_path, compress):
    (tmp_path / "a.gz").write_bytes(compress(bytes(range(256)))[:-9])
    with pytest.raises(DataError, match="damaged or cut short"):
        read_bytes(tmp_path / "a.gz")


def test_content_decides_whether_a_file_is_compressed(tmp_path):
    (tmp_path / "a.bz2").write_bytes(b"BZh,x\n")
    assert read_bytes(tmp_path / "a.bz2") == b"BZh,x\n"


def test_what_is_not_a_file(tmp_path):
    with pytest.raises(DataError, match="no such file"):
        read_bytes(tmp_path / "absent.csv")
    with pytest.raises(DataError, match="cannot be read"):
        read_bytes(tmp_path)


@pytest.mark.parametrize(
    ("check", "shape", "what"),
    [
        (check_dimensions, (10**9, 1), "rows"),
        (check_dimensions, (1, 10**9), "columns"),
        (check_dense_cells, (10**6, 10**6), "cells"),
    ],
)
def test_shapes_past_the_limits(check, shape, what):
    with pytest.raises(DataError, match=what):
        check(Path("a"), *shape)
