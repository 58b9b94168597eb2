"""A value as the XML of a workbook's cell.

openpyxl and XlsxWriter round numbers to 16 digits, and cannot put a cell into an existing sheet
without rewriting the workbook, which loses charts and the values of formulas.
"""

import math
import re
from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any
from xml.sax.saxutils import escape

from openpyxl.utils.datetime import to_excel

from labelfold.data.tables.containers.output import Altered, to_text
from labelfold.errors import DataError

_DIGITS, _CELL_UNITS = 15, 32_767
# A new workbook has a style for each, numbered from 1.
NUMBER_FORMATS = [
    "yyyy-mm-dd",
    "yyyy-mm-dd hh:mm:ss",
    "hh:mm:ss",
    *(f"{0:.{decimals}f}" for decimals in range(_DIGITS + 1)),
]
# Programs count the days before this one differently, if at all.
_FIRST_DAY = date(1900, 3, 1)
_NOT_XML = r"\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff"
_TO_ESCAPE = re.compile(rf"[{_NOT_XML}]|_(?=x[0-9A-Fa-f]{{4}}[_{_NOT_XML}])")


def cell_xml(address: str, value: Any, altered: Altered, style: str = "") -> str:
    """A ``<c>`` element. Text is never a formula. ``style`` is an attribute, or empty."""
    if value is None or value == "" or value != value:
        return f'<c r="{address}"{style}/>' if style else ""
    if isinstance(value, bool):
        return f'<c r="{address}"{style} t="b"><v>{value:d}</v></c>'
    if not isinstance(value, str | bytes | list | tuple | dict):
        if number := _as_number(value):
            style = style or (f' s="{number[1]}"' if number[1] else "")
            return f'<c r="{address}"{style}><v>{number[0]}</v></c>'
        altered("Numbers and times that a workbook cannot hold exactly are written as text")
    text = to_text(value, altered)
    if len(text) > _CELL_UNITS // 2 and (n := len(text.encode("utf-16-le")) // 2) > _CELL_UNITS:
        raise DataError(
            f"Cell {address} has a text of {n:,} characters, and a workbook's cell holds "
            f"{_CELL_UNITS:,}. Write CSV, Parquet or JSON Lines."
        )
    text = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    # An XML parser would turn a bare carriage return into a line feed.
    inner = f'<is><t xml:space="preserve">{escape(text, {chr(13): "&#13;"})}</t></is>'
    return f'<c r="{address}"{style} t="inlineStr">{inner}</c>'


def _as_number(value: Any) -> tuple[Any, int] | None:
    """The number that stands for a value, if one does so exactly, and its style or 0."""
    match value:
        case float() if math.isfinite(value):
            return value, 0
        case int() if abs(value) < 10**_DIGITS:
            return value, 0
        case Decimal() if len(value.normalize().as_tuple().digits) <= _DIGITS and abs(value) < 1e15:
            decimals = -int(value.as_tuple().exponent)
            return format(value, "f"), 4 + decimals if 0 <= decimals <= _DIGITS else 0
        case datetime() | time() if (
            value.tzinfo or value.microsecond % 1000 or getattr(value, "nanosecond", 0)
        ):
            return None
        case time():
            return to_excel(value), 3
        case date() if value.toordinal() >= _FIRST_DAY.toordinal():
            return to_excel(value), 2 if isinstance(value, datetime) else 1
    return None


def with_numbers(texts: Sequence[Any], mark: str, *, keeps_spelling: bool) -> Sequence[Any]:
    """A text file's column as numbers, if all its cells are, and none is a code such as 00501.

    Zeros at the end must be those of a fixed number of decimals, since 1.10 may be a version.
    """
    plain = re.compile(rf"(?!-0$)-?(?:0|[1-9][0-9]*)(?:[{mark}]([0-9]+))?")
    decimals = set()
    for text in filter(None, texts):
        if not isinstance(text, str) or not (number := plain.fullmatch(text)):
            return texts
        decimals.add(number[1] or "")
    padded = {each for each in decimals if each.endswith("0")}
    if keeps_spelling and (padded or (mark == "," and any(decimals))):
        return texts
    if padded - {"0"} and len(set(map(len, decimals))) > 1:
        return texts
    try:
        return [_exact(Decimal(text.replace(",", "."))) if text else None for text in texts]
    except ValueError:
        return texts


def _exact(number: Decimal) -> Decimal | float:
    """Beyond 15 digits, only a float that was printed in full is a number, and not a code."""
    if _as_number(number):
        return number
    if abs(number) < 10**_DIGITS and Decimal(repr(float(number))) == number:
        return float(number)
    raise ValueError(number)
