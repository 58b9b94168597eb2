import io

import arff as liac
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from labelfold.data import read_dataset
from labelfold.data.formats import arff_rows
from labelfold.errors import DataError
from labelfold.numerics.scaling import as_dense

HEADER = "@relation 'r: -C 1'\n@attribute y {0,1}\n@attribute a real\n@attribute b real\n@data\n"
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("arff") / "a.arff"

    def read(text, /, **options):
        path.write_bytes(text.encode())
        return read_dataset(path, **options)

    return read


def declare(*attributes, relation="r"):
    return "\n".join([f"@relation {relation}", *(f"@attribute {a}" for a in attributes), "@data\n"])


@pytest.mark.parametrize(("count", "label", "Y"), [(1, "p", [1, 0, 0]), (-1, "r", [0, 0, 1])])
def test_sparse_rows_with_labels_first_or_last(read, count, label, Y):
    header = declare("p {0,1}", "q real", "r {0,1}", relation=f"'m: -C {count}'")
    data = read(header + "{0 1,1 2.5}\n{}\n{ 2 1, 1 -1 }\n")
    assert (data.label_names, data.Y.ravel().tolist()) == ([label], Y)
    assert as_dense(data.X)[:, data.feature_names.index("q")].tolist() == [2.5, 0, -1]


@pytest.mark.parametrize(
    "rows", ["1,5\n0,6\n1,7\n", "{1 5}\n{0 0,1 6}\n{0 1,1 7}\n", "{1 5}\n0,6\n1,7"]
)
def test_a_label_declared_1_0_is_read_by_value_and_defaults_to_1(read, rows):
    assert read(declare("y {1,0}", "x real") + rows, labels=1).Y.tolist() == [[1], [0], [1]]


@pytest.mark.parametrize(("no", "yes"), [("-1", "1"), ("FALSE", "TRUE"), ("no", "yes")])
def test_other_label_codings(read, no, yes):
    data = read(declare(f"y {{{no},{yes}}}", "x real") + f"{{1 2}}\n{{0 {yes},1 3}}\n", labels=1)
    assert data.Y.tolist() == [[0], [1]]


def test_names_comments_and_keywords_as_people_write_them(read):
    data = read(
        "% it's a comment\r\n@RELATION\t\"r: -C -1\"\r\n\r\n@ATTRIBUTE 'it\\'s 5%' REAL % note\r\n"
        '@Attribute\t007\tINTEGER [0,9]\r\n@attribute "a, b"{0,1}\r\n@attribute y{ 0, 1 }\r\n'
        "@DATA\r\n% more\r\n1e-1, 2 ,'1',1 % and more\r\n\r\n3\t4\t0\t0\r\n"
    )
    assert data.feature_names == ["it's 5%", "007", "a, b"]
    assert (data.X.tolist(), data.Y.tolist()) == ([[0.1, 2, 1], [3, 4, 0]], [[1], [0]])


def test_nominal_features_are_encoded(read):
    header = declare("y {0,1}", "c {red,'dark, blue','?'}")
    data = read(header + "{0 1}\n{1 'dark, blue'}\n{1 '?'}\n{1 ?}\n", labels=1)
    assert data.feature_names == ["c=red", "c=dark, blue", "c=?"]
    assert as_dense(data.X).tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]]


@pytest.mark.parametrize(
    "rows", ["1,2,1\n0,?,1\n1,90,1\n", "{1 2}\n{1 ?}\n{1 90}\n"], ids=["dense", "sparse"]
)
def test_missing_values_are_imputed_from_training_rows(read, rows):
    data = read(HEADER + rows)
    X_train, _, _ = data.encode(np.array([0, 1]), np.array([2]))
    assert as_dense(X_train)[:, 0].tolist() == [2, 2]
    assert any("Missing" in note for note in data.notes)


def test_strings_ids_and_dates(read):
    text = declare("y {0,1}", "key real", "body string", "day date yyyy", "x real")
    text += "1,17,'late, again',2020,1\n0,18,?,2021,2\n"
    data = read(text, labels="y", id="key")
    assert (data.raw_names, data.row_ids) == (["body", "x"], ["17", "18"])
    assert data.raw["body"].tolist() == ["late, again", ""]
    assert "Not used as features: 'day' date." in data.notes
    assert read(text, labels="y", text="body").raw_names == ["body"]
    assert read(text, labels="y", ignore=["body", "key"]).raw_names == ["x"]
    with pytest.raises(DataError, match="both `labels` and `features`"):
        read(text, labels="y", features=["x", "y"])


@pytest.mark.parametrize(
    ("kind", "key", "cause"),
    [
        ("real", "7.0", "is '7', as on line 6"),
        ("string", "'7'", "is '7', as on line 6"),
        ("real", "?", "is missing"),
        ("real", "9007199254740993", "has too many digits"),
    ],
)
def test_ids_must_tell_rows_apart(read, kind, key, cause):
    text = declare("y {0,1}", f"key {kind}", "x real") + f"1,7,1\n0,{key},2\n"
    with pytest.raises(DataError, match=f"line 7: the id 'key' {cause}"):
        read(text, labels="y", id="key")


def test_the_xml_beside_a_pair_outranks_the_relation(tmp_path):
    header = declare("x real", "p {0,1}", "q {0,1}", relation="'r: -C 1'")
    (tmp_path / "a-train.arff").write_text(header + "5,1,0\n6,1,1\n")
    (tmp_path / "a-test.arff").write_text(header + "{0 7,2 1}\n")
    (tmp_path / "a.xml").write_text('<l xmlns="m"><label name="q"><label name="p"/></label></l>')
    data = read_dataset(tmp_path / "a-train.arff", test=tmp_path / "a-test.arff")
    assert (data.label_names, data.Y.tolist()) == (["p", "q"], [[1, 0], [1, 1], [0, 1]])
    assert (data.X.tolist(), data.test_rows.tolist()) == ([[5], [6], [7]], [2])

    (tmp_path / "a-test.arff").write_text(header.replace("x real", "z real") + "7,0,1\n")
    with pytest.raises(DataError, match="attribute 1 is 'z' numeric"):
        read_dataset(tmp_path / "a-train.arff", test=tmp_path / "a-test.arff")


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ('<!DOCTYPE l [<!ENTITY e "y">]><l><label name="&e;"/></l>', "entities"),
        ("<l>\n<label", "not valid XML.*line 2"),
        ("<l/>", "expected one <label"),
        ('<l><label name="Y"/></l>', "no attribute 'Y'.*Did you mean 'y'"),
    ],
)
def test_a_faulty_xml_file(read, tmp_path, xml, message):
    (tmp_path / "b.xml").write_text(xml)
    with pytest.raises(DataError, match=message):
        read(HEADER + "1,2,3\n", labels=str(tmp_path / "b.xml"))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,2", "2 values, but 3 attributes"),
        ("1,2,5,3", "4 values, but 3 attributes"),
        ("1,,3", "'a' is ''"),
        ("1,1_0,3", "'a' is '1_0'"),
        ("1,inf,3", "'a' is 'inf'"),
        ("2,1,3", "'y' is '2', which is not in {0,1}"),
        ("?,1,3", "the label 'y' is missing"),
        ("1,'2,3", "a quote is not closed"),
        ("1,2,3,{5}", "the row has a weight"),
        ("{0 1,3 1}", "the index 3 is past the last attribute"),
        ("{4294967297 1}", "the index 4294967297 is past"),
        ("{-1 1}", "expected an index and a value"),
        ("{1 1,1 2}", "the index 1 occurs twice"),
        ("{0,1 1 2}", "expected an index and a value"),
        ("{0 1,,1 2}", "expected an index and a value"),
        ("{0 2}", "'y' is '2'"),
        ("{0 1,1", "the sparse row does not end"),
    ],
)
def test_a_broken_row_is_named_by_its_line(read, row, message):
    first = "{0 1}" if row.startswith("{") else "1,2,3"
    with pytest.raises(DataError) as caught:
        read(f"{HEADER}{first}\n\n{row}\n")
    assert f"a.arff, line 8: {message}" in str(caught.value)


@pytest.mark.parametrize(
    ("text", "labels", "message"),
    [
        (HEADER + "1,1,3\n0,0.5,3\n", 2, "line 7: the label 'a' is 0.5"),
        (declare("y {0,1}", "c {u,v}", "x real") + "1,u,2", 2, "'c' {u,v} is not binary"),
        (HEADER + "1,1,1\n", 3, "3 of 3 attributes cannot be the labels"),
        (declare("y {0,1}", "x real") + "1,2", None, "nothing says which attributes are labels"),
        (declare("y {0,1}", "y real"), 1, "line 3: the attribute 'y' is declared twice"),
        (declare("my name real"), 1, "line 2.*needs quotes"),
        (declare("bag relational"), 1, "line 2.*'relational'"),
        (HEADER, 1, "no rows"),
        ("", 1, "no @data line"),
        ("<html>", 1, "line 1: expected @relation"),
    ],
)
def test_a_file_that_cannot_be_read(read, text, labels, message):
    with pytest.raises(DataError, match=message):
        read(text, labels=labels)


def quote(text):
    for plain, escaped in [("\\", "\\\\"), ("'", "\\'"), ("\n", "\\n"), ("\r", "\\r")]:
        text = text.replace(plain, escaped)
    return f"'{text}'"


@seeded
@given(st.data())
def test_written_files_round_trip(read, data):
    words = st.text("ab é猫,'\"\\%{}?\n\t\u2028", min_size=1, max_size=6)
    names = data.draw(st.lists(words, min_size=4, max_size=4, unique=True))
    levels = data.draw(st.lists(words, min_size=2, max_size=3, unique=True))
    flag = data.draw(st.permutations([0, 1]))
    numbers = st.just(0.0) | st.floats(-1e300, 1e300)
    row = st.tuples(st.sampled_from(flag), numbers, st.sampled_from(levels), words)
    rows = data.draw(st.lists(row, min_size=1, max_size=5))
    kinds = [f"{{{flag[0]},{flag[1]}}}", "real", f"{{{','.join(map(quote, levels))}}}", "string"]
    # Two columns take the bulk parser, and more the other one.
    width = data.draw(st.sampled_from([2, 4]))
    is_sparse, defaults = data.draw(st.booleans()), (flag[0], 0.0, levels[0], None)

    text = declare(*[f"{quote(n)} {kind}" for n, kind in zip(names, kinds, strict=True)][:width])
    for values in rows:
        cells = [
            quote(value) if isinstance(value, str) else repr(value) for value in values[:width]
        ]
        entries = [f"{i} {cell}" for i, cell in enumerate(cells) if values[i] != defaults[i]]
        text += f"{{{','.join(entries)}}}\n" if is_sparse else ",".join(cells) + "\n"

    result = read(text, labels=1)
    features = result.raw.to_numpy() if width == 4 else as_dense(result.raw)
    assert result.label_names + result.raw_names == names[:width]
    assert result.Y.ravel().tolist() == [values[0] for values in rows]
    assert features.tolist() == [list(values[1:width]) for values in rows]


def test_the_bulk_parser_agrees_with_the_careful_one(read, monkeypatch):
    rng = np.random.default_rng(0)
    texts = []
    for _ in range(400):
        row = list(rng.choice(["{0 1,1 25,2 3}", "{1 0.5, 2 ?}", "1,25,?"]))
        row[rng.integers(len(row))] = rng.choice(["", *"0129 ,.-?e", "9" * 20])
        texts.append(HEADER + "".join(row))

    def outcome(text):
        try:
            data = read(text)
        except DataError as error:
            return str(error)
        return repr([as_dense(data.raw).tolist(), data.Y.tolist()])

    def decline(*args):
        raise ValueError

    in_bulk = list(map(outcome, texts))
    monkeypatch.setattr(arff_rows, "_parse_in_bulk", decline)
    assert in_bulk == list(map(outcome, texts))
    assert 50 < sum(result.startswith("[") for result in in_bulk) < 350


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("decimals", [0, 6])
def test_agrees_with_liac_arff(read, is_sparse, decimals):
    rng = np.random.default_rng(0)
    X = (rng.exponential(9, (1200, 8)) * (rng.random((1200, 8)) < 0.2)).round(decimals)
    rows = np.column_stack([X, rng.integers(2, size=(1200, 2))]).tolist()
    rows = [[int(value) if value.is_integer() else value for value in row] for row in rows]
    attributes = [(f"x {i}", "REAL") for i in range(8)] + [(y, ["0", "1"]) for y in "pq"]
    cells = [{i: v for i, v in enumerate(row) if v} for row in rows] if is_sparse else rows
    text = liac.dumps({"relation": "r", "attributes": attributes, "data": cells})

    expected = np.array(liac.load(io.StringIO(text))["data"], dtype=float)
    data = read(text, labels=-2)
    assert data.raw_names + data.label_names == [name for name, _ in attributes]
    assert_array_equal(np.column_stack([as_dense(data.X), data.Y]), expected)


@pytest.mark.parametrize(
    ("label", "number", "rows"),
    [
        ("{0 1}", "real", "1,2\n0,3"),
        ("{ '0'\t'1' }", "real", "1 2\n0 3"),
        ("{0,1,}", "real", "1,2,\n0,3, ,"),
        ("{0,1}%yes or no", "real%in cm", "1,2%first, it's big\n0,3,% second"),
        ("{0,1}", "real", "{0 1,1 2,}\n{1 3}%sparse"),
    ],
)
def test_what_weka_accepts(read, label, number, rows):
    header = declare(f"y {label}", f"x {number}").replace("@data", "@data%rows")
    data = read(header + rows, labels=1)
    assert (as_dense(data.X).tolist(), data.Y.tolist()) == ([[2], [3]], [[1], [0]])


def test_a_declared_value_keeps_its_percent_sign(read):
    data = read(declare("y {0,1}", "share {5%,10%}") + "1,10%\n0,5%\n", labels=1)
    assert data.raw["share"].tolist() == ["10%", "5%"]
