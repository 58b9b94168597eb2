"""Split text in any script into words."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import regex

from labelfold.features.html import visible_text

# Chinese, hiragana, and Thai, Lao, Khmer and Burmese, which share a line-breaking class.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Line_Break=SA}]"
_KATAKANA = r"[\p{Katakana}ー]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}--{_KATAKANA}]"
# Vowel signs and accents are marks. Persian and Indic words also hold zero-width joiners.
_INSIDE = rf"[{_LETTER}\p{{M}}\u200c\u200d]"
# A phrase ends at these.
PUNCTUATION = '\n.,;:!?()[]{}<>|="“”«»—。、'
# The first part keeps names such as C++ and C#.
_SYMBOLS = rf"[A-Za-z](?:\+\+|#)|[{re.escape(PUNCTUATION)}]"
# ``scanning`` has the same rules for ASCII.
_TOKEN = regex.compile(
    rf"({_UNSPACED}+)|({_SYMBOLS}|{_LETTER}{_INSIDE}*(?:'{_INSIDE}+)?|{_KATAKANA}+"
    r"|\p{Emoji_Presentation})",
    regex.VERSION1,
)
_IS_UNSPACED = regex.compile(_UNSPACED)
_CHARACTER = regex.compile(r"\X")
# Where a word may be broken, or was at the end of a line: soft hyphens, and invisible joiners.
_BREAK_IN_WORD = re.compile(r"\xad(?:[ \t]*\r?\n[ \t]*)?|[\u2060\ufeff]")
# HTML tags and entities, and terminal colour codes. The <T> of Vec<T> is not a tag.
_TAGS = re.compile(
    r"&#?\w+;|\x1b\[[\d;]*[mM]|<(?i:/[a-z][a-z0-9]*|[a-z][a-z0-9]*(?:\s[^<>=]*=[^<>]*|\s?/)"
    r"|p|br|hr|b|i|u|em|strong|div|span|li|ul|ol|pre|code|blockquote|table|td|tr|h[1-6])>"
)
# With links. Each choice starts with a fixed character, which lets the search skip ahead.
_MARKUP = re.compile(rf"h(?i:ttps?://)\S+|H(?i:ttps?://)\S+|{_TAGS.pattern}")


def split_tokens(text: str) -> list[str]:
    """The words of ``text`` as written, and the punctuation between them.

    Scripts without spaces give pairs of characters. Links, markup and what HTML hides give nothing.
    """
    return split_cleaned(cleaned(text))


def cleaned(text: str, as_release_2: bool = False) -> str:
    """``text`` without what gives no token. Of HTML, release 0.2.0 dropped only common tags."""
    if not as_release_2 and not (text := visible_text(text)).isascii():
        text = _BREAK_IN_WORD.sub("", text)
    text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("\xad", "")
    # Looking for these first is much quicker than the search.
    if "://" in text:
        return _MARKUP.sub(" ", text)
    return _TAGS.sub(" ", text) if "<" in text or "&" in text or "\x1b" in text else text


def split_cleaned(text: str) -> list[str]:
    """The tokens of a ``cleaned`` text, or of any part of it between two spaces."""
    tokens = []
    for unspaced, word in _TOKEN.findall(text):
        tokens += [pair for _, pair in _character_pairs(unspaced)] if unspaced else [word]
    return tokens


def locate_tokens(text: str) -> Iterator[tuple[int, int, str]]:
    """As ``split_tokens`` on visible text, with the start and the end of each token in it."""
    text = _MARKUP.sub(lambda markup: " " * len(markup[0]), text.replace("’", "'"))
    breaks = {at for found in _BREAK_IN_WORD.finditer(text) for at in range(*found.span())}
    places = [at for at in range(len(text)) if at not in breaks] if breaks else range(len(text))
    for match in _TOKEN.finditer(_BREAK_IN_WORD.sub("", text)):
        for offset, token in _character_pairs(match[0]) if match[1] else [(0, match[0])]:
            start = match.start() + offset
            end = places[start + len(token) - 1] + 1
            yield places[start], end, unicodedata.normalize("NFKC", token)


def lower_case(word: str, language: str = "") -> str:
    """Python would give İ a second dot, and knows nothing of the Turkish I without one."""
    if language == "turkish":
        word = word.replace("I", "ı")
    return word.replace("İ", "i").lower()


def split_terms(text: str) -> list[str]:
    """The lower-case words of ``text`` that are plain."""
    return [lower_case(token) for token in split_tokens(text) if is_plain_word(token)]


def is_word(token: str) -> bool:
    """Whether a token is neither punctuation nor a bare number."""
    return not token.isdecimal() and token not in PUNCTUATION


def is_plain_word(token: str) -> bool:
    """Whether a token is a word, and more than one ASCII letter with or without symbols."""
    return is_word(token) and (len(token.rstrip("+#")) > 1 or not token.isascii())


def join_words(first: str, second: str) -> str:
    """Two consecutive words as a phrase. Pairs of characters overlap."""
    if not _IS_UNSPACED.match(first) and not _IS_UNSPACED.match(second):
        return f"{first} {second}"
    return first + second.removeprefix(_CHARACTER.findall(first)[-1])


def _character_pairs(run: str) -> list[tuple[int, str]]:
    """Each pair with its offset."""
    characters = list(_CHARACTER.finditer(run))
    pairs = [(one.start(), one[0] + other[0]) for one, other in pairwise(characters)]
    return pairs or [(0, run)]
