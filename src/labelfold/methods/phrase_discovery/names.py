"""Words for a set of rows: its typical phrases, and a name."""

from collections import Counter
from functools import reduce

import numpy as np

from labelfold.features.words import is_word, join_words
from labelfold.methods.phrase_discovery.corpus import Corpus
from labelfold.typing import Booleans, Floats

N_TYPICAL = 10
MAX_NAME_TOKENS = 6
# A name takes in a neighbouring word that this share of its mentions have.
FIXED_SHARE = 0.7
# How much better another phrase must fit the rows to replace the one that the label was built on.
OWN_PHRASE_BONUS = 1.2


def phrase_fit(corpus: Corpus, members: Booleans) -> Floats:
    """For each term, the F1 between these rows and those that hold it, less that of chance."""
    size, n_holders = members.sum(), corpus.n_holders
    shared = corpus.holders @ members.astype(np.float32)
    return 2 * (shared - size * n_holders / len(members)) / (size + n_holders) * (shared > 1)


def typical_phrases(corpus: Corpus, members: Booleans) -> list[int]:
    """The terms that best tell these rows from the rest, each adding a word to the earlier ones."""
    fit = phrase_fit(corpus, members) * np.where(corpus.topical, 1, 0.4)
    chosen: list[int] = []
    seen = set(corpus.function_stems)
    for term in np.argsort(-fit, kind="stable")[: 5 * N_TYPICAL]:
        stems = set(corpus.keys[term].split(" "))
        if fit[term] > 0 and not (chosen and stems <= seen):
            chosen.append(int(term))
            seen |= stems
    return chosen[:N_TYPICAL]


def name_rows(corpus: Corpus, members: Booleans, own_term: int) -> str:
    """The phrase that fits the rows best, with the words that nearly always stand beside it."""
    fit = phrase_fit(corpus, members) * np.where(corpus.topical, 1, 0.6)
    fit[own_term] *= OWN_PHRASE_BONUS
    term = int(fit.argmax()) if fit.max() > 0 else own_term
    mentions = corpus.mentions
    starts = mentions.positions[(mentions.columns == term) & members[mentions.rows]]
    if not len(starts):
        return corpus.spellings[term]
    return _grow(corpus, starts, 1 + int(corpus.is_pair[term]))


def _grow(corpus: Corpus, starts: np.ndarray, length: int) -> str:
    """The commonest spelling of the phrase at ``starts``, grown while its neighbours agree."""
    tokens = corpus.mentions.tokens
    needed = max(FIXED_SHARE * len(starts), corpus.min_rows)

    def words_at(offset: int) -> list[str]:
        return [tokens.spellings[index] for index in tokens.ids[starts + offset]]

    first, last = 0, length - 1
    for step in (-1, 1):
        while last - first + 1 < MAX_NAME_TOKENS:
            offset = first - 1 if step < 0 else last + 1
            words = np.array([word.lower() for word in words_at(offset)])
            word, count = Counter(words.tolist()).most_common(1)[0]
            if count < needed or not is_word(word):
                break
            starts = starts[words == word]
            first, last = min(first, offset), max(last, offset)
    spellings = Counter(zip(*map(words_at, range(first, last + 1)), strict=True))
    phrase = max(spellings, key=lambda each: (spellings[each], each))
    topical = [
        index for index, word in enumerate(phrase) if corpus.stems(word) - corpus.function_stems
    ]
    start, stop = (topical[0], topical[-1] + 1) if topical else (-first, length - first)
    return reduce(join_words, phrase[start:stop])
