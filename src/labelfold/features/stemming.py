"""How tokens become stems, in a way that outlasts an upgrade of the stemmers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import Stemmer

from labelfold.features.tokens import Tokens, tokenize
from labelfold.features.words import is_plain_word, is_word, lower_case
from labelfold.numerics.derived import derived

_MAX_REMEMBERED = 200_000


@dataclass(frozen=True)
class Stemming:
    """How a fitted model reads text.

    Attributes
    ----------
    language : str
        The name of a Snowball stemmer. With any other name, words stay whole.
    plain : bool
        Whether terms are whole single words.
    as_release_2 : bool
        Whether text is split and put in lower case as in labelfold 0.2.0.
    fitted : dict
        The stem that each word had in the fit. It holds whatever the stemmer says today.
    """

    language: str
    plain: bool = False
    as_release_2: bool = False
    fitted: dict[str, str] = field(default_factory=dict, repr=False, hash=False)

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        """The tokens of these texts."""
        return tokenize(texts, self.as_release_2)

    def words(self, tokens: Iterable[str]) -> list[str]:
        """Each token in lower case, or an empty string if it is not a term."""
        is_term = is_plain_word if self.plain else is_word
        if self.as_release_2:
            return [token.lower() if is_term(token) else "" for token in tokens]
        return [lower_case(token, self.language) if is_term(token) else "" for token in tokens]

    def stems(self, tokens: Iterable[str]) -> list[str]:
        """The stem of each token, or an empty string if it is not a term."""
        tokens, known = list(tokens), self._remembered()
        if new := [token for token in dict.fromkeys(tokens) if token not in known]:
            if len(known) > _MAX_REMEMBERED:
                known = {token: known.get(token, "") for token in tokens}
            words = self.words(new)
            known.update(zip(new, words if self.plain else self._stemmer()(words), strict=True))
        return list(map(known.__getitem__, tokens))

    def simplest(self) -> Self:
        """The same without the record, if an installed stemmer agrees with all of that."""
        algorithm, renamed = self._stemmer().today
        return self if renamed else replace(self, language=algorithm, fitted={})

    def fitted_to(self, tokens: Iterable[str]) -> Self:
        """With today's stems of these tokens on record."""
        words = sorted(set(self.words(tokens)) - {""})
        if self.plain:
            return self
        return replace(self, fitted=dict(zip(words, _stem(self.language, words), strict=True)))

    def only_for(self, terms: Iterable[str]) -> Self:
        """With only the words of these terms on record."""
        stems = {stem for term in terms for stem in term.split(" ")}
        return replace(self, fitted={w: s for w, s in self.fitted.items() if s in stems})

    @derived
    def _remembered(self) -> dict[str, str]:
        """The stems of the first tokens that were asked for, which include the common ones."""
        return {}

    @derived
    def _stemmer(self) -> "_FittedStemmer":
        return _FittedStemmer(self.language, self.fitted)


class _FittedStemmer:
    """Gives a word the stem on record, or else that of the recorded words that stem as it does."""

    def __init__(self, language: str, fitted: dict[str, str]) -> None:
        self._language, self._fitted = language, fitted

    def __call__(self, words: list[str]) -> list[str]:
        fitted = self._fitted
        if not (new := [word for word in words if word and word not in fitted]):
            return [fitted.get(word, "") for word in words]
        algorithm, renamed = self.today
        stems = dict(zip(new, _stem(algorithm, new), strict=True))
        return [word and (fitted.get(word) or renamed.get(s := stems[word], s)) for word in words]

    @cached_property
    def today(self) -> tuple[str, dict[str, str]]:
        """The installed algorithm that is nearest the record, and the stems that it renames."""
        language, fitted = self._language, self._fitted
        words, best = list(fitted), None
        # Snowball 3 replaced the Dutch stemmer and kept the old one, and releases add languages.
        for algorithm in (language, f"{language}_porter", ""):
            pairs = list(zip(_stem(algorithm, words), fitted.values(), strict=True))
            changed = [(today, then) for today, then in pairs if today != then]
            if not changed:
                return algorithm, {}
            if best is None or len(changed) < best[0]:
                best = len(changed), algorithm, dict(changed + [p for p in pairs if p[0] == p[1]])
        assert best is not None
        return best[1:]


def has_stemmer(language: str) -> bool:
    """Whether a Snowball stemmer of this name is installed."""
    return language in Stemmer.algorithms()


def _stem(algorithm: str, words: list[str]) -> list[str]:
    if not has_stemmer(algorithm):
        return words
    stems = Stemmer.Stemmer(algorithm, 0).stemWords(words)
    return [stem or word for stem, word in zip(stems, words, strict=True)]
