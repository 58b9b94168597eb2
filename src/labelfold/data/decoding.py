"""From bytes to text, in the encodings that editors and spreadsheets write."""

import codecs
import re
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from labelfold.errors import DataError

# Other legacy encodings cannot be told apart with certainty.
_NARROW = ["utf_8", "cp1252"]
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]
# Windows-1252 takes nearly any bytes. These runs are what it makes of other scripts and of UTF-8.
_GARBLED = re.compile(rb"[\x80-\xff]{3,}|[\xc2-\xdf][\x80-\xbf]")
_WAY_OUT = "Save the file as UTF-8, or name its encoding with the `encoding` option."


def decode_text(raw: bytes, path: Path, encoding: str | None = None) -> tuple[str, list[str]]:
    """The text of a file, without a byte order mark or NULs, and notes on how it was decoded."""
    encoding, notes = find_encoding(raw, path, encoding)
    try:
        text = raw.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise undecodable(path, encoding, error) from None
    return text.replace("\0", ""), notes + note_nuls(text.count("\0"))


def find_encoding(raw: bytes, path: Path, named: str | None) -> tuple[str, list[str]]:
    """A codec that keeps the byte order mark of ``raw`` as a character, and a note on it."""
    try:
        given = named and codecs.lookup(named).name.replace("-", "_").removesuffix("_sig")
    except LookupError as error:
        raise undecodable(path, str(named), error) from None
    if not raw or raw.startswith(codecs.BOM_UTF8):
        return "utf_8", []
    if given and given not in ("utf_16", "utf_32"):
        return given, []
    choices = [e for e in _NARROW + _WIDE * (b"\0" in raw) if e.startswith(given or "")]
    readings = from_bytes(raw, cp_isolation=choices or _WIDE[:1], threshold=float("inf"))
    if (best := next(filter(_is_text, readings), None)) is None:
        expected = named or "one Unicode encoding or Windows-1252"
        raise DataError(f"{path} is not text in {expected}, or is full of NUL bytes. {_WAY_OUT}")
    codec = best.encoding + ("_le" if raw[0] == 0xFF else "_be") * best.bom
    if named or codec == "utf_8":
        return codec, []
    start = max(first.start() - 15, 0) if (first := re.search(r"[^\0-\x7f]", str(best))) else 0
    name = codec.upper().replace("_", "-").replace("CP", "Windows-")
    return codec, [f"Read as {name}: {str(best)[start : start + 30]!r}."]


def undecodable(path: Path, encoding: str, cause: Exception) -> DataError:
    """The error for bytes that are not in this encoding."""
    return DataError(f"{path} cannot be read as {encoding}: {cause}. {_WAY_OUT}")


def note_nuls(count: int) -> list[str]:
    """A note if NULs were dropped."""
    return [f"Dropped stray NUL characters: {count:,}."] if count else []


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR only; ``str.splitlines`` also splits inside quoted values."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _is_text(reading: CharsetMatch) -> bool:
    """The library also offers readings that are garbled, or full of NULs."""
    raw, text = reading.raw, str(reading)
    n_garbled = sum(map(len, _GARBLED.findall(raw))) if reading.encoding == "cp1252" else 0
    n_high = len(raw) - len(raw.decode("ascii", "ignore"))
    return n_garbled <= 0.4 * n_high and text.count("\0") <= max(len(text) / 20, 2)
