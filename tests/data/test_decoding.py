from pathlib import Path

import pytest

from labelfold.data import read_dataset
from labelfold.data.decoding import decode_text
from labelfold.errors import DataError

PATH = Path("a.csv")
WESTERN = "id,text\n1,Größe für das Café – 5 €\n"
RUSSIAN = "id,text\n1,Не могу войти в личный кабинет\n"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_usual_encodings_are_recognised(encoding):
    text, notes = decode_text(WESTERN.encode(encoding), PATH)
    assert text == WESTERN
    assert bool(notes) == (not encoding.startswith("utf-8"))


@pytest.mark.parametrize(
    ("text", "encoding"), [(RUSSIAN, "cp1251"), ("id,text\n1,无法登录我的账户，请退款\n", "gbk")]
)
def test_other_scripts_need_their_encoding_named(text, encoding):
    with pytest.raises(DataError, match="`encoding`"):
        decode_text(text.encode(encoding), PATH)
    assert decode_text(text.encode(encoding), PATH, encoding) == (text, [])


@pytest.mark.parametrize(
    ("raw", "encoding", "message"),
    [
        (WESTERN.encode() + b"2,caf\xe9\n", None, "not text in one"),
        (WESTERN.encode() + b"\0" * 99, None, "full of NUL"),
        (WESTERN.encode("utf-16")[:-1], None, "not (plain )?text"),
        (b"a", "klingon", "unknown encoding"),
    ],
)
def test_broken_text_is_refused(raw, encoding, message):
    with pytest.raises(DataError, match=message):
        decode_text(raw, PATH, encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["x,tags\n1,é\n", "x\n±§¶°\n", "t,l\n😀😀,a\n", '{"b":"#$%’"}\n'])
def test_messy_text_keeps_its_encoding(text, encoding):
    assert decode_text(text.encode(encoding), PATH)[0] == text


@pytest.mark.parametrize("padding", [b"", b" "])
def test_a_mix_of_encodings_is_not_taken_for_utf_16(padding):
    # Windows-1252 lacks a byte of the closing quote, and any even number of bytes is UTF-16.
    with pytest.raises(DataError, match="not text in one"):
        decode_text("id,text\n1,“a”\n".encode() + b"2,caf\xe9\n" + padding, PATH)


@pytest.mark.parametrize("order", ["", "-le", "-be"])
@pytest.mark.parametrize("named", ["utf-16", "UTF32"])
def test_a_named_encoding_needs_no_byte_order_mark(tmp_path, named, order):
    raw = WESTERN.encode(f"utf-{named[-2:]}{order}")
    assert decode_text(raw, PATH, named) == (WESTERN, [])
    (path := tmp_path / "a.csv").write_bytes(raw)
    data = read_dataset(path, labels=[], text="text", encoding=named)
    assert data.texts == ["Größe für das Café – 5 €"]


def test_a_wrongly_named_utf_16_is_refused():
    with pytest.raises(DataError, match="not text in utf-16"):
        decode_text(b"id,text\n1,a\n", PATH, "utf-16")
    assert decode_text(b"", PATH, "utf-16") == ("", [])
