"""Held-out F1 of labels that are built from a tag's name alone, or from five of its rows.

python -m benchmarks.named_labels CORPORA
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits

from benchmarks.tagged_text import ENGLISH, read_corpus
from labelfold.features import SentenceEmbedder
from labelfold.methods.phrase_discovery import LabelMaker, score_labels

N_EXAMPLES = 5
# Examples are tried on this many tags of each corpus.
N_TAGS = 15


def evaluate(training, test, embedder):
    maker = LabelMaker(training.texts, embedder)
    names = list(training.tags)
    some = np.random.default_rng(0).permutation(names)[:N_TAGS].tolist()
    examples = [training.texts[training.tags[name] > 0][:N_EXAMPLES].tolist() for name in some]
    labels = [maker.label(name) for name in names] + [maker.label("", each) for each in examples]
    vectors = embedder and embedder.transform(test.texts)
    found = score_labels(labels, test.texts.tolist(), vectors) > 0.5
    f1 = f1_score(test.tags[names + some].to_numpy(), found, average=None, zero_division=0)
    return {"name": f1[: len(names)].mean(), "examples": f1[len(names) :].mean()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpora", nargs="*", default=ENGLISH)
    arguments = parser.parse_args()
    corpora = {name: read_corpus(arguments.folder, name) for name in arguments.corpora}
    for title, embedder in {"With embeddings": SentenceEmbedder(), "Words only": None}.items():
        table = pd.DataFrame({name: evaluate(*rows, embedder) for name, rows in corpora.items()}).T
        table.loc["mean"] = table.mean()
        print(f"{title}\n{table.round(3)}", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
