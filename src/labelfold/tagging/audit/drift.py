"""Subjects that are common in new rows and were rare in those that the model knows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.stats import binom

from labelfold.features.terms import TermVectorizer
from labelfold.methods.phrase_discovery.vague_words import VAGUE_WORDS
from labelfold.tagging.model.rows import shorten
from labelfold.typing import Booleans

SAMPLE = 10_000
_MIN_ROWS = 3
_MIN_SHARE = 0.005
# A term must be this many times as common as it was, and surely more than mere drift explains.
_MIN_GROWTH = 4
_DRIFT = 1.5
_FALSE_ALARMS = 0.05
# A term belongs to a subject if this share of its rows do.
_OVERLAP = 0.5
_MAX_SUBJECTS = 10
_N_WORDS = 5
# Like the vague words, these grow when the style of the texts changes, and name no subject.
_CHAT = (
    "bad best better day good great guy lol man nice oh ok okay people sorry time wow yeah year yes"
)


class Subject(NamedTuple):
    """Its words, the most telling first, and the shares of the new and earlier rows with that."""

    words: list[str]
    share: float
    earlier_share: float
    example: str


class TextSample:
    """An even sample of a stream of texts: all of them, then every second, and so on."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self._step = 1
        self._n_seen = 0

    def add(self, texts: Sequence[str]) -> None:
        self.texts += texts[-self._n_seen % self._step :: self._step]
        self._n_seen += len(texts)
        while len(self.texts) > SAMPLE:
            self.texts, self._step = self.texts[::2], 2 * self._step


def find_subjects(earlier: Iterable[str], new: Iterable[str]) -> list[Subject]:
    """The subjects that have grown most surely. A repeated text counts once."""
    earlier, new = list(dict.fromkeys(earlier)), list(dict.fromkeys(new))
    if len(new) < _MIN_ROWS:
        return []
    terms = TermVectorizer(min_rows=_MIN_ROWS)
    holds = sparse.csr_array(terms.fit_count([*new, *earlier]) > 0)
    now, before = holds[: len(new)].sum(axis=0), holds[len(new) :].sum(axis=0)
    (common,) = np.nonzero(_is_specific(terms) & (now >= max(_MIN_ROWS, _MIN_SHARE * len(new))))
    # Had a term only drifted, this share of its rows would be new ones.
    expected = _DRIFT * len(new) / (_DRIFT * len(new) + len(earlier))
    log_chance = binom.logsf(now[common] - 1, (now + before)[common], expected)
    order = np.lexsort((-now[common], log_chance))
    grown = common[order[log_chance[order] < np.log(_FALSE_ALARMS / max(len(common), 1))]]
    grown = grown[now[grown] * len(earlier) >= _MIN_GROWTH * before[grown] * len(new)]

    names, by_term = terms.get_feature_names_out(), holds[: len(new)].tocsc()
    subjects: list[tuple[set[int], Subject]] = []
    for term in grown.tolist():
        rows = set(by_term[:, [term]].indices.tolist())
        for members, subject in subjects:
            if len(rows & members) >= _OVERLAP * len(rows):
                if len(subject.words) < _N_WORDS:
                    subject.words.append(names[term])
                break
        else:
            if len(subjects) == _MAX_SUBJECTS:
                break
            shares = now[term] / len(new), before[term] / len(earlier)
            subjects.append((rows, Subject([names[term]], *shares, shorten(new[min(rows)]))))
    return [subject for _, subject in subjects]


def _is_specific(terms: TermVectorizer) -> Booleans:
    words = VAGUE_WORDS.get(terms.language_, []) + _CHAT.split() * (terms.language_ == "english")
    vague = set(terms.stemming_.stems(words))
    return terms.topical_ & [vague.isdisjoint(key.split(" ")) for key in terms.vocabulary_]
