"""Keeping a user's text as text in each format that we write."""

import re

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
# An underscore inside a word is no emphasis in Markdown, so "stackex_cs" stays readable.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$#!]|(?<![^\W_])_|_(?![^\W_])")


def csv_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    Plain numbers such as "-1" are left alone. Quoting is the CSV writer's job.
    """
    risky = text.startswith(("\t", "\r")) or text.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return "'" + text if risky and not _NUMBER.fullmatch(text) else text


def one_line(text: str) -> str:
    """Replace line breaks and other control characters, terminal escapes included, by a space."""
    return _CONTROL.sub(" ", text)


def markdown(text: str) -> str:
    """Text for a Markdown paragraph or table cell."""
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))


def figure_text(text: str) -> str:
    """Text that matplotlib draws as it is, rather than as mathematics."""
    return one_line(text).replace("$", r"\$")
