import gzip
import struct

import numpy as np
import pandas as pd
import pytest
import rdata

from labelfold.data import limits, read_dataset
from labelfold.errors import DataError


def mldr(index=(1, 3), **columns):
    table = {"p": [1.0, 0.0], "cafe": [2.0, 3.0], "q": pd.Categorical(["1", "0"], ["1", "0"])}
    table |= {**columns, ".labelcount": [2.0, 0.0], ".SCUMBLE": [0.1, 0.0]}
    return {
        "dataset": pd.DataFrame(table),
        "labels": pd.DataFrame({"index": np.array(index, float)}),
    }


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.rda"


@pytest.mark.parametrize("suffix", [".rda", ".rds", ".rda.gz"])
def test_labels_by_index_and_value_and_no_derived_feature(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    if suffix == ".rds":
        rdata.write_rds(path, mldr())
    else:
        rdata.write_rda(path, {"a": mldr()}, compression="xz")
    if suffix == ".rda.gz":
        path.write_bytes(gzip.compress(path.read_bytes()))
    data = read_dataset(path)
    assert (data.feature_names, data.X.tolist()) == (["cafe"], [[2], [3]])
    assert (data.label_names, data.Y.tolist()) == (["p", "q"], [[1, 1], [0, 0]])


def test_factors_are_categories(path):
    rdata.write_rda(path, {"a": mldr(colour=pd.Categorical(["red", "blue"]))})
    assert read_dataset(path).feature_names == ["cafe", "colour=blue", "colour=red"]


@pytest.mark.parametrize(
    ("objects", "message"),
    [
        ({"a": mldr()["dataset"]}, "no mldr object"),
        ({"a": mldr(), "b": mldr()}, r"several mldr objects \(a, b\)"),
        ({"a": mldr(index=(1, 9))}, "different columns from 1 to 5"),
        ({"a": mldr(index=(1, 2))}, "row 1: the label 'cafe' is 2"),
    ],
)
def test_unusable_objects(path, objects, message):
    rdata.write_rda(path, objects)
    with pytest.raises(DataError, match=message):
        read_dataset(path)


def test_unusable_files(path):
    rdata.write_rda(path, {"a": mldr(cafx=[0.0, 1.0])}, compression=None)
    content = path.read_bytes()
    for raw, message in [
        (content.replace(b"cafx", b"cafe"), "two columns are named 'cafe'"),
        (content[:-30], "not a readable R data file"),
        (b"a,b\n1,2\n", "not a readable R data file"),
        (gzip.compress(gzip.compress(gzip.compress(content))), "compressed several times"),
    ]:
        path.write_bytes(raw)
        with pytest.raises(DataError, match=message):
            read_dataset(path)


@pytest.mark.parametrize("compression", ["gzip", "bzip2", "xz"])
def test_the_size_limit_holds_for_rs_own_compression(path, monkeypatch, compression):
    rdata.write_rda(path, {"a": np.zeros(10_000)}, compression=compression)
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with pytest.raises(DataError, match="larger than the limit"):
        read_dataset(path)


def test_the_size_limit_holds_for_a_compact_sequence(tmp_path):
    def ints(*values):
        return struct.pack(f">{len(values)}i", *values)

    def symbol(name):
        return ints(1, 0x40009, len(name)) + name

    # The sequence 1:10^12, as saveRDS writes it.
    header = b"X\n" + ints(3, 0x40000, 0x30500, 5) + b"UTF-8"
    kind = ints(238, 2) + symbol(b"compact_realseq") + ints(2) + symbol(b"base")
    state = ints(2, 13, 1, 14, 254, 14, 3) + struct.pack(">3d", 1e12, 1, 1) + ints(254)
    (tmp_path / "a.rds").write_bytes(header + kind + state)
    with pytest.raises(DataError, match="larger than the limit"):
        read_dataset(tmp_path / "a.rds")
