"""Words for a set of rows: its typical phrases, and a name."""

from collections import Counter
from functools import reduce

import numpy as np

from labelfold.features.words import join_words
from labelfold.methods.phrase_discovery.corpus import Corpus
from labelfold.typing import Booleans, Floats, Integers

N_TYPICAL = 10
MAX_WORDS = 3
# In scripts without spaces a token is a pair of characters.
MAX_CHARACTER_PAIRS = 16
# A phrase takes in a neighbouring word that this share of its mentions have.
FIXED_SHARE = 0.65
# How much better another phrase must fit the rows to replace the one that the label was built on.
OWN_PHRASE_BONUS = 1.25
# A phrase with a function word must fit this well, compared with the best, to be shown at all.
FUNCTION_WORD_FIT = 0.8
# A name takes a second phrase if the first is in less than this share of the rows.
SOLE_NAME_SHARE = 0.4
NAME_SEPARATOR = " / "


def typical_phrases(corpus: Corpus, members: Booleans, own_term: int | None = None) -> list[str]:
    """The phrases that best tell these rows from the rest. Each adds a word to the earlier ones."""
    fit = _fit(corpus, members)
    if own_term is not None:
        fit[own_term] *= OWN_PHRASE_BONUS
    shown = (fit > 0) & (corpus.topical | (fit >= FUNCTION_WORD_FIT * fit.max(initial=0)))
    terms = np.flatnonzero(shown)[np.argsort(-fit[shown], kind="stable")]
    mentions = corpus.mentions
    inside = members[mentions.rows]
    columns, positions = mentions.columns[inside], mentions.positions[inside]
    phrases: list[str] = []
    seen: set[str] = set()
    for term in terms[: 4 * N_TYPICAL]:
        if len(phrases) == N_TYPICAL:
            break
        phrase = _whole_phrase(corpus, positions[columns == term], 1 + int(corpus.is_pair[term]))
        if phrase and not corpus.stems(phrase) <= seen:
            phrases.append(phrase)
            seen |= corpus.stems(phrase)
    return phrases


def name_rows(corpus: Corpus, members: Booleans, phrases: list[str]) -> str:
    """The first phrase, and a second one if few of the rows hold the first."""
    stems = corpus.stems(phrases[0])
    columns = [corpus.vocabulary[stem] for stem in stems if stem in corpus.vocabulary]
    shares = corpus.holders[columns] @ members.astype(np.float32) / members.sum()
    others = [phrase for phrase in phrases if stems.isdisjoint(corpus.stems(phrase))]
    if others and shares.min(initial=1) < SOLE_NAME_SHARE:
        return phrases[0] + NAME_SEPARATOR + others[0]
    return phrases[0]


def _fit(corpus: Corpus, members: Booleans) -> Floats:
    """For each term, the F1 between these rows and those that hold it, less that of chance."""
    size, n_holders = members.sum(), corpus.n_holders
    shared = corpus.holders @ members.astype(np.float32)
    f1 = 2 * (shared - size * n_holders / len(members)) / (size + n_holders)
    return f1 * (shared > 1) * corpus.can_name * np.where(corpus.topical, 1, 0.7)


def _whole_phrase(corpus: Corpus, starts: Integers, length: int) -> str:
    """The commonest spelling of the tokens at ``starts``, grown while their neighbours agree."""
    tokens = corpus.mentions.tokens
    needed = max(FIXED_SHARE * len(starts), corpus.min_rows)

    def words_at(offset: int) -> list[str]:
        return [tokens.spellings[index] for index in tokens.ids[starts + offset]]

    word = words_at(0)[0]
    max_tokens = MAX_WORDS if " " in join_words(word, word) else MAX_CHARACTER_PAIRS
    first, last = 0, length - 1
    for step in (1, -1):
        while last - first < max_tokens:
            offset = first - 1 if step < 0 else last + 1
            stems = np.array(corpus.stemming.stems(words_at(offset)))
            stem, count = Counter(stems.tolist()).most_common(1)[0]
            if count < needed or not stem:
                break
            starts = starts[stems == stem]
            first, last = min(first, offset), max(last, offset)
    spellings = Counter(zip(*map(words_at, range(first, last + 1)), strict=True))
    words = max(spellings, key=lambda each: (spellings[each], each))
    by_index = enumerate(corpus.stemming.stems(words))
    topical = [index for index, stem in by_index if stem not in corpus.function_stems]
    if not topical:
        return ""
    start, stop = topical[0], topical[-1] + 1
    if stop - start > max_tokens:
        # Growth that does not end has met a stock sentence, of which only a word reads well.
        return words[-first] if length == 1 else ""
    return reduce(join_words, words[start:stop])
