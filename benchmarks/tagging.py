"""Teaching a tag, by simulated people who answer from the true tags of real text.

    python -m benchmarks.tagging CORPORA [words] [embeddings] [known] [speed]

CORPORA is a folder of Parquet files with the columns text and tags. docs/evidence/teaching.md
describes the protocols.
"""

import re
import resource
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.tagged_text import ENGLISH, TRAINING_SHARE, read_rows
from labelfold.data import read_dataset
from labelfold.features import SentenceEmbedder
from labelfold.tagging.fitting.arrival import arrive
from labelfold.tagging.fitting.fit import save
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.scorers import Description
from labelfold.tagging.model.tags import Answer, Tag
from labelfold.tagging.scoring.held_out import HeldOut, corrected
from labelfold.tagging.scoring.known import KnownModel
from labelfold.tagging.scoring.teacher import THRESHOLD, Scoring, Teacher
from labelfold.tagging.store.fit import Settings
from labelfold.tagging.store.folder import Folder
from labelfold.tagging.views.review.server import create_app
from labelfold.tagging.views.review.session import Session

CORPORA = [*ENGLISH, "coursera_reviews", "disaster_messages", "digitalgov_posts", "netflix_titles"]
# The first of a fixed shuffle. The learner's settings were chosen on the next 30.
N_TAGS = 24
ANSWERS = (1, 5, 20, 50, 100)
# To save time, variants of the person who answers questions stop at five on the other tags.
N_FULL_TAGS = 4
CORRECTED = ("nlupp_banking", "se_cooking", "coursera_reviews", "disaster_messages")
SIZES = (12_500, 50_000)


class Corpus:
    """A teacher on the first rows, and the other rows, on which it is measured."""

    def __init__(self, folder, name, embedder):
        table = read_rows(folder / f"{name}.parquet")
        rows = Rows(table.texts.to_frame(), ["text"]).embedded(embedder)
        train, test = np.split(np.arange(len(rows)), [int(TRAINING_SHARE * len(rows))])
        self.teacher = Teacher(rows.take(train), embedder)
        self.held_out = Scoring(rows.take(test), self.teacher.whitened)
        self.truth, self.held_out_truth = table.tags.iloc[train] > 0, table.tags.iloc[test] > 0
        self.names = np.random.default_rng(1).permutation(list(table.tags))[:N_TAGS].tolist()
        rng, texts = np.random.default_rng(0), self.teacher.rows.texts
        self.examples = {n: rng.permutation(np.flatnonzero(self.truth[n]))[:3] for n in self.names}
        self.with_examples = {
            name: Description(name, tuple(texts[row] for row in rows))
            for name, rows in self.examples.items()
        }
        described = [*map(Description, self.names), *self.with_examples.values()]
        for scoring in (self.teacher.scoring, self.held_out):
            scoring.prepare(map(self.teacher.scorer, described))


class Person:
    """Adds a tag by name. Each public method but ``measure`` is a way to give some more answers."""

    def __init__(self, corpus, name):
        self.corpus, self.teacher, self.truth = corpus, corpus.teacher, corpus.truth[name].values
        self.tag = Tag(f"added:{name}", name, "active", Description(name))
        self.rng = np.random.default_rng(corpus.names.index(name))

    def questions(self, n, error_rate=0):
        for _ in range(n):
            row = self.teacher.question(self.tag)
            value = self.truth[row] != (self.rng.random() < error_rate)
            self.tag.answers[row] = Answer(bool(value), "question")

    def errs(self, n):
        self.questions(n, error_rate=0.1)

    def examples_first(self, n):
        if not self.tag.answers:
            self._pick(self.corpus.examples[self.tag.name])
            self.tag.scorer = self.corpus.with_examples[self.tag.name]
        self.questions(n)

    def lowest_yes(self, n):
        rows = np.argsort(self.teacher.scoring.log_odds(self.teacher.scorer(self.tag.scorer)))
        self._pick(rows[self.truth[rows]], n)

    def only_yes(self, n):
        self._pick(self.rng.permutation(np.flatnonzero(self.truth & ~self._members())), n)

    def only_no(self, n):
        self._pick(self.rng.permutation(np.flatnonzero(~self.truth & self._members())), n)

    def down_the_list(self, n):
        rows = np.argsort(-self.teacher.probabilities(self.tag))
        self._pick(rows[self._members()[rows]], n)

    def measure(self):
        """F1 on held-out rows, and the tag's size on the others."""
        chances = self.corpus.held_out.probabilities(self.teacher.model(self.tag))
        truth = self.corpus.held_out_truth[self.tag.name].values
        return {"f1": f1(truth, chances > THRESHOLD), "size": self._members().sum()}

    def _members(self):
        members = self.teacher.probabilities(self.tag) > THRESHOLD
        members[list(self.tag.answers)] = [answer.value for answer in self.tag.answers.values()]
        return members

    def _pick(self, rows, n=None):
        for row in [row for row in rows.tolist() if row not in self.tag.answers][:n]:
            self.tag.answers[row] = Answer(bool(self.truth[row]), "person")


def f1(truth, predicted):
    return 2 * (truth & predicted).sum(axis=0) / np.maximum(truth.sum(0) + predicted.sum(0), 1)


def simulate(corpus):
    """A record for each tag, person and number of answers."""
    for place, name in enumerate(corpus.names):
        first = {f"first_{key}": value for key, value in Person(corpus, name).measure().items()}
        few = ANSWERS if place < N_FULL_TAGS else ANSWERS[:2]
        people = dict.fromkeys(["questions", "only_yes", "only_no", "down_the_list"], ANSWERS)
        people |= {"errs": few, "examples_first": few, "lowest_yes": ANSWERS[:2]}
        for way, counts in people.items():
            person = Person(corpus, name)
            for count, n in zip(counts, np.diff([0, *counts]), strict=True):
                getattr(person, way)(n)
                facts = {"tag": name, "person": way, "answers": count}
                yield facts | first | person.measure() | {"true_size": person.truth.sum()}


def summarize(records):
    asked = records.query("person == 'questions'")
    by_corpus = asked.pivot_table("f1", "corpus", "answers", sort=False)
    by_corpus.insert(0, 0, asked.groupby("corpus")["first_f1"].mean())
    means = {"first eight": by_corpus[:8].mean(), "all": by_corpus.mean()}
    yield pd.concat([by_corpus, pd.DataFrame(means).T])
    gains = records.assign(gain=records["f1"] - records["first_f1"])
    gains = gains.pivot_table("gain", ["person", "corpus"], "answers")
    yield gains.groupby("person").mean()
    growth = records["size"] / records[["true_size", "first_size"]].max(axis=1)
    sizes = records.assign(growth=growth, emptied=records.eval("size == 0 and first_size > 0"))
    sizes = sizes.query("answers <= 5").groupby("person")
    yield sizes.agg({"growth": "max", "emptied": "sum"})


def taught(folder, embedder):
    records = (
        record | {"corpus": name}
        for name in CORPORA
        for record in simulate(Corpus(folder, name, embedder))
    )
    return summarize(pd.DataFrame(records))


def words(folder):
    return taught(folder, None)


def embeddings(folder):
    return taught(folder, SentenceEmbedder())


def known(folder):
    """The gain in held-out F1 of known tags from true answers, without a new fit."""
    records = []
    for name in CORRECTED:
        corpus = Corpus(folder, name, None)
        teacher, truth = corpus.teacher, corpus.truth.to_numpy()
        Y, rng = truth.astype(np.int8), np.random.default_rng(0)
        Y[tuple(rng.choice(np.argwhere(truth), Y.sum() // 5, replace=False).T)] = 0
        Y[tuple(rng.choice(np.argwhere(~truth), truth.sum() // 20, replace=False).T)] = 1
        tags = [Tag(f"file:{each}", each, "active") for each in corpus.truth]
        model, chances = KnownModel.fit(teacher.rows, sparse.csr_array(Y), tags, None, 0)[:2]
        held_out = HeldOut(np.arange(len(Y)), sparse.csr_array(Y), chances)
        new, new_truth = model.probabilities(corpus.held_out.rows), corpus.held_out_truth.values
        for j, threshold in enumerate(model.stack.thresholds_):
            order = np.argsort(-chances[:, [j]].toarray()[:, 0], kind="stable")
            untagged, tagged = order[Y[order, j] == 0], order[Y[order, j] == 1]
            ways = {
                "30 missing, 10 wrong": [*untagged[:30], *tagged[-10:]],
                "lowest five yes": untagged[truth[untagged, j]][-5:],
                "all faults": np.flatnonzero(Y[:, j] != truth[:, j]),
            }
            record = {"corpus": name, "F1": f1(new_truth[:, j], new[:, j] > threshold)}
            for way, rows in ways.items():
                answers = {row: Answer(bool(truth[row, j])) for row in rows}
                after = new[:, j]
                if correction := held_out.correction(model, j, answers, teacher):
                    after = corrected(after, correction, corpus.held_out)
                record[way] = f1(new_truth[:, j], after > threshold) - record["F1"]
            records.append(record)
    yield pd.DataFrame(records).groupby("corpus").mean()


def speed(folder):
    """CPU seconds from an answer on the Teach page to the next page, and the peak of memory."""
    names = ["debtags_full", *(name for name in CORPORA if name != "debtags")]
    table = pd.concat(pd.read_parquet(folder / f"{name}.parquet") for name in names)
    yield pd.DataFrame(_timed(table[["text", "tags"]].sample(n, random_state=0)) for n in SIZES)


def _timed(table):
    frequent = set(table["tags"].explode().value_counts().index[:50])
    truth = table["tags"].map(lambda tags: "role::documentation" in tags).to_numpy()
    # Random vectors cost an answer what embeddings do.
    vectors = np.random.default_rng(0).normal(size=(len(table), 384)).astype(np.float32)
    table["tags"] = [sorted(frequent.intersection(tags)) for tags in table["tags"]]
    with tempfile.TemporaryDirectory() as scratch:
        table.to_parquet(path := Path(scratch, "rows.parquet"))
        data = replace(read_dataset(path, text="text", labels="tags"), vectors=vectors)
        with (out := Folder(Path(scratch, "found"))).fitting():
            project = save(out, arrive(out, None, data, Settings()).project.fit)
        project.decide(project.decision("add", "documentation"))
        (session := Session(out.path)).findings().project.teacher.warm_up()
        client = create_app(session, "token").test_client()
        address = "/token/teach?label=added:documentation"
        page, seconds = client.get(address).text, []
        for _ in range(100):
            form = dict(re.findall(r'name="(tag|row|chosen_by)" value="(.*?)"', page))
            form["decision"] = "yes" if truth[int(form["row"])] else "no"
            start = time.process_time()
            response = client.post(address, data=form, follow_redirects=True)
            seconds.append(time.process_time() - start)
            assert response.status_code == 200
            page = response.text
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return {"rows": len(table), "median": np.median(seconds), "longest": max(seconds), "MB": peak}


if __name__ == "__main__":
    cases = {case.__name__: case for case in (speed, words, embeddings, known)}
    for case in sys.argv[2:] or cases:
        for table in cases[case](Path(sys.argv[1])):
            print(table.to_markdown(floatfmt=".4f"), end="\n\n", flush=True)
