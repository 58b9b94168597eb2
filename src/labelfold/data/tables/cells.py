"""The values of a table, in one form for all formats."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, time
from decimal import Decimal
from typing import TypeAlias

from labelfold.formulas import unguarded

# Trimmed text, which is empty for a blank; a number that the format stored as one; or a list.
Cell: TypeAlias = "str | int | float | tuple[Cell, ...]"

# JSON can spell half of a surrogate pair, which no encoding can.
SURROGATE = re.compile("[\ud800-\udfff]")
_CODE = re.compile(r"(\+?1|-1|0)([.,]0*)?([eE][+-]?0+)?")
_TICKS = frozenset("xX✓✔")
_BOXES = {"checked": 1, "unchecked": 0, "selected": 1, "not selected": 0}
_TRUTH = dict.fromkeys(("yes", "y", "true", "t", "wahr", "vrai", "ja", "oui"), 1) | dict.fromkeys(
    ("no", "n", "false", "f", "falsch", "faux", "nein", "non"), 0
)


class Fields(tuple[tuple[str, Cell], ...]):
    """The cell for an object: pairs of a key and a value. Unlike a dict, it can be hashed."""

    __slots__ = ()


class Uncomputed(int):
    """Stands where a workbook has a formula but no value. It is an error only if it is used."""

    address: str


def clean(text: str) -> str:
    """Trim text, and give accents and spaces their usual code points."""
    text = text.replace("\0", "")
    if text.isascii():
        return text.strip()
    text = unicodedata.normalize("NFC", SURROGATE.sub("\ufffd", text))
    return text.replace("\xa0", " ").strip().strip("\u200b\ufeff")


def to_cell(value: object) -> Cell:
    """The cell for a value from a format that has types."""
    match value:
        case str():
            # In every format, so that a row stays the same wherever an export has taken it.
            return unguarded(text) if (text := clean(value))[:1] == "'" else text
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case int() | float():
            return value if value == value else ""
        case Decimal():
            return int(value) if value == value.to_integral_value() else float(value)
        case list() | tuple():
            return tuple(map(to_cell, value))
        case dict():
            return Fields((clean(str(key)), to_cell(item)) for key, item in value.items())
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case date() | time():
            return value.isoformat()
        case bytes():
            return to_cell(value.decode(errors="backslashreplace"))
    return str(value)


def as_text(cell: Cell) -> str:
    """A cell as a person would type it."""
    if isinstance(cell, tuple):
        parts = dict(cell).values() if isinstance(cell, Fields) else cell
        return ", ".join(map(as_text, parts))
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def as_truth(cell: Cell) -> int | None:
    """1 for a word that means yes, 0 for one that means no, and otherwise None."""
    return _TRUTH.get(cell.casefold()) if isinstance(cell, str) else None


def as_code(cell: Cell) -> int | None:
    """1 for any way to say yes, 0 or -1 for no, and None for anything else."""
    if isinstance(cell, tuple):
        return None
    if match := _CODE.fullmatch(as_text(cell)):
        return int(match[1])
    return 1 if cell in _TICKS else _BOXES.get(as_text(cell).casefold(), as_truth(cell))


def fold(text: str) -> str:
    """What two names share if they differ only in case, spacing or the width of letters."""
    return " ".join(unicodedata.normalize("NFKC", clean(text)).casefold().split())


def spelling_key(value: str) -> str:
    """What all spellings of a value share: its folded form, without a final period."""
    return fold(value).removesuffix(".")


def unify_spellings(values: Iterable[str]) -> dict[str, str]:
    """Map each value to the most frequent of its spellings."""
    counts = Counter(values)
    keys = {value: spelling_key(value) for value in counts}
    chosen: dict[str, str] = {}
    # Ties go to lower case, so that the order of rows does not matter.
    for value in sorted(counts, key=lambda value: (-counts[value], len(value), value.swapcase())):
        chosen.setdefault(keys[value], value)
    return {value: chosen[keys[value]] for value in counts}


def describe_merges(spellings: dict[str, str]) -> str:
    """The spellings that ``unify_spellings`` replaced, or an empty string."""
    return listed(f"{old!r} as {new!r}" for old, new in spellings.items() if old != new)


def listed(items: Iterable[object], limit: int = 12) -> str:
    """The first few items, and how many more there are."""
    every = list(map(str, items))
    more = f" and {len(every) - limit:,} more" if len(every) > limit else ""
    return ", ".join(every[:limit]) + more


def shown(cell: Cell) -> str:
    """A cell, quoted and shortened for a message."""
    text = as_text(cell)
    return repr(text if len(text) <= 60 else text[:57] + "...")
