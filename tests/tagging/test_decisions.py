"""Decisions on a few tags and rows, with no model and no table."""

import errno
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from labelfold.errors import DataError
from labelfold.tagging.model.decisions import Decision, Entry
from labelfold.tagging.model.matching import identify
from labelfold.tagging.model.resolution import Resolver
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.scorers import Description
from labelfold.tagging.model.tags import Definition, Proposal
from labelfold.tagging.model.tagset import TagSet
from labelfold.tagging.store.decision_file import DecisionFile

ACCEPT = Decision(decision="accept", label="new_1")
P, Q = "new_1.aa:p", "new_2.bb:q"


def rows_of(texts, ids=None, earlier=None):
    return identify(Rows(pd.DataFrame({"text": texts}), ["text"], ids and list(ids)), earlier)[0]


def typed(*lines):
    return [Decision(decision=kind, label=label, **dict(*rest)) for kind, label, *rest in lines]


def replay(decisions, rows=None, proposals=(P, Q)):
    rows = rows or rows_of(["one", "two"])
    definitions = [Definition("file:a"), Definition("file:b")]
    definitions += [Definition(i, Description(""), Proposal(i[:5], [], 0.5)) for i in proposals]
    entries = [Entry(number, each) for number, each in enumerate(decisions, start=1)]
    return Resolver(TagSet(definitions, rows), rows).replay(entries)


def resolved(*lines, rows=None):
    return [entry.decision for entry in replay(typed(*lines), rows).entries]


def groups(replayed, state="active"):
    return {tag.name: [each.id for each in tag.group] for tag in replayed.tagset.with_state(state)}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_typed_by_hand_stay_as_they_are(tmp_path, encoding):
    lines = ["# checked", "", '{ "label": "größe",  "decision": "yes", "id": 17 }']
    file = DecisionFile(tmp_path)
    file.path.write_bytes("\r\n".join(lines).encode(encoding))
    file.add(ACCEPT)
    assert [(n, d.label, d.id) for n, d in file.read()] == [(3, "größe", "17"), (4, "new_1", None)]
    assert file.remove(ACCEPT.token) == (4, ACCEPT)
    assert file.path.read_text("utf-8").splitlines() == lines


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("<<<<<<< HEAD", "Invalid JSON"),
        ('{"decision": "acept", "label": "x"}', "'accept'"),
        ('{"decision": "rename", "label": "x"}', "needs 'to'"),
        ('{"decision": "reject", "label": "x", "id": "7"}', "takes no 'id'"),
        ('{"decision": "threshold", "label": "x", "value": 50}', "value"),
        ('{"decision": "reject", "label": "x", "tags": {"x": []}}', "tags"),
    ],
)
def test_a_faulty_line_is_named_and_kept(tmp_path, line, message):
    file = DecisionFile(tmp_path)
    file.path.write_text(f"{ACCEPT.line}\n{line}\n")
    with pytest.raises(DataError, match=f"line 2: .*{message}"):
        file.remove(ACCEPT.token)
    assert file.path.read_text().splitlines() == [ACCEPT.line, line]


def test_writers_side_by_side_lose_nothing(tmp_path):
    decisions = [Decision(decision="accept", label=str(n)) for n in range(24)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda each: DecisionFile(tmp_path).add(each), decisions))
    assert {d.label for _, d in DecisionFile(tmp_path).read()} == {d.label for d in decisions}


def test_a_full_disk_loses_nothing(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    file = DecisionFile(tmp_path)
    file.add(ACCEPT)
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(OSError, match="No space"):
        file.add(Decision(decision="reject", label="new_2"))
    assert file.read() == [Entry(1, ACCEPT)]


def test_names_mean_the_tags_of_their_moment():
    lines = typed(
        ("rename", "new_1", {"to": "c"}),
        ("accept", "c"),
        ("merge", "b", {"into": "A"}),
        ("merge", "q", {"into": "b"}),
        ("add", "d"),
        ("add", "e"),
        ("reject", "e"),
    )
    found = replay(lines)
    assert groups(found) == {"a": ["file:a", "file:b", Q], "c": [P], "d": ["added:d"]}
    assert list(groups(found, "rejected")) == ["e"]
    assert found.problems == []


@pytest.mark.parametrize(
    ("line", "joined"),
    [
        (("rename", "b", {"to": "A"}), "file:b"),
        (("add", "a"), "added:a"),
    ],
)
def test_who_types_the_name_of_a_tag_means_that_tag(line, joined):
    assert groups(replay(typed(line)))["a"] == ["file:a", joined]


def test_a_resolved_line_keeps_its_meaning_when_an_earlier_one_is_deleted():
    _, rename, answer = resolved(
        ("reject", "a"), ("rename", "b", {"to": "a"}), ("yes", "a", {"row": 1})
    )
    found = replay([rename, answer])
    assert groups(found) == {"a": ["file:a"], "a 2": ["file:b"]}
    assert [tag.answered for tag in found.tagset.with_state("active")] == [set(), {0}]


def test_a_resolved_line_can_be_edited_by_hand():
    (answer,) = resolved(("yes", "a", {"row": 1}))
    edited = Decision.model_validate_json(
        answer.line.replace('"label":"a"', '"label":"b"').replace('"row":1', '"row":2')
    )
    assert [tag.answered for tag in replay([edited]).tagset.with_state("active")] == [set(), {1}]


def test_a_corrected_name_no_longer_merges():
    (rename,) = resolved(("rename", "b", {"to": "a"}))
    assert groups(replay([rename.changed(to="c")])) == {"a": ["file:a"], "c": ["file:b"]}


def test_an_id_and_a_text_that_disagree_are_reported():
    found = replay(typed(("yes", "a", {"id": "x", "text": "two"})), rows_of(["one", "two"], "xy"))
    assert (found.tagset.by_id["file:a"].answered, len(found.problems)) == (set(), 1)


@pytest.mark.parametrize(
    ("mine", "theirs", "expected"),
    [
        (("merge", "new_1", {"into": "a"}), ("reject", "new_1"), {"a": 1, "b": 1}),
        (("merge", "a", {"into": "new_1"}), ("reject", "new_1"), {"a": 1, "b": 1}),
        (("merge", "a", {"into": "b"}), ("reject", "b"), {"a": 1}),
        (("reject", "new_1"), ("merge", "new_1", {"into": "a"}), {"a": 2, "b": 1}),
        (("reject", "new_1"), ("merge", "a", {"into": "new_1"}), {"b": 1, "p": 2}),
        (("merge", "a", {"into": "b"}), ("merge", "b", {"into": "a"}), {"a": 2}),
        (("merge", "new_1", {"into": "a"}), ("rename", "new_1", {"to": "z"}), {"a": 2, "b": 1}),
    ],
)
def test_joined_files_do_only_what_each_author_saw(mine, theirs, expected):
    found = groups(replay(resolved(mine) + resolved(theirs)))
    assert {name: len(ids) for name, ids in found.items()} == expected


def test_what_cannot_be_followed_is_reported():
    found = replay(
        typed(("accept", "new_11"), ("yes", "a", {"row": 3}), ("rename", "a", {"to": "new_5"}))
    )
    assert list(groups(found)) == ["a", "b"]
    causes = ["line 1: there is no tag", "line 2: the row is not", "line 3: 'new_5' looks like"]
    assert all(cause in problem for cause, problem in zip(causes, found.problems, strict=True))


def test_a_decision_on_a_lost_model_reaches_no_other_proposal():
    decisions = resolved(("accept", "new_1")) + typed(("accept", "new_2: overdraft"))
    found = replay(decisions, proposals=["new_1.cc:p", "new_2.dd:r"])
    assert list(groups(found).items())[2:] == [("p", [P]), ("overdraft", ["new_2:overdraft"])]
    assert groups(found, "proposed") == {"p 2": ["new_1.cc:p"], "r": ["new_2.dd:r"]}


@pytest.mark.parametrize(
    ("before", "ids", "after", "new_ids", "expected"),
    [
        ("one two", None, ["new", "two  ", "one", "two"], None, [1, 3]),
        ("one two", None, ["one", "other"], None, []),
        ("one two", "12", ["two", "one"], "12", [0]),
        ("one two", "12", ["one", "two and more"], "12", [1]),
        ("one two", "12", ["one", "another row"], "12", []),
        ("one two", "ab", ["one", "rewritten"], "ab", [1]),
        ("one two", "12", ["two", "two"], "32", [1]),
        ("one two", None, ["two", "one"], "ab", [0]),
        ("one two", "ab", ["two", "one"], None, [0]),
        # Equal texts are different rows.
        ("two two one", "abc", ["two", "one"], "ac", []),
        ("one two six", "abc", ["one", "six", "two"], "acd", []),
        ("two two one", "abc", ["one", "two", "two"], "cba", [1]),
        # Renumbered.
        ("one two six", "123", ["new", "one", "two", "six"], "1234", [2]),
        ("one two six", "abc", ["one", "six"], "ab", []),
        ("one two two six", "1234", ["new", "one", "two", "two", "six"], "12345", []),
        ("one two two six", "1234", ["two", "two", "six"], "123", []),
        ("two two two", "123", ["two", "two"], "12", []),
        # Another table with the same ids.
        ("one two six", "abc", ["red", "green", "blue"], "abc", []),
    ],
)
def test_an_answer_follows_its_row_or_is_reported(before, ids, after, new_ids, expected):
    earlier = rows_of(before.split(), ids)
    found = replay(
        resolved(("yes", "a", {"row": 2}), rows=earlier), rows_of(after, new_ids, earlier)
    )
    assert sorted(found.tagset.by_id["file:a"].answered) == expected
    assert bool(found.problems) == (not expected)
