"""The phrases that could name a label, and what their use in the texts says about them."""

import numpy as np

from labelfold.methods.phrase_discovery.corpus import Corpus
from labelfold.numerics.phrase_discovery.traits import Phrases, log_coherence
from labelfold.numerics.scaling import as_dense
from labelfold.typing import Floats, Integers

N_PHRASES = 800
TITLE_TOKENS = 8.0
# Mentions of average use that are added to a phrase's own, to steady the rare ones.
SMOOTHING = 3.0
MAX_SHARE = 0.5


def choose_phrases(corpus: Corpus) -> Phrases:
    """The most promising phrases: common, repeated, early in the text, and in like rows."""
    n_holders = corpus.n_holders
    terms = np.flatnonzero(
        (n_holders >= corpus.min_rows)
        & (n_holders <= MAX_SHARE * len(corpus.texts))
        & ~corpus.vague
    )
    traits = {name: values[terms] for name, values in _usage(corpus).items()}
    traits["phrase_share"] = np.log(n_holders[terms] / len(corpus.texts))
    traits["phrase_coherence"] = log_coherence(corpus.space, corpus.holders[terms])
    promise = (
        1.2 * traits["phrase_share"]
        + 1.5 * traits["phrase_coherence"]
        + traits["repetition"]
        + 0.6 * traits["earliness"]
        - 0.3 * traits["pair"]
        - 0.7 * traits["function_pair"]
    )
    best = np.argsort(-promise, kind="stable")[:N_PHRASES]
    terms = terms[best]
    return Phrases(
        terms=terms,
        prominence=as_dense(corpus.terms[:, terms]),
        holders=corpus.holders[terms],
        vectors=corpus.name_vectors([corpus.spellings[term] for term in terms]),
        traits={name: values[best] for name, values in traits.items()},
    )


def _usage(corpus: Corpus) -> dict[str, Floats]:
    """Traits of every term. None needs a grammar, yet together they tell nouns from the rest."""
    mentions, tokens = corpus.mentions, corpus.mentions.tokens
    columns, positions = mentions.columns, mentions.positions
    counts = np.bincount(columns, minlength=mentions.n_terms)

    def mean_by_term(values: np.ndarray) -> Floats:
        overall = values.sum() / max(len(values), 1)
        totals = np.bincount(columns, values, len(counts))
        return (totals + SMOOTHING * overall) / (counts + SMOOTHING)

    is_pair = corpus.is_pair[columns]
    topical_at = np.zeros(len(tokens.ids), bool)
    topical_at[positions[~is_pair]] = corpus.topical[columns[~is_pair]]
    function_at = np.zeros(len(tokens.ids), bool)
    function_at[positions[~is_pair]] = ~corpus.topical[columns[~is_pair]]
    capitalised = np.array([spelling[:1].isupper() for spelling in tokens.spellings])[tokens.ids]
    parts = _parts(corpus)
    part_counts = counts[parts]
    topical_pairs = np.flatnonzero(corpus.is_pair & corpus.topical)
    absorbed = np.zeros(len(counts))
    np.maximum.at(
        absorbed, parts[topical_pairs], counts[topical_pairs, None] / part_counts[topical_pairs]
    )
    return {
        "pair": corpus.is_pair * 1.0,
        "function_word": ~corpus.topical[parts].any(axis=1) * 1.0,
        "function_pair": corpus.is_pair * ~corpus.topical * 1.0,
        "letters": np.log([len(spelling) for spelling in corpus.spellings]),
        "repetition": np.log(counts / corpus.n_holders),
        "earliness": np.log(mean_by_term(np.exp(-mentions.offsets / TITLE_TOKENS))),
        "after_function_word": mean_by_term(function_at[positions - 1]),
        "after_topical_word": mean_by_term(topical_at[positions - 1]),
        "before_topical_word": mean_by_term(topical_at[positions + 1 + is_pair]),
        "before_function_word": mean_by_term(function_at[positions + 1 + is_pair]),
        "capitalised": mean_by_term(
            capitalised[positions] & (topical_at | function_at)[positions - 1]
        ),
        "absorbed": absorbed,
        "collocation": corpus.is_pair * counts / part_counts.min(axis=1),
        "fixed_pair": corpus.is_pair * counts / part_counts.max(axis=1),
    }


def _parts(corpus: Corpus) -> Integers:
    """The columns of each term's first and last stem."""
    stems = [key.split(" ") for key in corpus.keys]
    find = corpus.vocabulary.get
    parts = [(find(each[0], term), find(each[-1], term)) for term, each in enumerate(stems)]
    return np.array(parts, int).reshape(-1, 2)
