import errno
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from labelfold.errors import DataError
from labelfold.tagging.folder.decisions import Decision, DecisionFile, Entry
from labelfold.tagging.learning.labels import Proposal
from labelfold.tagging.rows import Rows
from labelfold.tagging.tagset import TagSet

ACCEPT = Decision(decision="accept", label="new_1")


def rows_of(texts, ids=None):
    return Rows(pd.DataFrame({"text": texts}), ["text"], ids)


def replay(*lines, columns=("a", "b")):
    proposals = [
        Proposal(f"new_{n}", name, [], 0.5, False, None) for n, name in [(1, "p"), (2, "q")]
    ]
    entries = [
        Entry(number, Decision(decision=kind, label=label, **dict(*fields)))
        for number, (kind, label, *fields) in enumerate(lines, start=1)
    ]
    return TagSet(columns, proposals, entries, rows_of(["one", "two"]))


def names(tagset, status="tag"):
    return {tag.name: (list(tag.columns), len(tag.parts)) for tag in tagset.with_status(status)}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_typed_by_hand_stay_as_they_are(tmp_path, encoding):
    typed = ["# checked", "", '{ "label": "größe",  "decision": "yes", "id": 17 }']
    file = DecisionFile(tmp_path)
    file.path.write_bytes("\r\n".join(typed).encode(encoding))
    file.add([ACCEPT])
    assert [(n, d.label, d.id) for n, d in file.read()] == [(3, "größe", "17"), (4, "new_1", None)]
    assert file.remove([ACCEPT.token]) == [ACCEPT]
    assert file.path.read_text("utf-8").splitlines() == typed


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("<<<<<<< HEAD", "Invalid JSON"),
        ('{"decision": "acept", "label": "x"}', "'accept'"),
        ('{"decision": "rename", "label": "x"}', "needs 'to'"),
        ('{"decision": "reject", "label": "x", "id": "7"}', "takes no 'id'"),
        ('{"decision": "threshold", "label": "x", "value": 50}', "value"),
    ],
)
def test_a_faulty_line_is_named_and_kept(tmp_path, line, message):
    file = DecisionFile(tmp_path)
    file.path.write_text(f"{ACCEPT.line}\n{line}\n")
    with pytest.raises(DataError, match=f"line 2: .*{message}"):
        file.remove([ACCEPT.token])
    assert file.path.read_text().splitlines() == [ACCEPT.line, line]


def test_writers_side_by_side_lose_nothing(tmp_path):
    decisions = [Decision(decision="accept", label=str(n)) for n in range(24)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda each: DecisionFile(tmp_path).add([each]), decisions))
    assert {entry.decision for entry in DecisionFile(tmp_path).read()} == set(decisions)


def test_a_full_disk_loses_nothing(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    file = DecisionFile(tmp_path)
    file.add([ACCEPT])
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(OSError, match="No space"):
        file.add([Decision(decision="reject", label="new_2")])
    assert file.read() == [Entry(1, ACCEPT)]


def test_replay():
    tagset = replay(
        ("rename", "new_1", {"to": "c"}),
        ("accept", "c"),
        ("merge", "b", {"into": "A"}),
        ("merge", "q", {"into": "b"}),
        ("add", "d"),
        ("add", "e"),
        ("reject", "e"),
    )
    assert names(tagset) == {"a": (["a", "b"], 1), "c": ([], 1), "d": ([], 1)}
    assert list(names(tagset, "rejected")) == ["e"]
    assert tagset.problems == []


def test_a_known_tag_that_is_merged_into_a_proposal_is_not_lost():
    assert names(replay(("merge", "a", {"into": "new_1"})))["p"] == (["a"], 1)


def test_decisions_hold_on_the_exported_file():
    at = {"at": "2026-01-01"}
    tagset = replay(
        ("no", "a", {"row": 1, **at}),
        ("rename", "a", {"to": "z", **at}),
        ("merge", "b", {"into": "z", **at}),
        ("reject", "c", at),
        ("accept", "new_1"),
        columns=["z", "p"],
    )
    assert names(tagset) == {"z": (["z", "a", "b"], 0), "p": (["p"], 1)}
    assert tagset.find("z").answered == {0}
    assert tagset.problems == []


def test_what_cannot_be_followed_is_reported():
    tagset = replay(
        ("accept", "new_11"),
        ("yes", "a", {"row": 3}),
        ("rename", "a", {"to": "z"}),
        ("rename", "b", {"to": "a"}),
    )
    assert list(names(tagset)) == ["z", "b"]
    causes = ["line 1: there is no tag", "line 2: the row is not", "line 4: 'a' is the first name"]
    assert all(cause in problem for cause, problem in zip(causes, tagset.problems, strict=True))


def test_a_decision_on_another_model_goes_by_the_name():
    tagset = replay(("accept", "new_1: q"), ("accept", "new_2: overdraft"))
    assert {tag.name: tag.id for tag in tagset.with_status("tag") if tag.parts} == {
        "q": "new_2",
        "overdraft": "new_2: overdraft",
    }
    assert list(names(tagset, "proposed")) == ["p"]


@pytest.mark.parametrize(
    ("ids", "texts", "new_ids", "expected"),
    [
        (None, ["new", "two  ", "one", "two"], None, [1, 3]),
        (None, ["one", "other"], None, []),
        (["1", "2"], ["two", "one"], ["1", "2"], [0]),
        (["1", "2"], ["one", "two and more"], ["1", "2"], [1]),
        (["1", "2"], ["one", "another row"], ["1", "2"], []),
        (["a", "b"], ["one", "rewritten"], ["a", "b"], [1]),
        (["1", "2"], ["two", "two"], ["3", "2"], [1]),
    ],
)
def test_an_answer_follows_its_row(ids, texts, new_ids, expected):
    answer = Decision(decision="yes", label="a", **rows_of(["one", "two"], ids).reference(1))
    assert rows_of(texts, new_ids).find(answer) == expected
