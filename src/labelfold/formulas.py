"""The apostrophe that keeps a spreadsheet from running a CSV cell as a formula."""

import re

_SIGN = r"[=+\-@＝＋－＠]"
_START = re.compile(rf"[\s\0]*{_SIGN}")
_GUARD = re.compile(rf"'\s*(?={_SIGN})")
# Numbers, amounts, phone numbers and dashes: without a name or a cell, nothing can be called.
_HARMLESS = re.compile(
    r"\s*[+-](?:[\d\s.,'’()/%$€£¥–‑-]*+(?:(?:e[+-]?|(?<=[\d ])(?:x|ext\.? ?))\d+)?|inf(?:inity)?)",
    re.I,
)


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would run this text."""
    return _START.match(text) is not None and not _HARMLESS.fullmatch(text)


def guarded(text: str) -> str:
    """``text``, with an apostrophe before it if it is a formula. Quoting is the writer's job."""
    return f"'{text}" if is_formula(text) else text


def unguarded(text: str) -> str:
    """``text`` without the apostrophe that labelfold or another program put before a sign."""
    return text[guard.end() :] if (guard := _GUARD.match(text)) else text
