from pathlib import Path

import pytest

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
    with pytest.raises(DataError, match=r"line 2.*`encoding`"):
        decode_text(text.encode(encoding), PATH)
    assert decode_text(text.encode(encoding), PATH, encoding) == (text, [])


@pytest.mark.parametrize(
    ("raw", "encoding", "message"),
    [
        (WESTERN.encode() + b"2,caf\xe9\n", None, "line 3: part of the text is UTF-8"),
        (WESTERN.encode() + b"\0", None, "line 3: a NUL byte"),
        (WESTERN.encode("utf-16")[:-1], None, "not valid UTF-16"),
        (b"a", "klingon", "not the name of a text encoding"),
    ],
)
def test_broken_text_is_refused(raw, encoding, message):
    with pytest.raises(DataError, match=message):
        decode_text(raw, PATH, encoding)
