"""Teaching, the audit and the report of new subjects, on real text.

    python -m benchmarks.tagging CORPORA [teach] [audit] [synonyms] [subjects] [answers]

CORPORA is a folder of Parquet files with the columns id, text and tags. docs/evidence/tagging.md
describes the protocols.
"""

import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import f1_score

from benchmarks.tagged_text import MIN_ROWS, read_rows
from labelfold.features import SentenceEmbedder
from labelfold.tagging.folder.project import Settings
from labelfold.tagging.job import discover_labels
from labelfold.tagging.learning.audit import Audit
from labelfold.tagging.learning.known import KnownModel
from labelfold.tagging.learning.labels import Description
from labelfold.tagging.learning.synonyms import find_synonyms
from labelfold.tagging.learning.teacher import Scoring, Teacher
from labelfold.tagging.output.emerging import find_subjects
from labelfold.tagging.rows import Rows
from labelfold.tagging.tagset import Part, TagSet
from labelfold.tagging.views.review.server import create_app
from labelfold.tagging.views.review.session import Session

AUDITED = ("nlupp_banking", "se_cooking", "se_robotics")
TAUGHT = (*AUDITED, "ted", "goemotions", "reuters", "rust_issues", "debtags")
TAGS_PER_CORPUS = 24
ANSWERS = (0, 20, 50)
N_DRAWS = 3
N_SPLITS = 8


def load(folder, name, min_rows=MIN_ROWS):
    """A corpus's embedded rows, and the matrix and names of its frequent tags."""
    corpus = read_rows(folder / f"{name}.parquet", min_rows)
    rows = Rows(corpus.texts.to_frame(), ["text"]).embedded(SentenceEmbedder())
    return rows, corpus.tags.to_numpy(np.int8), list(corpus.tags)


def teach(folder):
    """Held-out F1 of a tag that is given by its name, and then by answers from the true tags."""
    for name in TAUGHT:
        rows, Y, names = load(folder, name)
        train, test = np.split(np.arange(len(rows)), [len(rows) * 4 // 5])
        teacher = Teacher(rows.take(train), SentenceEmbedder())
        held_out = Scoring(rows.take(test), lambda teacher=teacher: teacher.space)
        chosen = np.random.default_rng(1).permutation(len(names))[:TAGS_PER_CORPUS]
        parts = {j: Part(Description(names[j])) for j in chosen}
        for scoring in (teacher.scoring, held_out):
            scoring.prepare(teacher.scorer(part.label) for part in parts.values())
        scores = {n: [] for n in ANSWERS}
        for j, part in parts.items():
            for n_answers in ANSWERS:
                while len(part.answers) < n_answers:
                    row = teacher.question(part)
                    part.answers[row] = bool(Y[row, j])
                model = teacher.model(part)
                predicted = held_out.probabilities(model) > model.threshold
                scores[n_answers].append(f1_score(Y[test, j], predicted, zero_division=0))
        yield {"corpus": name} | {f"{n} answers": np.mean(each) for n, each in scores.items()}


def audit_of(rows, Y, names):
    tags, Y = TagSet(names, [], [], rows).with_status("tag"), sparse.csr_array(Y)
    known, held_out = KnownModel.fit(rows, Y, tags, SentenceEmbedder(), seed=0)
    return Audit.of(tags, Y, held_out, known.stack.thresholds_, rows)


def audit(folder):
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


def answers(folder):
    """CPU seconds from an answer to the next page, on 5,000 rows."""
    names = ("se_cooking", "se_robotics", "ted")
    corpus = pd.concat(pd.read_parquet(folder / f"{name}.parquet") for name in names)[:5000]
    counts = corpus["tags"].explode().value_counts()
    frequent = set(counts.index[counts >= MIN_ROWS])
    corpus = corpus.assign(
        tags=[sorted(frequent.intersection(tags)) for tags in corpus["tags"]],
        vectors=list(SentenceEmbedder().transform(corpus["text"])),
    )
    with tempfile.TemporaryDirectory() as scratch:
        path, out = Path(scratch, "rows.parquet"), Path(scratch, "found")
        corpus.to_parquet(path)
        options = {"text": ["text"], "labels": ["tags"], "vectors": ["vectors"]}
        discover_labels(path, out, Settings(options=options))
        session = Session(out)
        session.findings().assignment.teacher.warm_up()
        client = create_app(session, "token").test_client()
        for address in ("teach?label=new_1", "missing"):
            page, seconds = client.get(f"/token/{address}").text, []
            for number in range(50):
                form = dict(re.findall(r'name="(label|row|fingerprint)" value="(.*?)"', page))
                form["decision"] = "yes" if number % 3 else "no"
                start = time.process_time()
                response = client.post(f"/token/{address}", data=form, follow_redirects=True)
                seconds.append(time.process_time() - start)
                assert response.status_code == 200
                page = response.text
            yield {"page": address, "median": np.median(seconds), "longest": max(seconds)}


if __name__ == "__main__":
    cases = {case.__name__: case for case in (teach, audit, synonyms, subjects, answers)}
    for case in sys.argv[2:] or cases:
        table = pd.DataFrame(cases[case](Path(sys.argv[1])))
        print(table.to_markdown(index=False, floatfmt=".3f"))
        print(table.mean(numeric_only=True).round(3).to_dict(), end="\n\n", flush=True)
