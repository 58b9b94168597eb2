"""Teaching a tag, by simulated people who answer from the true tags of real text.

    python -m benchmarks.tagging CORPORA [words] [embeddings] [known] [stack] [speed]

CORPORA is a folder of Parquet files with the columns text and tags. docs/evidence/teaching.md
describes the protocols.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.tagged_text import ENGLISH, TRAINING_SHARE, read_rows
from labelfold.features import SentenceEmbedder
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.scorers import Description
from labelfold.tagging.model.tags import Answer, Tag
from labelfold.tagging.scoring.teacher import THRESHOLD, Scoring, Teacher

CORPORA = [*ENGLISH, "coursera_reviews", "disaster_messages", "digitalgov_posts", "netflix_titles"]
# The first of a fixed shuffle. The learner's settings were chosen on the next 30.
N_TAGS = 24
ANSWERS = (1, 5, 20, 50, 100)
# To save time, variants of the person who answers questions stop at five on the other tags.
N_FULL_TAGS = 6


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
        for scoring in (self.teacher.scoring, self.held_out):
            scoring.prepare(self.teacher.scorer(Description(name)) for name in self.names)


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
            self._pick(rows := self.rng.permutation(np.flatnonzero(self.truth))[:3])
            examples = tuple(self.teacher.rows.texts[row] for row in rows)
            self.tag.scorer = Description(self.tag.name, examples)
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


if __name__ == "__main__":
    cases = {case.__name__: case for case in (words, embeddings)}
    for case in sys.argv[2:] or cases:
        for table in cases[case](Path(sys.argv[1])):
            print(table.to_markdown(floatfmt=".4f"), end="\n\n", flush=True)
