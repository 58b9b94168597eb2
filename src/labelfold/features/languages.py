"""The languages of some texts, told row by row from their function words."""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
import regex
import Stemmer
import stopwordsiso
from scipy import sparse

from labelfold.errors import ConfigError, suggest
from labelfold.features.tokens import Tokens, tokenize
from labelfold.features.words import is_plain_word, lower_case

_LISTS = tomllib.loads(files(__package__).joinpath("function_words.toml").read_text("utf-8"))
_CODES: dict[str, str] = _LISTS["codes"]
# English comes first, and so wins a tie.
_NAMES = list(dict.fromkeys(["english", *_CODES.values()]))
# Where words are pairs of characters, a pair with one of these is no subject.
_PARTICLES = {
    "chinese": regex.compile("[的吗呢吧啊我你您他她们这那很是也]|.了"),
    "japanese": regex.compile(r"^\p{Hiragana}+$|[のをはが]"),
}
_NOT_LATIN = regex.compile(r"(?!\p{Latin})\p{L}")
# A row shows its language by this many function words, if they are this share of its words.
_MIN_HITS, _MIN_SHARE_OF_WORDS, _WORDS_THAT_COUNT = 2, 0.15, 40
# Where languages share words, the commonest one starts this many words ahead.
_HEAD_START = 1.5
# If fewer rows show a language, the texts are keywords, or in a language that has no list.
_MIN_SHARE_OF_ROWS = 0.1
_MAX_ROWS = 10_000
_ROWS_FOR_A_GLANCE = 200
_WORDS_TO_TELL = 100
_WORDS_PER_SENTENCE = 5


class Languages:
    """The languages of a corpus, from an even sample of its rows.

    Attributes
    ----------
    shares : dict
        Each language's share of the rows that show one, the commonest first.
    """

    def __init__(self, tokens: Tokens) -> None:
        self._words, holds = _words_by_row(tokens.take(_even_sample(tokens.n_rows)))
        listed = _listed(self._words)
        hits, lengths = (holds @ listed).toarray(), holds.sum(axis=1)
        needed = np.maximum(_MIN_HITS, _MIN_SHARE_OF_WORDS * np.minimum(lengths, _WORDS_THAT_COUNT))
        enough = hits >= needed[:, None]
        is_told = enough.any(axis=1)
        if is_told.sum() < _MIN_SHARE_OF_ROWS * np.count_nonzero(lengths):
            is_told[:] = False
        # Rows that fit several languages equally vote for all of them.
        votes = (hits == hits.max(axis=1, keepdims=True))[is_told].sum(axis=0)
        of_row = (hits + _HEAD_START * votes / max(votes.max(), 1)).argmax(axis=1)
        n_rows = np.bincount(of_row[is_told], minlength=len(_NAMES))
        order = np.argsort(-n_rows, kind="stable")[: np.count_nonzero(n_rows)]
        self.shares = {_NAMES[k]: float(n_rows[k] / n_rows.sum()) for k in order}

        of_row[~is_told] = n_rows.argmax()
        by_language = sparse.csr_array(np.eye(len(_NAMES), dtype=np.float32)[of_row])
        as_function_word = (holds.T @ by_language).multiply(listed).sum(axis=1)
        self._is_function_word = dict(
            zip(self._words, (2 * as_function_word >= holds.sum(axis=0)).tolist(), strict=True)
        )
        is_foreign = np.array([bool(_NOT_LATIN.match(word)) for word in self._words], bool)
        self._in_other_script = 2 * (holds @ is_foreign) > lengths
        self._is_told, self._is_english, self._lengths = is_told, of_row == 0, lengths

    @property
    def main(self) -> str:
        """The commonest language. Keywords count as English."""
        return next(iter(self.shares), "english")

    @property
    def foreign_share(self) -> float:
        """The share of the rows that are not English."""
        lengths, other_script = self._lengths, self._in_other_script
        if not self._is_told.any():
            # So much running text would show English function words.
            is_prose = lengths.sum() >= max(_WORDS_TO_TELL, _WORDS_PER_SENTENCE * len(lengths))
            return 1.0 if is_prose else other_script.sum() / max(np.count_nonzero(lengths), 1)
        is_foreign = other_script | ~self._is_english
        return float(is_foreign[self._is_told | other_script].mean())

    def is_function_word(self, word: str) -> bool:
        """Whether a lower-case word, or a phrase, is one in most of the rows that hold it.

        So English rows keep "die", "war" and "son" beside a few German or French ones.
        """
        if (known := self._is_function_word.get(word)) is not None:
            return known
        return _is_listed(word, self.main)


def foreign_share(texts: Sequence[str]) -> float:
    """The share of the texts that are not English. Keywords in Latin letters pass as English."""
    return Languages(tokenize([text[:1000] for text in texts])).foreign_share


def is_english(texts: Sequence[str]) -> bool:
    """Whether most of a small sample of the texts looks English."""
    return foreign_share(texts[:: 1 + len(texts) // _ROWS_FOR_A_GLANCE]) <= 0.5


def language_named(name: str) -> str:
    """A language by its name or its code, such as "German", "de" or "de-CH"."""
    key = name.strip().lower()
    valid = {*_NAMES, *Stemmer.algorithms(), "none"}
    key = key if key in valid else _CODES.get(regex.split("[-_]", key)[0], key)
    if key not in valid:
        raise ConfigError(f"Unknown language {name!r}. {suggest(name, valid)}")
    return key


@cache
def function_words(language: str) -> frozenset[str]:
    """A language's words that carry grammar or courtesy, and no subject."""
    codes = [code for code, name in _CODES.items() if name == language != "english"]
    added, removed = (_LISTS[part].get(language, "").split() for part in ("added", "removed"))
    return frozenset(stopwordsiso.stopwords(codes).union(added).difference(removed))


def _is_listed(word: str, language: str) -> bool:
    particle = _PARTICLES.get(language)
    return word in function_words(language) or bool(particle and particle.search(word))


def _listed(words: Sequence[str]) -> sparse.csr_array:
    """Words by languages: where a word is a function word."""
    index = {word: row for row, word in enumerate(words)}
    wide = [word for word in words if not word.isascii()]
    rows: list[int] = []
    columns: list[int] = []
    for column, language in enumerate(_NAMES):
        found = index.keys() & function_words(language)
        if language in _PARTICLES:
            found |= set(filter(_PARTICLES[language].search, wide))
        rows += map(index.__getitem__, found)
        columns += [column] * len(found)
    ones = np.ones(len(rows), np.float32)
    return sparse.csr_array((ones, (rows, columns)), shape=(len(words), len(_NAMES)))


def _words_by_row(tokens: Tokens) -> tuple[list[str], sparse.csr_array]:
    """The distinct plain words in lower case, and which rows hold each."""
    index: dict[str, int] = {}
    columns = [
        index.setdefault(lower_case(spelling), len(index)) if is_plain_word(spelling) else -1
        for spelling in tokens.spellings
    ]
    column = np.array(columns)[tokens.ids]
    places = tokens.rows[column >= 0], column[column >= 0]
    holds = sparse.csr_array((np.ones(len(places[0]), bool), places), (tokens.n_rows, len(index)))
    return list(index), holds.astype(np.float32)


def _even_sample(n_rows: int) -> np.ndarray:
    return np.arange(0, n_rows, 1 + n_rows // _MAX_ROWS)
