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
from functools import partial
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
TAGS = slice(24)
# This many projects share those tags. Each knows all tags of the corpus but its own share.
N_PROJECTS = 4
ANSWERS = (1, 5, 20, 50, 100)
REFITTED = (20, 50, 100)
# To save time, variants of the person who answers questions stop at five on the other tags.
N_FULL_TAGS = 4
CORRECTED = ("nlupp_banking", "se_cooking", "coursera_reviews", "disaster_messages")
SIZES = (12_500, 50_000)


class Corpus:
    """The first rows, on which tags are taught, and the other rows, on which they are measured."""

    def __init__(self, folder, name, embedder):
        table = read_rows(folder / f"{name}.parquet")
        rows = Rows(table.texts.to_frame(), ["text"]).embedded(embedder)
        train, test = np.split(np.arange(len(rows)), [int(TRAINING_SHARE * len(rows))])
        self.rows, self.new_rows, self.embedder = rows.take(train), rows.take(test), embedder
        self.truth, self.new_truth = table.tags.iloc[train] > 0, table.tags.iloc[test] > 0
        self.names = np.random.default_rng(1).permutation(list(table.tags))[TAGS].tolist()
        rng, texts = np.random.default_rng(0), self.rows.texts
        self.examples = {n: rng.permutation(np.flatnonzero(self.truth[n]))[:3] for n in self.names}
        maker = Teacher(self.rows, embedder).maker
        self.by_name = {name: maker.label(name) for name in self.names}
        self.with_examples = {
            name: maker.label(name, [texts[row] for row in rows])
            for name, rows in self.examples.items()
        }

    def fit(self, known):
        """The model of a table of tags on the first rows, and its held-out probabilities."""
        Y = sparse.csr_array(known.to_numpy(np.int8))
        tags = [Tag(f"file:{name}", name, "active") for name in known]
        model, chances, _ = KnownModel.fit(self.rows, Y, tags, self.embedder, 0)
        return model, HeldOut(np.arange(len(known)), Y, chances)


class Lesson:
    """A teacher, and the new rows as it sees them, in a project that has the ``known`` tags."""

    def __init__(self, corpus, known):
        self.corpus, chances, new_chances = corpus, None, None
        if not known.empty:
            self.model, self.held_out = corpus.fit(known)
            chances = partial(self.held_out.chances, self.model, corpus.rows)
            new_chances = self.model.likely(corpus.new_rows)
        self.teacher = Teacher(corpus.rows, corpus.embedder, chances)
        self.new = Scoring(
            corpus.new_rows, lambda rows, _: self.teacher.whitened(rows, new_chances)
        )
        for scoring in (self.teacher.scoring, self.new):
            scoring.prepare([*corpus.by_name.values(), *corpus.with_examples.values()])


class Person:
    """Adds a tag by name. The methods up to ``down_the_list`` give some more answers."""

    def __init__(self, lesson, name):
        self.corpus, self.teacher, self.new = lesson.corpus, lesson.teacher, lesson.new
        self.truth, self.new_truth = self.corpus.truth[name].values, self.corpus.new_truth[name]
        self.tag = Tag(f"added:{name}", name, "active", self.corpus.by_name[name])
        self.rng = np.random.default_rng(self.corpus.names.index(name))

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
        rows = np.argsort(self.teacher.scoring.log_odds(self.tag.scorer))
        self._pick(rows[self.truth[rows]], n)

    def only_yes(self, n):
        self._pick(self.rng.permutation(np.flatnonzero(self.truth & ~self.members())), n)

    def only_no(self, n):
        self._pick(self.rng.permutation(np.flatnonzero(~self.truth & self.members())), n)

    def down_the_list(self, n):
        rows = np.argsort(-self.teacher.probabilities(self.tag))
        self._pick(rows[self.members()[rows]], n)

    def measure(self):
        """F1 on the new rows, and the tag's size on the others."""
        chances = self.new.probabilities(self.teacher.model(self.tag))
        return {"f1": f1(self.new_truth.values, chances > THRESHOLD), "size": self.members().sum()}

    def members(self):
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
    untagged = Lesson(corpus, corpus.truth[[]])
    for name in corpus.names:
        yield from _records(Person(untagged, name), "questions", ANSWERS, "no known tags")
    for names in (corpus.names[first::N_PROJECTS] for first in range(N_PROJECTS)):
        lesson, asked = Lesson(corpus, corpus.truth.drop(columns=names)), []
        for name in names:
            few = ANSWERS if corpus.names.index(name) < N_FULL_TAGS else ANSWERS[:2]
            people = dict.fromkeys(["questions", "only_yes", "only_no", "down_the_list"], ANSWERS)
            people |= {"errs": few, "examples_first": few, "lowest_yes": ANSWERS[:2]}
            for way, counts in people.items():
                records = list(_records(Person(lesson, name), way, counts, way))
                asked += records * (way == "questions")
                yield from records
        for count in REFITTED:
            records = [each for each in asked if each["answers"] == count]
            yield from _refitted(corpus, records)
    # What an answer on every row would give.
    true = [{"tag": name, "members": corpus.truth[name].values} for name in corpus.names]
    yield from _refitted(corpus, [each | {"answers": np.inf} for each in true])


def _records(person, way, counts, title):
    first = {f"first_{key}": value for key, value in person.measure().items()}
    for count, n in zip(counts, np.diff([0, *counts]), strict=True):
        getattr(person, way)(n)
        facts = {"tag": person.tag.name, "person": title, "answers": count}
        sizes = {"true_size": person.truth.sum(), "members": person.members()}
        yield facts | first | person.measure() | sizes


def _refitted(corpus, records):
    """The rival: a KernelStack that learns the rows of the taught tags beside the known tags."""
    taught = pd.DataFrame({each["tag"]: each["members"] for each in records})
    model, _ = corpus.fit(taught.join(corpus.truth.drop(columns=taught.columns)))
    given = model.probabilities(corpus.new_rows) > model.stack.thresholds_
    for each, column in zip(records, given.T, strict=False):
        yield each | {"person": "refit", "f1": f1(corpus.new_truth[each["tag"]].values, column)}


def summarize(records):
    for title in ("questions", "no known tags", "refit"):
        asked = records[records["person"] == title]
        by_corpus = asked.pivot_table("f1", "corpus", "answers", sort=False)
        by_corpus.insert(0, 0, asked.groupby("corpus")["first_f1"].mean())
        means = {"first eight": by_corpus[:8].mean(), "all": by_corpus.mean()}
        yield pd.concat([by_corpus, pd.DataFrame(means).T]).rename_axis(title)
    gains = records.assign(gain=records["f1"] - records["first_f1"])
    yield gains.pivot_table("gain", ["person", "corpus"], "answers").groupby("person").mean()
    yield gains.pivot_table("gain", "person", "answers", "sem").rename_axis("standard error")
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
        truth = corpus.truth.to_numpy()
        Y, rng = truth.astype(np.int8), np.random.default_rng(0)
        Y[tuple(rng.choice(np.argwhere(truth), Y.sum() // 5, replace=False).T)] = 0
        Y[tuple(rng.choice(np.argwhere(~truth), truth.sum() // 20, replace=False).T)] = 1
        lesson = Lesson(corpus, pd.DataFrame(Y, columns=corpus.truth.columns))
        model, held_out, chances = lesson.model, lesson.held_out, lesson.held_out.probabilities
        new, new_truth = model.probabilities(corpus.new_rows), corpus.new_truth.values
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
                if correction := held_out.correction(model, j, answers, lesson.teacher):
                    after = corrected(after, correction, lesson.new)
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
