"""Keeping a user's text as text in each format that we write."""

import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
# An underscore inside a word is no emphasis in Markdown, so "stackex_cs" stays readable.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$#!]|(?<![^\W_])_|_(?![^\W_])")


def one_line(text: str) -> str:
    """Replace line breaks and other control characters, terminal escapes included, by a space."""
    return _CONTROL.sub(" ", text)


def markdown(text: str) -> str:
    """Text for a Markdown paragraph or table cell."""
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))


def figure_text(text: str) -> str:
    """Text that matplotlib draws as it is, rather than as mathematics."""
    return one_line(text).replace("$", r"\$")
