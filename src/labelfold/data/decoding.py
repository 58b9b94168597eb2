"""From bytes to text, in the encodings that editors and spreadsheets write."""

import re
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from labelfold.errors import DataError

# In order of preference. Other legacy encodings cannot be told apart with certainty.
_ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "utf_32": "UTF-32",
    "cp1252": "Windows-1252",
    "utf_16_le": "UTF-16-LE",
    "utf_16_be": "UTF-16-BE",
}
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
    """The ``named`` encoding, or else that of ``raw``, and a note on the choice."""
    choices = list(_ENCODINGS)
    if named is not None:
        try:
            mark = "".encode(named)
        except LookupError as error:
            raise undecodable(path, named, error) from None
        if len(mark) not in (2, 4) or not raw:
            return named, []
        # UTF-16 and UTF-32 leave the byte order to a mark, which the file may lack.
        choices = [f"utf_{8 * len(mark)}{order}" for order in ("", "_le", "_be")]
    # The library's own choice goes by looks, and takes some valid UTF-8 for Windows-1252.
    readings = filter(_is_text, from_bytes(raw, cp_isolation=choices, threshold=float("inf")))
    best = min(readings, key=lambda reading: choices.index(reading.encoding), default=None)
    if best is None:
        expected = named or "one Unicode encoding or Windows-1252"
        raise DataError(f"{path} is not text in {expected}, or is full of NUL bytes. {_WAY_OUT}")
    if named or best.encoding == "utf_8":
        return best.encoding, []
    text = str(best).removeprefix("\ufeff")
    start = max(first.start() - 15, 0) if (first := re.search(r"[^\0-\x7f]", text)) else 0
    return best.encoding, [f"Read as {_ENCODINGS[best.encoding]}: {text[start : start + 30]!r}."]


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
    """In the wrong width or byte order, a text fills with NULs or loses its separators."""
    raw, text = reading.raw, str(reading)
    if reading.encoding == "cp1252":
        n_high = len(raw) - len(raw.decode("ascii", "ignore"))
        if sum(map(len, _GARBLED.findall(raw))) > 0.4 * n_high:
            return False
    is_unmarked_and_wide = reading.encoding.endswith(("_le", "_be"))
    has_separators = not is_unmarked_and_wide or re.search("[\r\n,:]", text)
    return bool(has_separators) and text.count("\0") <= max(len(text) / 20, 2)
