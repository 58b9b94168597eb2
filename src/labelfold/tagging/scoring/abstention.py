"""Which new rows get no tag, because the models know nothing like them."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from labelfold.features.languages import Languages, function_words
from labelfold.features.near_duplicates import near_duplicate_groups
from labelfold.features.stemming import Stemming
from labelfold.features.tokens import Tokens, shared_tokens, tokenize
from labelfold.numerics.scaling import unit_rows
from labelfold.tagging.model.rows import Rows
from labelfold.typing import Booleans, Floats

NO_TEXT, UNLIKE = "no text", "unlike the training rows"
_SAMPLE = 5000
# The share of the training rows that would be set aside if they were new.
_OWN_SHARE = 0.018
_CHARACTERS = 1500
_NEIGHBORS = 10
# A mean over few words varies more, so it is shrunk as if there were this many typical ones too.
_TYPICAL_WORDS = 10
# Training rows may be all alike. These keep a row that is merely worded otherwise from being set
# aside: the highest cut on words, the fewest new words, and the highest cut on cosines as a share
# of the way from that of two random rows to 1.
_MAX_WORD_CUT, _MIN_NEW_WORDS, _MAX_COSINE_CUT = -0.8, 3, 0.35
_ROWS_PER_PRODUCT = 1000


@dataclass(frozen=True, eq=False)
class Abstention:
    """Sets a row aside if it is less familiar than nearly all training rows are to the others.

    Attributes
    ----------
    needs_text : bool
        False if rows bring their own vectors, or have other columns and often no text.
    """

    vocabulary: "_Vocabulary"
    rule: "_ByWords | _ByVectors"
    needs_text: bool

    @classmethod
    @shared_tokens()
    def fit(cls, rows: Rows, is_embedded: bool) -> Self:
        """Learn from rows with text. Unless ``is_embedded``, their vectors came with the file."""
        rows = rows.take(np.linspace(0, len(rows) - 1, min(len(rows), _SAMPLE)).astype(int))
        texts = [text[:_CHARACTERS] for text in rows.texts]
        # Near-duplicates would make each other look familiar, and every new row strange.
        kept = np.unique(near_duplicate_groups(texts), return_index=True)[1]
        vocabulary, words = _Vocabulary.fit([texts[row] for row in kept])
        if rows.vectors is not None and not is_embedded:
            rule = _ByVectors.fit(rows.vectors[kept])
            return cls(vocabulary, rule._replace(typical=rule.cut), needs_text=False)
        needs_text = rows.only_text or bool(words.has_text.mean() > 1 - _OWN_SHARE)
        if rows.vectors is None or not words.has_text.any():
            return cls(vocabulary, _ByWords.fit(words), needs_text)
        return cls(vocabulary, _ByVectors.fit(rows.vectors[kept[words.has_text]]), needs_text)

    def reasons(self, rows: Rows) -> list[str | None]:
        """Why each row is set aside, or None."""
        words = self.vocabulary.read([text[:_CHARACTERS] for text in rows.texts])
        reasons = np.full(len(rows), None)
        reasons[words.has_text & self.rule.is_unlike(words, rows)] = UNLIKE
        reasons[~words.has_text & self.needs_text] = NO_TEXT
        return reasons.tolist()


class _Words(NamedTuple):
    """For each text: whether it has a word, and a known one; and figures on its topical words.

    Those are the distinct stems that are no function words. ``mean_log`` is the mean log of the
    number of training rows that hold them.
    """

    has_text: Booleans
    has_known: Booleans
    n_topical: Floats
    n_new: Floats
    mean_log: Floats

    @property
    def is_all_new(self) -> Booleans:
        return (self.n_new > 0) & (self.n_new == self.n_topical)


class _ByWords(NamedTuple):
    """Familiarity is how far ``mean_log`` lies above the ``typical`` one.

    Among short texts, one whose topical words are all new is ordinary. Otherwise it is ``strange``.
    """

    typical: float
    strange: bool
    cut: float

    @classmethod
    def fit(cls, own: _Words) -> Self:
        if not (n_texts := own.has_text.sum()):
            return cls(0, False, -np.inf)
        typical = float(np.median(own.mean_log[own.has_text]))
        rule = cls(typical, bool(own.is_all_new.sum() <= _OWN_SHARE / 2 * n_texts), 0)
        cut = _cut(rule._familiarity(own)[own.has_text])
        return rule._replace(cut=min(cut, _MAX_WORD_CUT))

    def is_unlike(self, words: _Words, rows: Rows) -> Booleans:
        familiarity = self._familiarity(words)
        return (familiarity < self.cut) | np.isneginf(familiarity)

    def _familiarity(self, words: _Words) -> Floats:
        weight = np.sqrt(words.n_topical / (words.n_topical + _TYPICAL_WORDS))
        found = (words.mean_log - self.typical) * weight * (words.n_new >= _MIN_NEW_WORDS)
        return np.where(~words.has_known | (words.is_all_new & self.strange), -np.inf, found)


class _ByVectors(NamedTuple):
    """Familiarity is the mean cosine with the nearest training rows.

    An encoder places gibberish somewhere too, so a row without a known word must reach ``typical``.
    """

    vectors: Floats
    typical: float
    cut: float

    @classmethod
    def fit(cls, vectors: Floats) -> Self:
        vectors = unit_rows(vectors.astype(np.float32))
        own, at_random = _closeness(vectors, vectors, own=True), np.square(vectors.mean(0)).sum()
        highest = at_random + _MAX_COSINE_CUT * (1 - at_random)
        return cls(vectors, float(np.median(own)), float(min(_cut(own), highest)))

    def is_unlike(self, words: _Words, rows: Rows) -> Booleans:
        closeness = _closeness(unit_rows(np.asarray(rows.vectors, np.float32)), self.vectors)
        return closeness < np.where(words.has_known, self.cut, self.typical)


class _Vocabulary(NamedTuple):
    """How many training rows hold each stem."""

    stemming: Stemming
    function_stems: frozenset[str]
    counts: dict[str, int]

    @classmethod
    def fit(cls, texts: list[str]) -> tuple[Self, _Words]:
        """Also returns the words of these texts, each as the other texts know them."""
        tokens = tokenize(texts)
        stemming = Stemming(language := Languages(tokens).main)
        holds, stems = _stems(tokens, stemming)
        counts = dict(zip(stems, holds.sum(axis=0).tolist(), strict=True))
        fitted = cls(stemming, frozenset(stemming.stems(function_words(language))), counts)
        return fitted, fitted._describe(holds, stems, own=True)

    def read(self, texts: list[str]) -> _Words:
        return self._describe(*_stems(tokenize(texts), self.stemming), own=False)

    def _describe(self, holds: sparse.csr_array, stems: list[str], own: bool) -> _Words:
        counts = np.array([self.counts.get(stem, 0) for stem in stems], float) - own
        topical = np.array([stem not in self.function_stems for stem in stems], float)
        terms = counts + 1, counts, topical, topical * (counts == 0), topical * np.log(counts + 0.5)
        any_word, known, n_topical, n_new, logs = (holds @ np.column_stack(terms)).T
        return _Words(any_word > 0, known > 0, n_topical, n_new, logs / np.maximum(n_topical, 1))


def _cut(own: Floats) -> float:
    """A new row of the same kind falls below it with a chance of at most ``_OWN_SHARE``."""
    return float(np.append(-np.inf, np.sort(own))[int(_OWN_SHARE * (len(own) + 1))])


def _stems(tokens: Tokens, stemming: Stemming) -> tuple[sparse.csr_array, list[str]]:
    """Which texts hold which of their stems."""
    # The empty stem is that of all that is no word.
    index = {"": -1}
    codes = [index.setdefault(stem, len(index) - 1) for stem in stemming.stems(tokens.spellings)]
    columns = np.array(codes, np.int32).take(tokens.ids)
    (words,) = np.nonzero(columns >= 0)
    starts = np.searchsorted(words, tokens.bounds).astype(np.int32)
    shape = tokens.n_rows, len(index) - 1
    holds = sparse.csr_array((np.ones(len(words), bool), columns[words], starts), shape)
    holds.sum_duplicates()
    return holds, list(index)[1:]


def _closeness(vectors: Floats, known: Floats, own: bool = False) -> Floats:
    """The mean cosine with the nearest ``known`` vectors. Of its ``own``, each is the nearest."""
    n_nearest, means = min(_NEIGHBORS + own, len(known)), [np.empty(0)]
    for start in range(0, len(vectors), _ROWS_PER_PRODUCT):
        cosines = vectors[start : start + _ROWS_PER_PRODUCT] @ known.T
        cosines.partition(-n_nearest, axis=1)
        means.append((cosines[:, -n_nearest:].sum(axis=1) - own) / max(n_nearest - own, 1))
    return np.concatenate(means)
