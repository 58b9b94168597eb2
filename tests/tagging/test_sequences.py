"""Random decisions, undo, exports, edits and fits, against a plain model of what they mean."""

import json
import random
from itertools import compress, count
from pathlib import Path

import pandas as pd
import pytest

from labelfold.data import read_dataset
from labelfold.data.tables.own import column_names
from labelfold.tagging.project import Project
from tests.tagging.commands import decide, labelfold

SUBJECTS = {
    "a": "parcel courier late",
    "b": "card fee charged",
    "c": "password locked login",
    "d": "refund money back",
    "": "coupon voucher discount",
    " ": "export spreadsheet empty",
}
NAMES = ["a", "b", "c", "d", "e", "f", "x, y", "p;q", "St.", "=1", "Größe", "7"]
SUFFIXES = ["csv", "tsv", "xlsx", "parquet", "jsonl"]


class Reference:
    """What people have said, in order. A tag is any object, and a row is its text."""

    def __init__(self):
        self.events, self.first_names = [], {}

    def replay(self):
        self.names, self.into, self.cells = dict(self.first_names), {}, {}
        self.active = {tag for tag in self.names if tag[0] == "file"}
        for kind, (tag, *merged), value in self.events:
            seen = [tag, *(each for each in merged if self.root(each) == self.root(tag))]
            if kind in ("accept", "add"):
                self.active.add(tag)
                self.into.pop(tag, None)
            elif kind == "reject":
                self.active.discard(tag)
                self.into = {
                    k: v for k, v in self.into.items() if k != tag and (k in seen or v not in seen)
                }
            elif kind == "rename":
                self.names[tag] = value
            elif kind == "merge":
                if self.root(tag) in self.active:
                    self.active.add(self.root(value))
                self.into[tag] = value
            elif kind == "edit":
                self.cells |= {(value[0], each): value[1] for each in [tag, *merged]}
            else:
                self.cells |= {(value, each): kind == "yes" for each in seen}

    def root(self, tag):
        return self.root(self.into[tag]) if tag in self.into else tag

    def group(self, tag):
        return [tag, *(each for each in self.into if self.root(each) == tag)]

    def visible(self):
        return {self.names[tag]: tag for tag in sorted(self.active - self.into.keys())}

    def has_namesakes(self):
        return len(self.visible()) < len(self.active - self.into.keys())

    def tags_of(self, row):
        roots = {self.root(tag) for (text, tag), has in self.cells.items() if has and text == row}
        return {self.names[tag] for tag in roots & self.active}


class Person:
    """Does things to a folder, and tells the reference."""

    def __init__(self, seed, flags, with_ids):
        self.random, self.reference, self.numbers = random.Random(seed), Reference(), count(1)
        self.flags, self.with_ids, self.lines = flags, with_ids, []
        self.reference.first_names = {("file", name): name for name in "abcd"}
        self.reference.replay()
        self.rows = {}
        for _ in range(36):
            self.add_row(self.rows, self.reference.visible())
        self.source = Path("first.csv")
        self.write(self.source, self.rows, {}, list("abcd"))
        self.labels = "a,b,c,d" if flags else "tags"
        self.discover()

    def add_row(self, rows, visible):
        subjects = self.random.sample(list(SUBJECTS), self.random.choice([1, 1, 2]))
        text = " ".join(SUBJECTS[each] for each in subjects) + f" n{next(self.numbers)}"
        rows[text] = {name for name in subjects if name in visible}
        self.reference.events += [("edit", [visible[n]], (text, True)) for n in rows[text]]

    def write(self, path, rows, from_model, names):
        frame = pd.DataFrame({"id": [f"T-{t.split()[-1]}" for t in rows], "body": list(rows)})
        cell = list if path.suffix in (".parquet", ".jsonl") else json.dumps
        if self.flags:
            frame = frame.assign(**{n: [int(n in tags) for tags in rows.values()] for n in names})
        else:
            frame["tags"] = [cell(sorted(tags)) for tags in rows.values()]
        if any(from_model.values()) and self.random.random() < 0.5:
            frame["tags_from_model"] = [
                cell(sorted(from_model.get(t, set()) & rows[t])) for t in rows
            ]
        {
            ".csv": lambda: frame.to_csv(path, index=False),
            ".tsv": lambda: frame.to_csv(path, index=False, sep="\t"),
            ".xlsx": lambda: frame.to_excel(
                path,
                index=False,
                engine="xlsxwriter",
                engine_kwargs={"options": {"strings_to_formulas": False}},
            ),
            ".parquet": lambda: frame.to_parquet(path),
            ".jsonl": lambda: frame.to_json(path, orient="records", lines=True),
        }[path.suffix]()

    def discover(self):
        options = f"--text body --labels {self.labels} {'--id id' * self.with_ids} --n-latent 2"
        labelfold(f"discover {self.source} {options} --out found")

    def export(self):
        """The file, each row's tags, and those of them that a model gave."""
        path = Path(f"out{next(self.numbers)}.{self.random.choice(SUFFIXES)}")
        labelfold(f"export found --out {path}")
        self.reference.replay()
        header = column_names(path, {})
        labels = (
            [name for name in self.reference.visible() if name in header] if self.flags else "tags"
        )
        data = read_dataset(path, text="body", labels=labels)
        rows, from_model = (
            {t: set(compress(data.label_names, row)) for t, row in zip(data.texts, Y, strict=True)}
            for Y in (data.Y, 0 * data.Y if data.from_model is None else data.from_model)
        )
        visible = self.reference.visible()
        for text, tags in rows.items():
            assert tags - from_model[text] == self.reference.tags_of(text), text
            for name in from_model[text]:
                may_give = [tag for tag in self.reference.group(visible[name]) if tag[0] != "file"]
                assert any(self.reference.cells.get((text, tag), True) for tag in may_give), text
        return path, rows, from_model

    def round_trip(self):
        self.source, rows, from_model = self.export()
        if self.random.random() < 0.6:
            visible = self.reference.visible()
            if self.flags:
                visible = {n: visible[n] for n in column_names(self.source, {}) if n in visible}
            for text in self.random.sample(list(rows), 3):
                name = self.random.choice(list(visible))
                has = name not in rows[text]
                rows[text] ^= {name}
                ids = [visible[name]] if has else self.reference.group(visible[name])
                self.reference.events.append(("edit", ids, (text, has)))
            before = dict(rows)
            for _ in range(self.random.randrange(3)):
                self.add_row(rows, visible)
            order = self.random.sample(list(rows), len(rows))
            self.write(self.source, {text: rows[text] for text in order}, from_model, list(visible))
            self.rows, rows = rows, before
        self.discover()
        again = self.export()[1]
        assert {text: again[text] for text in rows} == rows

    def decide(self):
        reference, choice = self.reference, self.random.choice
        reference.replay()
        visible, project = reference.visible(), Project.open(Path("found"))
        free = [name for name in NAMES if name not in visible]
        kind = choice(["yes", "no", "no", "rename", "rename", "merge", "reject", "accept", "add"])
        name = choice(list(visible))
        tag, value, fields = visible[name], None, {}
        proposals = [each for each in project.proposals if each.name not in {*visible, *NAMES}]
        if kind in ("merge", "reject") and len(visible) < 4:
            kind = "add"
        if kind == "accept" or (kind == "merge" and self.random.random() < 0.3):
            if not proposals:
                return
            proposal = choice(proposals)
            name, tag = proposal.handle, ("proposal", proposal.id)
            reference.first_names.setdefault(tag, proposal.name)
        if kind == "add":
            name, tag = choice(free), ("added", next(self.numbers))
            reference.first_names[tag] = name
        elif kind == "rename":
            fields["to"] = value = choice(free)
        elif kind == "merge":
            fields["into"] = choice([other for other in visible if other != name])
            value = visible[fields["into"]]
        elif kind in ("yes", "no"):
            fields["text"] = value = choice(list(self.rows))
        reference.events.append(event := (kind, reference.group(tag), value))
        self.lines.append(event)
        decide(kind, name, **fields)

    def undo(self):
        """Delete a line, unless the reference would then have two tags of one name."""
        line = self.random.randrange(len(self.lines)) if self.lines else None
        if line is None or self.lines[line][0] == "add":
            return
        events = self.reference.events
        self.reference.events = [each for each in events if each is not self.lines[line]]
        self.reference.replay()
        if self.reference.has_namesakes() or len(self.reference.visible()) < 2:
            self.reference.events = events
            return
        project = Project.open(Path("found"))
        assert project.folder.decisions.remove(project.entries[line].decision.token)
        del self.lines[line]


def run(seed, n_steps):
    person = Person(seed, flags=seed % 3 == 2, with_ids=seed % 2)
    steps = [person.decide] * 6 + [person.undo] * 2 + [person.round_trip, person.export]
    for _ in range(n_steps):
        person.random.choice(steps)()
    person.round_trip()
    person.discover()
    person.export()


@pytest.mark.parametrize("seed", range(6))
def test_any_sequence_means_what_its_author_meant(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(seed, n_steps=32)
