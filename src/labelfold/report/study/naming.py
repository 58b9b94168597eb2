"""What methods, metrics, shares and files are called in a report."""

import hashlib
import itertools
import re
from collections.abc import Iterable

TEST_TITLES = {
    "nemenyi": "Nemenyi's test",
    "bonferroni_dunn": "the Bonferroni-Dunn test",
    "holm": "Holm's procedure",
    "wilcoxon_holm": "Wilcoxon's test with Holm's correction",
    "wilcoxon_holm_control": "Wilcoxon's test with Holm's correction for the control's pairs",
}
_LEVELS = {"missing_labels": "{} missing", "wrong_labels": "{} wrong", "rows": "{} of rows"}


def percent(share: float) -> str:
    """0.7 as "70%"."""
    return f"{100 * share:.3g}%"


def training_title(condition: str, level: float) -> str:
    """What was done to the training data, as in "30% missing"."""
    return _LEVELS[condition].format(percent(level)) if condition in _LEVELS else "intact"


def setting_title(known_share: float, condition: str, level: float) -> str:
    """The share of known labels and the training condition, unless they are the usual ones."""
    parts = [f"{percent(known_share)} known"] * int(known_share < 1)
    parts += [training_title(condition, level)] * (condition in _LEVELS)
    return ", ".join(parts)


def setting_heading(known_share: float, condition: str, level: float) -> str:
    """One setting among several, where the usual one needs a name too."""
    return setting_title(known_share, condition, level) or "Complete data"


def block_title(dataset: str, known_share: float, condition: str, level: float) -> str:
    """A dataset's name, with its setting."""
    return ", ".join(filter(None, [dataset, setting_title(known_share, condition, level)]))


def counted(count: int, noun: str) -> str:
    """A number and its noun, as in "1 split" or "3 splits"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(items: Iterable[str], conjunction: str = "and") -> str:
    """Items as a phrase: "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def unique_name(name: str, taken: set[str]) -> str:
    """``name``, numbered if a user's metric and a file of ours would share it. It is then taken."""
    names = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
    free = next(each for each in names if each.lower() not in taken)
    taken.add(free.lower())
    return free


def slug(text: str) -> str:
    """A part of a file name. Different texts stay different, also where case is ignored."""
    safe = re.sub(r"[^a-z0-9_-]+", "_", text.lower())[:60]
    return safe if safe == text else f"{safe}_{hashlib.sha256(text.encode()).hexdigest()[:6]}"
