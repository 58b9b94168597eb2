import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from labelfold.data.tables.containers.parquet import _values

TIME, TEXT = pa.time64("ns"), "00:00:01.000000007"


@pytest.mark.parametrize(
    ("kind", "stored", "expected"),
    [
        (TIME, 10**9 + 7, TEXT),
        (pa.list_(TIME), [10**9 + 7, None], [TEXT, None]),
        (pa.list_(TIME, 1), [10**9 + 7], [TEXT]),
        (pa.map_(pa.string(), TIME), [("at", 10**9 + 7)], {"at": TEXT}),
        (pa.struct({"at": TIME, "n": pa.int8()}), {"at": 10**9 + 7, "n": 1}, {"at": TEXT, "n": 1}),
    ],
)
def test_a_time_keeps_its_nanoseconds_at_any_depth(tmp_path, kind, stored, expected):
    pq.write_table(pa.table({"value": pa.array([stored], kind)}), tmp_path / "t.parquet")
    assert _values(pq.read_table(tmp_path / "t.parquet")["value"]) == [expected]
