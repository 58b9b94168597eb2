"""PhraseDiscovery against BERTopic, k-means, NMF and GuidedDiscovery on real tagged text.

    python -m benchmarks.text_discovery CORPORA --out results.jsonl [--weights held_out.json]

Each draw hides 30% of the tags and asks for as many labels, or for 20. Results are added to the
file as they come, and a second run skips those that it holds. BERTopic needs
`benchmarks/peers.txt`.
"""

import argparse
import json
import time
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.tagged_text import ENGLISH, FOREIGN, LATER, REAL_MCC, draw, read_corpus
from labelfold import methods
from labelfold.features import SentenceEmbedder
from labelfold.features.terms import TermVectorizer
from labelfold.metrics import matched_f1, matched_mcc
from labelfold.metrics.latent.matching import pairwise_f1, pairwise_mcc
from labelfold.numerics.phrase_discovery.ranker import Prior

# The default weights were learnt on other draws.
FIRST_SEED = 100
CONDITIONS = ["all rows", "20 proposals", "tagged rows", "5 known tags", "no known tags"]
N_KNOWN = {"5 known tags": 5, "no known tags": 0}
N_REVIEWED = 20
REPEAT_F1 = FOUND_F1 = 0.5
MEASURES = ["matched_f1", "matched_mcc", "found"]


def every_row(texts, known, count, test_texts):
    return np.ones((len(texts), count), int), np.ones((len(test_texts), count), int), None


def on_texts(method, texts, known, count, test_texts, *, embed, prior=None):
    model = method(count, embedder=SentenceEmbedder() if embed else None, random_state=0)
    if prior:
        model._prior = Prior(*prior)
    model.fit(texts, known)
    confidence = getattr(model, "latent_confidence_", None)
    return model.predict_latent(texts), model.predict_latent(test_texts), confidence


def on_words(method, texts, known, count, test_texts):
    words = TermVectorizer(plain=True, max_terms=5000)
    X = words.fit_count(texts)
    model = method(count, random_state=0).fit(X, known)
    return model.predict_latent(X), model.predict_latent(words.count(test_texts)), None


@cache
def bertopic_topics(texts, test_texts):
    from bertopic import BERTopic

    embed = SentenceEmbedder().transform
    model = BERTopic(language=None)
    model.umap_model.random_state = 0
    topics = model.fit_transform(list(texts), embeddings=embed(texts))[0]
    test_topics = model.transform(list(test_texts), embeddings=embed(test_texts))[0]
    return [np.array(each)[:, None] == np.arange(max(topics) + 1) for each in (topics, test_topics)]


def bertopic(texts, known, count, test_texts):
    """With its defaults: the largest topics that repeat no known tag."""
    found, test_found = bertopic_topics(tuple(texts), tuple(test_texts))
    kept = np.flatnonzero(pairwise_f1(known, found).max(axis=0, initial=0) < REPEAT_F1)[:count]
    return found[:, kept], test_found[:, kept], None


METHODS = {
    "every row": every_row,
    "BERTopic": bertopic,
    "NMF": partial(on_words, methods.NMFDiscovery),
    "Guided": partial(on_words, methods.GuidedDiscovery),
    "k-means": partial(on_texts, methods.KMeansDiscovery, embed=True),
    "words": partial(on_texts, methods.PhraseDiscovery, embed=False),
    "embeddings": partial(on_texts, methods.PhraseDiscovery, embed=True),
}
NEED_ENGLISH = ["BERTopic", "k-means", "embeddings"]


def evaluate(discover, training, test, condition, seed):
    """With few known tags or none, all the others count as hidden, as they would for an owner."""
    known, hidden = draw(training.tags.shape[1], seed, N_KNOWN.get(condition))
    count = len(hidden) if condition in ("all rows", "tagged rows") else N_REVIEWED
    hidden = np.setdiff1d(np.arange(training.tags.shape[1]), known)
    if condition == "tagged rows":
        training = training[training.tags.iloc[:, known].any(axis=1)]
    start = time.process_time()
    found, test_found, confidence = discover(
        training.texts, training.tags.iloc[:, known], count, test.texts
    )
    seconds = time.process_time() - start
    truth, test_truth = training.tags.iloc[:, hidden], test.tags.iloc[:, hidden]
    f1 = pairwise_f1(test_truth, test_found)
    return {
        "seconds": seconds,
        "matched_f1": matched_f1(test_truth, test_found, truth, found),
        "matched_mcc": matched_mcc(test_truth, test_found, truth, found),
        "found": float(np.mean(f1.max(axis=1, initial=0) >= FOUND_F1)),
        "best_f1": f1.max(axis=0).tolist(),
        "best_mcc": pairwise_mcc(test_truth, test_found).max(axis=0).tolist(),
        "confidence": None if confidence is None else confidence.tolist(),
    }


def report(results):
    for (condition, rows), measure in product(results.groupby("condition"), MEASURES):
        table = rows.pivot_table(measure, "corpus", "method")
        for title, corpora in {"first eight": ENGLISH, "later five": LATER}.items():
            table.loc[title] = table[table.index.isin(corpora)].mean()
        print(f"\n{measure}, {condition}\n{table.round(3).to_string()}")
    columns = ["best_mcc", "confidence"]
    labels = results.dropna(subset="confidence").explode(columns, ignore_index=True)
    labels = labels.astype(dict.fromkeys(columns, float))
    labels["real"] = labels.best_mcc >= REAL_MCC
    labels["bin"] = pd.cut(labels.confidence, [0, 0.2, 0.5, 1])
    for key in ("condition", "corpus"):
        groups = labels.groupby([key, "bin"])
        table = groups[["confidence", "real"]].mean().assign(labels=groups.size())
        print(f"\n{table.round(2).unstack().to_string()}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--corpora", nargs="*", default=ENGLISH + LATER)
    parser.add_argument("--methods", nargs="*", default=METHODS, choices=METHODS)
    parser.add_argument("--conditions", nargs="*", default=CONDITIONS[:2], choices=CONDITIONS)
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--weights", type=Path, help="from benchmarks.phrase_weights --held-out")
    arguments = parser.parse_args()
    priors = json.loads(arguments.weights.read_text()) if arguments.weights else {}
    arguments.out.touch()
    records = [json.loads(line) for line in arguments.out.read_text().splitlines()]
    seeds = range(FIRST_SEED, FIRST_SEED + arguments.draws)
    corpus_rows = cache(partial(read_corpus, arguments.folder))
    for case in product(arguments.corpora, arguments.methods, arguments.conditions, seeds):
        record = dict(zip(["corpus", "method", "condition", "seed"], case, strict=True))
        corpus, method, condition, seed = case
        if any(record.items() <= done.items() for done in records):
            continue
        # Without known tags, all draws are the same.
        if (corpus in FOREIGN and method in NEED_ENGLISH) or (
            N_KNOWN.get(condition) == 0 and seed > FIRST_SEED
        ):
            continue
        discover = METHODS[method]
        if method in ("words", "embeddings"):
            discover = partial(discover, prior=priors.get(corpus))
        records.append(record | evaluate(discover, *corpus_rows(corpus), condition, seed))
        with arguments.out.open("a") as file:
            print(json.dumps(records[-1]), file=file)
    report(pd.DataFrame(records))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
