"""Split text in any script into terms."""

import unicodedata

import regex

# Chinese, hiragana, and Thai, Lao, Khmer and Burmese, which share a line-breaking class.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Line_Break=SA}]"
_KATAKANA = r"[\p{Katakana}ー]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}--{_KATAKANA}]"
# Vowel signs and accents are marks. Persian and Indic words also hold zero-width joiners.
_INSIDE = rf"[{_LETTER}\p{{M}}\u200c\u200d]"
_TERM = regex.compile(
    rf"({_UNSPACED}+)|({_LETTER}{_INSIDE}*(?:'{_INSIDE}+)?|{_KATAKANA}+|\p{{Emoji_Presentation}})",
    regex.VERSION1,
)
_CHARACTER = regex.compile(r"\X")
# Links, HTML tags and entities, and terminal colour codes.
_MARKUP = regex.compile(
    r"https?://\S+|</?[a-z][a-z0-9]*(?:\s[^<>]*=[^<>]*)?\s?/?>|&#?\w+;|\x1b\[[\d;]*m"
)


def split_terms(text: str) -> list[str]:
    """The lower-case words of ``text``; for scripts without spaces, pairs of characters.

    Links, markup, bare numbers and single ASCII letters are not terms.
    """
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'").replace("\xad", "")
    terms = []
    for unspaced, word in _TERM.findall(_MARKUP.sub(" ", text)):
        if unspaced:
            terms += _character_pairs(unspaced)
        elif not word.isdecimal() and (len(word) > 1 or not word.isascii()):
            terms.append(word)
    return terms


def _character_pairs(run: str) -> list[str]:
    characters = _CHARACTER.findall(run)
    return list(map(str.__add__, characters, characters[1:])) or characters
