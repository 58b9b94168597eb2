"""The languages of a corpus, told by its function words."""

import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.resources import files

import regex

from labelfold.features.words import split_terms

_LISTS = tomllib.loads(files(__package__).joinpath("function_words.toml").read_text("utf-8"))
FUNCTION_WORDS = {language: frozenset(words.split()) for language, words in _LISTS.items()}
_LANGUAGES_PER_WORD = Counter(word for words in FUNCTION_WORDS.values() for word in words)
# The share of a corpus that words peculiar to one list must have for its language to be present.
_MIN_SHARE = 0.01
_SAMPLE = 200
_WORDS_TO_TELL = 100
_WORDS_PER_SENTENCE = 5


def find_languages(counts: Mapping[str, float]) -> list[str]:
    """The languages in a corpus, the commonest first, given how often each word occurs.

    Other languages' function words do not apply, so that English keeps "die", "war" and "son".
    """
    needed = _MIN_SHARE * sum(counts.values())
    found = {}
    for language, words in FUNCTION_WORDS.items():
        peculiar = [counts[w] for w in words if w in counts and _LANGUAGES_PER_WORD[w] == 1]
        # One frequent word is more likely a topic in another language.
        if sum(peculiar) - max(peculiar, default=0) >= needed > 0:
            found[language] = sum(counts.get(word, 0) for word in words)
    return sorted(found, key=lambda language: -found[language])


def is_english(texts: Sequence[str]) -> bool:
    """Whether a sample of the texts looks English. Keywords in Latin letters pass."""
    sample = texts[:: 1 + len(texts) // _SAMPLE]
    counts = Counter(word for text in sample for word in split_terms(text[:1000]))
    foreign = sum(n for word, n in counts.items() if regex.match(r"(?!\p{Latin})\p{L}", word))
    if 2 * foreign > counts.total():
        return False
    if languages := find_languages(counts):
        return languages[0] == "english"
    # So much running text would show English function words.
    return counts.total() < max(_WORDS_TO_TELL, _WORDS_PER_SENTENCE * len(sample))
