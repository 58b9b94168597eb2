"""From bytes to text, in the encodings that editors and spreadsheets write."""

import codecs
import re
from pathlib import Path

from labelfold.errors import DataError

# The mark of little-endian UTF-32 starts with that of UTF-16, so it is tried first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "UTF-8",
    codecs.BOM_UTF32_LE: "UTF-32-LE",
    codecs.BOM_UTF32_BE: "UTF-32-BE",
    codecs.BOM_UTF16_LE: "UTF-16-LE",
    codecs.BOM_UTF16_BE: "UTF-16-BE",
}
_SAMPLE_BYTES = 2**18
_WAY_OUT = "Save the file as UTF-8, or name its encoding with the `encoding` option."


def decode_text(raw: bytes, path: Path, encoding: str | None = None) -> tuple[str, list[str]]:
    """The text of a file, without a byte order mark, and notes on how it was decoded.

    Unless ``encoding`` names one, the choice is between UTF-8, UTF-16, UTF-32 and Windows-1252.
    Other legacy encodings cannot be told apart with certainty, and are refused.
    """
    if encoding is not None:
        return _decode(raw, path, encoding), []
    if unicode := _marked_encoding(raw) or _unmarked_utf16(raw):
        return _decode(raw, path, unicode), [] if unicode == "UTF-8" else [f"Read as {unicode}."]
    if (position := raw.find(b"\0")) >= 0:
        raise DataError(f"{path}, line {_line(raw, position)}: a NUL byte; this is not plain text.")
    try:
        return raw.decode("utf-8"), []
    except UnicodeDecodeError as error:
        position = error.start
    _check_western(raw, path, position)
    text = _decode(raw, path, "Windows-1252")
    example = text[max(position - 15, 0) : position + 15]
    return text, [f"Not UTF-8, so read as Windows-1252: {example!r} (line {_line(raw, position)})."]


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR only; ``str.splitlines`` also splits inside quoted values."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _marked_encoding(raw: bytes) -> str | None:
    return next((name for mark, name in _BYTE_ORDER_MARKS.items() if raw.startswith(mark)), None)


def _unmarked_utf16(raw: bytes) -> str | None:
    """Separators, digits and line ends have a zero high byte, which falls on one side only."""
    sample = raw[:_SAMPLE_BYTES]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) <= max(len(sample) // 20, 4 * min(even, odd)):
        return None
    return "UTF-16-LE" if odd > even else "UTF-16-BE"


def _check_western(raw: bytes, path: Path, position: int) -> None:
    """Refuse bytes that Windows-1252 would decode, but into nonsense."""
    where = f"{path}, line {_line(raw, position)}"
    n_high = len(raw) - len(raw.decode("ascii", "ignore"))
    n_invalid = len(raw) - len(raw.decode("utf-8", "ignore").encode())
    is_other_script = _has_long_runs(raw, position)
    # By chance, some byte pairs of East Asian encodings are valid UTF-8.
    if n_invalid <= (0.25 if is_other_script else 0.75) * n_high:
        raise DataError(f"{where}: part of the text is UTF-8 and part is not. {_WAY_OUT}")
    if is_other_script:
        from charset_normalizer import from_bytes

        guess = from_bytes(raw[:_SAMPLE_BYTES]).best()
        hint = f" (perhaps {guess.encoding})" if guess else ""
        raise DataError(f"{where}: the encoding is not Unicode or Windows-1252{hint}. {_WAY_OUT}")


def _has_long_runs(raw: bytes, start: int) -> bool:
    """Accents stand alone or in pairs; other scripts fill whole words with high bytes."""
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", raw[start : start + _SAMPLE_BYTES])]
    return sum(length for length in runs if length >= 3) > 0.4 * sum(runs)


def _decode(raw: bytes, path: Path, encoding: str) -> str:
    try:
        return raw.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise DataError(f"{path}: {encoding!r} is not the name of a text encoding.") from None
    except UnicodeDecodeError as error:
        line = raw[: error.start].decode(encoding, "replace").count("\n") + 1
        raise DataError(f"{path}, line {line}: not valid {encoding}. {_WAY_OUT}") from None


def _line(raw: bytes, position: int) -> int:
    return raw.count(b"\n", 0, position) + 1
