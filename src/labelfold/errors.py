"""Errors that a user can mend. Commands print their message without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class LabelfoldError(Exception):
    """Something is wrong with the input, and the message says what."""


class DataError(LabelfoldError, ValueError):
    """A data file is broken, ambiguous or too large."""


class DownloadError(LabelfoldError, OSError):
    """A catalog dataset could not be fetched."""


class ConfigError(LabelfoldError, ValueError):
    """The config names something that does not exist, or breaks the schema."""


class ArtifactError(LabelfoldError):
    """A result file is damaged, stale or of an unknown format."""


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the valid name nearest to ``name``, or lists the choices."""
    choices = sorted(valid)
    by_folded = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    if not choices:
        return "There is none to choose from."
    shown = ", ".join(map(repr, choices[:30]))
    return f"Choose from {shown}{', ...' if len(choices) > 30 else '.'}"
