"""PhraseDiscovery's time and memory beside BERTopic's, on the embeddings of real tagged text.

    python -m benchmarks.real_text CORPORA/debtags.parquet

The file has the columns `text` and `tags`, a list.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import measure
from benchmarks.tagged_text import read_rows
from labelfold import features, methods


def discover_in_vectors(fit, path):
    rows = read_rows(path, min_rows=1)
    texts, Y = rows.texts.tolist(), rows.tags.astype(np.int8)
    return partial(fit, texts, features.SentenceEmbedder().transform(texts), Y)


def phrases(texts, vectors, Y):
    methods.PhraseDiscovery(20, random_state=0).fit(features.Texts(texts, vectors), Y)


def bertopic(texts, vectors, Y):
    from bertopic import BERTopic

    BERTopic(language=None).fit(texts, embeddings=vectors)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    corpus, seconds = parser.parse_args().corpus, []
    for name, fit in (("PhraseDiscovery", phrases), ("BERTopic", bertopic)):
        # The better of two runs, since BERTopic compiles its kernels in every first one.
        run = measure(partial(discover_in_vectors, fit, corpus), 2, max_seconds=np.inf)
        seconds.append(run.seconds)
        first, peak = run.first_seconds, run.peak_megabytes
        print(f"{name}: {run.seconds:.3g} s, first run {first:.3g} s, {peak:,.0f} MB", flush=True)
    print(f"{seconds[0] / seconds[1]:.3g} times BERTopic's time (at most 1)")


if __name__ == "__main__":
    main()
