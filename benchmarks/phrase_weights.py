"""Learn PhraseDiscovery's default weights from tagged corpora, and write them into the package.

    python -m benchmarks.phrase_weights CORPORA [--held-out held_out.json]

`--held-out` also stores, for each corpus that teaches, the weights learnt without it. Run this
again after any change to the candidates or their descriptors.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_random_state
from threadpoolctl import threadpool_limits

from benchmarks.tagged_text import FOREIGN, REAL_MCC, SHAPING, draw, read_corpus
from labelfold.features import SentenceEmbedder
from labelfold.methods.phrase_discovery.corpus import Corpus
from labelfold.methods.phrase_discovery.phrases import choose_phrases
from labelfold.methods.phrase_discovery.search import Search
from labelfold.metrics.latent.matching import pairwise_mcc
from labelfold.numerics.phrase_discovery import default_weights
from labelfold.numerics.phrase_discovery.candidates import build_pool
from labelfold.numerics.phrase_discovery.confidence import signs
from labelfold.numerics.phrase_discovery.credit import Lesson, credit_for, learn_weights
from labelfold.numerics.phrase_discovery.ranker import Prior, as_design
from labelfold.numerics.phrase_discovery.selection import Selection

PENALTY = 0.3
N_PROPOSALS = 20
HEADER = '''"""Written by benchmarks/phrase_weights.py."""

from labelfold.numerics.phrase_discovery.ranker import Prior

DEFAULT_PRIOR = Prior('''


class Teacher:
    """One corpus, read with or without embeddings."""

    def __init__(self, name, rows, embedder):
        seed = check_random_state(0).randint(2**31)
        corpus = Corpus(rows.texts.tolist(), embedder, None, seed)
        self.name, self.Y = name, corpus.labels_of(rows.tags.to_numpy())
        phrases = choose_phrases(corpus)
        self.pool = build_pool(
            corpus.space, phrases.prominence, phrases.vectors, corpus.min_rows, seed
        )
        self.ranker = Search(corpus, phrases, self.pool, self.Y, list(rows.tags)).ranker
        self.is_real = pairwise_mcc(self.Y, self.pool.scorers.members.T.toarray()).T >= REAL_MCC
        self.examples = [
            (
                self.ranker.describe(known, seen),
                credit_for(self.ranker.evidence.match(hidden, seen)),
            )
            for known, hidden, seen in self.situations()
        ]

    def situations(self):
        """Known tags, hidden tags and rows: few tags, the usual case, and tagged rows only."""
        n_tags, all_rows = self.Y.shape[1], np.ones(len(self.Y), bool)
        for n_known in (0, 5):
            known = np.random.default_rng(8).permutation(n_tags)[:n_known]
            yield known, np.setdiff1d(np.arange(n_tags), known), all_rows
        for seed in range(6):
            yield *draw(n_tags, seed), all_rows
        known, hidden = draw(n_tags, 6)
        yield known, hidden, self.Y[:, known].any(axis=1)

    def proposals(self, prior):
        """The signs of each first proposal in some situations, and whether it is real."""
        for known, hidden, _ in list(self.situations())[:5]:
            merits = self.ranker.merits(prior, known)
            selection = Selection(self.pool, merits)
            for _ in range(N_PROPOSALS):
                index = selection.best()
                found = signs(self.pool, selection.chances, index, len(known))
                yield found, self.is_real[index, hidden].any()
                selection.take(index)


def learn_descriptors(teachers):
    """By the corpus that is left out, or None: each descriptor's spread and weight."""
    variances = {}
    for descriptors, _ in (example for teacher in teachers for example in teacher.examples):
        for name, values in descriptors.items():
            variances.setdefault(name, []).append(np.var(values))
    spreads = {
        name: float(f"{np.mean(each) ** 0.5:.3g}") for name, each in sorted(variances.items())
    }
    blank = Prior({name: (spread, 0.0) for name, spread in spreads.items()}, {})
    lessons = [
        (teacher.name, Lesson(as_design(descriptors, blank), np.float32(credit / credit.sum())))
        for teacher in teachers
        for descriptors, credit in teacher.examples
    ]
    weights, zeros = {}, np.zeros(len(spreads))
    for left_out in dict.fromkeys([None, *(teacher.name for teacher in teachers)]):
        kept = [lesson for name, lesson in lessons if name != left_out]
        start, n_steps = (weights[None], 2) if left_out else (zeros, 7)
        weights[left_out] = learn_weights(kept, zeros, PENALTY, n_steps, start)
    return {
        out: {name: (spreads[name], round(each[k].item(), 3)) for k, name in enumerate(spreads)}
        for out, each in weights.items()
    }


def learn_confidence(proposals):
    found, real = zip(*proposals, strict=True)
    model = LogisticRegression(C=100, fit_intercept=False, max_iter=1000)
    model.fit([list(each.values()) for each in found], real)
    return dict(zip(found[0], model.coef_[0].round(3).tolist(), strict=True))


def write(prior):
    lines = [HEADER]
    for field, values in prior._asdict().items():
        entries = [f'        "{name}": {value},' for name, value in values.items()]
        lines += [f"    {field}={{", *entries, "    },"]
    Path(default_weights.__file__).write_text("\n".join([*lines, ")", ""]))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--held-out", type=Path)
    arguments = parser.parse_args()
    teachers = []
    for name in SHAPING:
        rows = read_corpus(arguments.folder, name)[0]
        embedders = [None] if name in FOREIGN else [None, SentenceEmbedder()]
        teachers += [Teacher(name, rows, embedder) for embedder in embedders]
    descriptors = learn_descriptors(teachers)
    # Confidence is for new corpora, so it is learnt from weights that have not seen their own.
    proposals = [
        (teacher.name, each)
        for teacher in teachers
        for each in teacher.proposals(Prior(descriptors[teacher.name], {}))
    ]
    priors = {
        left_out: Prior(each, learn_confidence([p for name, p in proposals if name != left_out]))
        for left_out, each in descriptors.items()
    }
    write(priors.pop(None))
    if arguments.held_out:
        arguments.held_out.write_text(json.dumps(priors))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
