"""Tell from its name and cells what a column holds."""

import re
from collections import Counter
from enum import Enum
from itertools import pairwise
from statistics import fmean

from labelfold.data.tables.cells import as_text, as_truth
from labelfold.data.tables.literals import parse_literal
from labelfold.data.tables.numbers import is_missing, looks_numeric
from labelfold.data.tables.table import Column
from labelfold.features.words import split_terms


class Kind(Enum):
    """What a column holds. The values complete the phrase "read as" or "left out as"."""

    NUMBER = "numbers"
    TRUTH = "yes or no"
    CATEGORY = "categories"
    TEXT = "text"
    IDENTIFIER = "identifiers"
    DATE = "dates or times"
    LIST = "lists"
    EMPTY = "empty"
    UNNAMED = "unnamed"


_ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid|guid)|#|index|unnamed: 0)|.*[a-z]I[dD]")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(\d\d){1,2}"
    rf"|\d\d?[-/ .]+{_MONTH}[-/ ,]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}}"
)
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|[+-]\d\d:?\d\d)?"
_DATE = re.compile(rf"(?:{_DAY})((t|,? ){_TIME})?|{_TIME}", re.I)
# A spreadsheet's date without its format is a number of days: these span 1982 to 2036.
_DAY_NUMBER = re.compile(r"[34]\d{4}(\.\d+)?")
_DATE_NAME = re.compile(
    r"(?<![a-z])(date|datum|timestamp|created|opened|closed|updated|resolved|due)(?![a-z])|_at$",
    re.I,
)
_PADDED_CODE = re.compile(r"0\d+")
# Below this many rows, distinct values do not show that a column is an identifier.
_ROWS_TO_SPOT_IDENTIFIERS = 20
_SAMPLE = 500


def infer_kind(column: Column, *, chosen: bool = False) -> Kind:
    """The kind of a column. One that the user has ``chosen`` is never taken for an identifier."""
    values = [cell for cell in column.distinct if not is_missing(cell)]
    if not values:
        return Kind.EMPTY
    if not column.name:
        return Kind.UNNAMED
    if any(isinstance(cell, tuple) for cell in values):
        return Kind.LIST
    texts = [as_text(cell) for cell in values[:_SAMPLE]]
    if not chosen and 2 * sum(map(_is_printed_list, texts)) > len(texts):
        return Kind.LIST
    if not chosen and _is_identifier(column, texts):
        return Kind.IDENTIFIER
    if all(as_truth(cell) is not None for cell in values):
        return Kind.TRUTH
    if 2 * sum(_DATE.fullmatch(text) is not None for text in texts) > len(texts):
        return Kind.DATE
    if not chosen and _DATE_NAME.search(column.name) and all(map(_DAY_NUMBER.fullmatch, texts)):
        return Kind.DATE
    if _is_mostly_numeric(column):
        return Kind.CATEGORY if any(map(_PADDED_CODE.fullmatch, texts)) else Kind.NUMBER
    n_terms = fmean(len(split_terms(text)) for text in texts)
    mostly_distinct = 2 * len(values) > len(column.cells) - column.cells.count("")
    return Kind.TEXT if n_terms >= (1.5 if mostly_distinct else 4) else Kind.CATEGORY


def is_named_as_id(column: Column) -> bool:
    """Whether a column has a name such as ``id`` or ``ticket_id``."""
    return bool(_ID_NAME.fullmatch(column.name))


def _is_printed_list(text: str) -> bool:
    # Round brackets more often hold a negative amount or a remark.
    return not text.startswith("(") and parse_literal(text) is not None


def _is_identifier(column: Column, texts: list[str]) -> bool:
    all_distinct = len(column.distinct) == len(column.cells)
    # In a table of word counts, "id" is a word.
    if is_named_as_id(column) and (all_distinct or "0" not in texts):
        return True
    if not all_distinct or len(column.cells) < _ROWS_TO_SPOT_IDENTIFIERS:
        return False
    if all(text.isdecimal() and len(text) < 20 for text in texts):
        return all(b - a == 1 for a, b in pairwise(map(int, texts)))
    is_code = all(text.isascii() and " " not in text for text in texts)
    return is_code and not any(looks_numeric(text) or _DATE.fullmatch(text) for text in texts)


def _is_mostly_numeric(column: Column) -> bool:
    counts = Counter(cell for cell in column.cells[: 4 * _SAMPLE] if not is_missing(cell))
    counts = counts or Counter(cell for cell in column.distinct if not is_missing(cell))
    return 2 * sum(n for cell, n in counts.items() if looks_numeric(cell)) > counts.total()
