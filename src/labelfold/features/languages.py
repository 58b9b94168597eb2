"""The languages of a corpus, told by its function words."""

import tomllib
from collections import Counter
from collections.abc import Mapping
from importlib.resources import files

_LISTS = tomllib.loads(files(__package__).joinpath("function_words.toml").read_text("utf-8"))
FUNCTION_WORDS = {language: frozenset(words.split()) for language, words in _LISTS.items()}
_LANGUAGES_PER_WORD = Counter(word for words in FUNCTION_WORDS.values() for word in words)
# The share of a corpus that words peculiar to one list must have for its language to be present.
_MIN_SHARE = 0.01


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
