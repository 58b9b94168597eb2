"""The queues, the synonyms and the report of new subjects, on real text.

    python -m benchmarks.audits CORPORA [queues] [synonyms] [subjects]

CORPORA is a folder of Parquet files with the columns id, text and tags. docs/evidence/tagging.md
describes the protocols.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.tagged_text import MIN_ROWS, read_rows
from labelfold.features import SentenceEmbedder
from labelfold.tagging.audit.drift import find_subjects
from labelfold.tagging.audit.quality import Audit
from labelfold.tagging.audit.synonyms import find_synonyms
from labelfold.tagging.model.assignments import NO_ROWS
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.tags import Tag
from labelfold.tagging.scoring.known import KnownModel

AUDITED = ("nlupp_banking", "se_cooking", "se_robotics")
N_DRAWS = 3
N_SPLITS = 8


def load(folder, name, min_rows=MIN_ROWS):
    """A corpus's embedded rows, and the matrix and names of its frequent tags."""
    corpus = read_rows(folder / f"{name}.parquet", min_rows)
    rows = Rows(corpus.texts.to_frame(), ["text"]).embedded(SentenceEmbedder())
    return rows, corpus.tags.to_numpy(np.int8), list(corpus.tags)


def audit_of(rows, Y, names):
    tags, Y = [Tag(f"file:{name}", name, "active") for name in names], sparse.csr_array(Y)
    known, held_out, groups = KnownModel.fit(rows, Y, tags, SentenceEmbedder(), seed=0)
    return Audit.of([NO_ROWS] * len(tags), Y, held_out, known.stack.thresholds_, rows, groups)


def queues(folder):
    """Precision among as many suggestions as faults were planted."""
    for name in AUDITED:
        rows, Y, names = load(folder, name)
        positives, negatives, results = np.argwhere(Y), np.argwhere(Y == 0), []
        n_removed, n_added = len(positives) // 5, len(positives) // 20
        for rng in map(np.random.default_rng, range(N_DRAWS)):
            noisy = Y.copy()
            noisy[tuple(rng.choice(positives, n_removed, replace=False).T)] = 0
            noisy[tuple(rng.choice(negatives, n_added, replace=False).T)] = 1
            found = audit_of(rows, noisy, names)
            missing = Y[found.missing.rows, found.missing.tags][:n_removed].sum() / n_removed
            wrong = (1 - Y[found.wrong.rows, found.wrong.tags])[:n_added].sum() / n_added
            results.append((missing, wrong))
        missing, wrong = np.mean(results, axis=0)
        yield {"corpus": name, "missing": missing, "wrong": wrong}


def synonyms(folder):
    """Where a tag that is split at random into two stands in the list of synonyms."""
    for name in (*AUDITED, "goemotions", "debtags"):
        rows, Y, _ = load(folder, name, min_rows=1)
        rng, ranks = np.random.default_rng(1), []
        for j in rng.permutation(np.flatnonzero(Y.sum(axis=0) >= MIN_ROWS))[:N_SPLITS]:
            split = np.column_stack([Y, Y[:, j] * (rng.random(len(Y)) < 0.5)])
            split[:, j] -= split[:, -1]
            pairs = [{p.tag, p.other} for p in find_synonyms(sparse.csr_array(split), rows)]
            ranks.append(pairs.index({j, Y.shape[1]}) + 1 if {j, Y.shape[1]} in pairs else None)
        yield {"corpus": name, "first": ranks.count(1), "ranks": ranks}


def subjects(folder):
    """What `apply` reports for a fifth of the rows, with and without a new subject."""
    for name, tag in [("nlupp_banking", "mortgage"), ("se_cooking", "coffee"), ("ted", "music")]:
        corpus = pd.read_parquet(folder / f"{name}.parquet")
        is_new = corpus["tags"].map(lambda tags, tag=tag: tag in tags)
        others = corpus["text"][~is_new].tolist()
        earlier, later = others[len(others) // 5 :], others[: len(others) // 5]
        found = find_subjects(earlier, [*later, *corpus["text"][is_new]])
        yield {
            "corpus": name,
            "kept out": tag,
            "reported": [subject.words for subject in found],
            "without it": [subject.words for subject in find_subjects(earlier, later)],
        }


if __name__ == "__main__":
    cases = {case.__name__: case for case in (queues, synonyms, subjects)}
    for case in sys.argv[2:] or cases:
        table = pd.DataFrame(cases[case](Path(sys.argv[1])))
        print(table.to_markdown(index=False, floatfmt=".3f"))
        print(table.mean(numeric_only=True).round(3).to_dict(), end="\n\n", flush=True)
