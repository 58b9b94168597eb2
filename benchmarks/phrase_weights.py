"""Learn PhraseDiscovery's default weights from tagged corpora, and write them into the package.

    python -m benchmarks.phrase_weights CORPORA [--held-out held_out.json]

`--held-out` also stores, for each corpus, the weights learnt without it. Run this again after any
change to the candidates or their descriptors.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from sklearn.utils import check_random_state
from threadpoolctl import threadpool_limits

from benchmarks.tagged_text import ENGLISH, draw, read_corpus
from labelfold.features import SentenceEmbedder
from labelfold.methods.phrase_discovery.corpus import Corpus
from labelfold.methods.phrase_discovery.phrases import choose_phrases
from labelfold.methods.phrase_discovery.search import Search
from labelfold.numerics.phrase_discovery import default_weights
from labelfold.numerics.phrase_discovery.candidates import build_pool
from labelfold.numerics.phrase_discovery.credit import Lesson, credit_for, learn_weights
from labelfold.numerics.phrase_discovery.ranker import as_design

PENALTY = 0.3
HEADER = (
    '"""Written by benchmarks/phrase_weights.py: each descriptor\'s usual spread and its weight."""'
)


def situations(Y):
    """Known tags, hidden tags and rows: the usual case, then tagged rows only, and few tags."""
    n_tags, all_rows = Y.shape[1], np.ones(len(Y), bool)
    for seed in range(5):
        yield *draw(n_tags, seed), all_rows
    for seed in (5, 6):
        known, hidden = draw(n_tags, seed)
        yield known, hidden, Y[:, known].any(axis=1)
    for n_known in (5, 0):
        known = np.random.default_rng(8).permutation(n_tags)[:n_known]
        yield known, np.setdiff1d(np.arange(n_tags), known), all_rows


def examples(rows, embedder):
    """The descriptors and the credit of the candidates in each situation."""
    seed = check_random_state(0).randint(2**31)
    corpus = Corpus(rows.texts.tolist(), embedder, None, seed)
    Y = corpus.labels_of(rows.tags.to_numpy())
    phrases = choose_phrases(corpus)
    pool = build_pool(corpus.space, phrases.prominence, phrases.vectors, corpus.min_rows, seed)
    ranker = Search(corpus, phrases, pool, Y, list(rows.tags)).ranker
    for known, hidden, seen in situations(Y):
        credit = credit_for(ranker.evidence.f1(hidden, seen))
        yield ranker.describe(known, seen), credit / credit.sum()


def learn(found):
    variances = {}
    for descriptors, _ in found:
        for name, values in descriptors.items():
            variances.setdefault(name, []).append(np.var(values))
    spreads = {name: float(f"{np.mean(each) ** 0.5:.3g}") for name, each in variances.items()}
    blank = {name: (spread, 0.0) for name, spread in sorted(spreads.items())}
    lessons = [Lesson(as_design(descriptors, blank), credit) for descriptors, credit in found]
    weights = learn_weights(lessons, np.zeros(len(blank)), PENALTY, n_steps=6).round(3).tolist()
    return {name: (spreads[name], weight) for name, weight in zip(blank, weights, strict=True)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--held-out", type=Path)
    arguments = parser.parse_args()
    found = {}
    for name in [*ENGLISH, "germeval_blurbs"]:
        rows = read_corpus(arguments.folder, name)[0]
        embedders = [None, SentenceEmbedder()] if name in ENGLISH else [None]
        found[name] = [each for embedder in embedders for each in examples(rows, embedder)]

    def learn_without(left_out):
        return learn([each for name in found if name != left_out for each in found[name]])

    lines = [f'    "{name}": {pair},' for name, pair in learn_without(None).items()]
    source = "\n".join([HEADER, "", "DEFAULT_WEIGHTS = {", *lines, "}", ""])
    Path(default_weights.__file__).write_text(source)
    if arguments.held_out:
        arguments.held_out.write_text(json.dumps({name: learn_without(name) for name in ENGLISH}))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
