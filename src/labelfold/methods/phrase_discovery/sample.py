"""The distinct rows on which labels are sought."""

import zlib
from collections import defaultdict
from collections.abc import Sequence

import regex

MAX_ROWS = 6000
# Long texts fill the sample sooner, though never with fewer rows than MIN_ROWS.
MAX_CHARACTERS = 6_000_000
MIN_ROWS = 1000
_NOT_A_WORD = regex.compile(r"(?:[\p{Z}\p{P}\s]|\b\d+\b)+")


def distinct_sample(texts: Sequence[str]) -> list[list[int]]:
    """A sample of the texts that hold a word, each as the list of the rows that repeat it.

    Case, spacing, punctuation and bare numbers make no difference. Texts are taken in the order
    of their checksums, so reordering the rows changes nothing, and adding some changes little.
    """
    repeats = defaultdict(list)
    for row, text in enumerate(texts):
        repeats[text].append(row)
    groups: dict[str, list[int]] = defaultdict(list)
    n_characters = 0
    for text in sorted(repeats, key=lambda text: (zlib.crc32(text.encode(errors="replace")), text)):
        if len(groups) >= MAX_ROWS or (n_characters > MAX_CHARACTERS and len(groups) >= MIN_ROWS):
            break
        if words := _NOT_A_WORD.sub(" ", text.casefold()).strip():
            n_characters += len(text) * (words not in groups)
            groups[words] += repeats[text]
    return list(groups.values())
