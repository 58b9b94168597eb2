"""What the descriptions of a tag list add, to KernelStack and to a tag that is on no row.

    python -m benchmarks.tag_lists CORPORA

Beside each corpus lies its list, NAME.tags.csv. Every run has the list's names and parents.
"""

import argparse
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits

from benchmarks.tagged_text import read_corpus
from labelfold.data import TagList, read_tag_list
from labelfold.features import SentenceEmbedder
from labelfold.methods import KernelStack
from labelfold.methods.phrase_discovery import LabelMaker, score_labels

CORPORA = ["disaster_messages", "digitalgov_posts"]
N_FEW, N_SAMPLES = 200, 3
CODE = "zq.17"


def label_f1(truth, found):
    return f1_score(truth.to_numpy(), found, average=None, zero_division=0)


def known_tags(training, test, tag_list, embedder):
    """Macro F1 of all tags and of the rarer half, on all rows and on disjoint samples."""
    is_rare = (training.tags.sum() <= training.tags.sum().median()).to_numpy()
    bare = TagList({tag: replace(entry, description=None) for tag, entry in tag_list.items()})
    samples = [training[k * N_FEW : (k + 1) * N_FEW] for k in range(N_SAMPLES)]
    for rows, tags in product([*samples, training], [bare, tag_list]):
        model = KernelStack(embedder, tag_list=tags, measure="macro_f1").fit(rows.texts, rows.tags)
        f1 = label_f1(test.tags, model.predict(test.texts))
        case = {"rows": len(rows.texts), "descriptions": tags is tag_list}
        yield case | {"all tags": f1.mean(), "rarer half": f1[is_rare].mean()}


def unseen_tags(training, test, tag_list, embedder):
    """Mean F1 of labels that have seen no tagged row."""
    maker = LabelMaker(training.texts, embedder)
    entries = {tag: tag_list[tag] for tag in training.tags if tag_list[tag].description}
    vectors = embedder and embedder.transform(test.texts)
    for has_name, has_description in [(True, False), (False, True), (True, True)]:
        labels = [
            maker.label(
                (entry.name or tag) if has_name else CODE,
                description=entry.description if has_description else "",
            )
            for tag, entry in entries.items()
        ]
        found = score_labels(labels, test.texts.tolist(), vectors) > 0.5
        f1 = np.mean(label_f1(test.tags[list(entries)], found))
        yield {"name": has_name, "description": has_description, "F1": f1}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for name, embedder in product(CORPORA, [None, SentenceEmbedder()]):
        given = *read_corpus(folder, name), read_tag_list(folder / f"{name}.tags.csv"), embedder
        known = pd.DataFrame(known_tags(*given)).groupby(["rows", "descriptions"]).mean()
        print(f"\n{name}, {'embeddings' if embedder else 'words'}\n{known.round(3)}")
        print(pd.DataFrame(unseen_tags(*given)).round(3), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
