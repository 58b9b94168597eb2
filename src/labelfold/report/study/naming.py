"""What methods, metrics, shares and files are called in a report."""

import hashlib
import re
from collections.abc import Iterable

TEST_TITLES = {
    "nemenyi": "Nemenyi's test",
    "bonferroni_dunn": "the Bonferroni-Dunn test",
    "wilcoxon_holm": "Wilcoxon's test with Holm's correction",
}


def percent(share: float) -> str:
    """0.7 as "70%"."""
    return f"{100 * share:.3g}%"


def block_title(dataset: str, known_share: float) -> str:
    """A dataset's name, with the share of known labels if some are hidden."""
    return dataset if known_share == 1 else f"{dataset}, {percent(known_share)} known"


def counted(count: int, noun: str) -> str:
    """A number and its noun, as in "1 split" or "3 splits"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(items: Iterable[str]) -> str:
    """Items as a phrase: "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def slug(text: str) -> str:
    """A part of a file name. Different texts stay different, also where case is ignored."""
    safe = re.sub(r"[^a-z0-9_-]+", "_", text.lower())[:60]
    return safe if safe == text else f"{safe}_{hashlib.sha256(text.encode()).hexdigest()[:6]}"
