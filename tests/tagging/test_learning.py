import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import minimize
from sklearn.metrics import precision_recall_fscore_support

from labelfold.features import Texts
from labelfold.features.models.files import DEFAULT_MODEL
from labelfold.tagging import Tagger
from labelfold.tagging.audit.quality import Audit
from labelfold.tagging.audit.queues import Queue, spread
from labelfold.tagging.model.assignments import NO_ROWS
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.scorers import Description
from labelfold.tagging.model.tags import Answer, Tag
from labelfold.tagging.project import Project
from labelfold.tagging.scoring import correction
from labelfold.tagging.scoring.known import KnownModel
from tests.tagging.commands import DISCOVER, decide, exported, f1, labelfold, proposal_on, table


def tags_named(names):
    return [Tag(f"file:{name}", name, "active") for name in names]


def test_the_correction_minimises_its_objective():
    rng = np.random.default_rng(0)
    rows = correction.Evidence([rng.normal(size=(30, 4))], 8 * rng.normal(size=30))
    answers = rng.random(30) < 0.4
    X, likeness = np.hstack(rows.blocks), np.concatenate(correction._likeness(rows))
    covariance = np.diag(np.square([0.7, 0.35, 2, 2, 2, 2])) + np.outer(likeness, likeness)

    def objective(w):
        margins = np.where(answers, 1, -1) * (rows.start + X @ w)
        return np.logaddexp(0, -margins).sum() + w @ np.linalg.solve(covariance, w) / 2

    found = np.concatenate(correction.Corrector(rows).fit(rows, answers))
    assert_allclose(found, minimize(objective, np.zeros(6)).x, atol=1e-3)


def test_answers_widen_a_label_to_rows_that_were_not_asked_about(found):
    teacher = Project.open(found).teacher
    truth = np.array(["export" in text or "discount" in text for text in teacher.rows.texts])
    part = Tag("added:export", "export", "active", Description("export"))

    def members():
        return teacher.probabilities(part) > teacher.model(part).threshold

    before = members()
    for _ in range(40):
        row = teacher.question(part)
        assert row not in part.answers
        part.answers[row] = Answer(bool(truth[row]), "question")
    unasked = ~np.isin(np.arange(len(truth)), list(part.answers))
    assert f1(members()[unasked], truth[unasked]) > f1(before[unasked], truth[unasked]) + 0.1


def test_a_yes_to_a_merged_tag_does_not_mislead_its_other_part(found):
    decide("merge", proposal_on("discount"), into="billing")
    before, tickets = exported(), table("tickets.csv").set_index("id")
    key = tickets.index[tickets["body"].str.fullmatch(r"I was billed[^.]*\. Please help\.")][0]
    decide("yes", "billing", id=key)
    assert exported().drop(key).equals(before.drop(key))


def test_no_tag_floods_a_queue():
    tags = np.repeat(np.arange(8), 50)
    queue = spread(Queue(np.arange(400), tags, np.linspace(1, 0, 400)))
    assert sorted(queue.rows) == list(range(400))
    assert (np.diff(queue.scores) <= 0).all()
    assert queue.rows[:3].tolist() == [0, 1, 2]
    for length in (10, 40, 150):
        assert max(Counter(queue.tags[:length]).values()) <= 3 + length / 4


def test_quality_is_that_of_scikit_learn_and_decides_the_verdict():
    rng = np.random.default_rng(0)
    Y = (rng.random((400, 4)) < [0.3, 0.3, 0.3, 0.01]).astype(np.int8)
    chances = np.clip(abs(Y - (rng.random(Y.shape) < [0.01, 0.2, 0.6, 0])), 0.1, 0.9)
    rows = Rows(np.arange(400.0)[:, None], ["x"])
    matrices = sparse.csr_array(Y), sparse.csr_array(chances)
    audit = Audit.of([NO_ROWS] * 4, *matrices, np.full(4, 0.5), rows)
    support, *figures, verdicts = zip(*audit.quality, strict=True)
    assert_allclose([*figures, support], precision_recall_fscore_support(Y, chances > 0.5), 1e-5)
    assert verdicts == ("unattended", "suggest", "unreliable", "too few rows")


def test_rows_beyond_the_limit_are_scored_without_their_own_tags(monkeypatch):
    monkeypatch.setattr("labelfold.tagging.scoring.known._MAX_ROWS", 150)
    rng = np.random.default_rng(0)
    X = np.tile(rng.normal(size=(300, 20)), (2, 1))
    Y = np.column_stack([X[:, 0] > 0, np.tile(rng.random(300) < 0.5, 2)]).astype(np.int8)
    rows = Rows(X, [f"x{i}" for i in range(20)])
    _, held_out = KnownModel.fit(rows, sparse.csr_array(Y), tags_named(["a", "b"]), None, 0)
    learnable, random = ((held_out.toarray() > 0.5) == Y).mean(axis=0)
    assert learnable > 0.85
    assert random < 0.62


def test_planted_faults_head_their_lists(found):
    tickets = table("tickets.csv")
    rng = np.random.default_rng(0)
    halved = rng.random(len(tickets)) < 0.5
    tickets.loc[halved, "tags"] = tickets["tags"].str.replace("shipping", "delivery")
    planted = tickets.index[tickets["tags"] == "login"][:3]
    tickets.loc[planted, "tags"] = "login, refund"
    tickets.to_csv("tickets.csv", index=False)
    labelfold(f"{DISCOVER} --n-latent 1")
    (pair,) = table("found/synonyms.csv").itertuples()
    assert {pair.tag, pair.synonym} == {"shipping", "delivery"}
    wrong = table("found/wrong_labels.csv").head(3)
    assert set(wrong["id"]) == set(tickets["id"][planted])
    assert set(wrong["label"]) == {"refund"}


def test_tags_beyond_the_limit_are_kept_but_not_predicted(found, monkeypatch):
    monkeypatch.setattr("labelfold.tagging.scoring.known.MAX_TAGS", 2)
    monkeypatch.setattr("labelfold.tagging.project.MAX_TAGS", 2)
    labelfold(f"{DISCOVER} --n-latent 1")
    measured = table("found/tags.csv").query("verdict != 'not measured'")
    assert Tagger.load(found).tags == measured["tag"].tolist() == ["billing", "shipping"]
    assert len(set().union(*exported())) == 5


def test_the_embedding_model_is_stored_by_name_and_used_on_new_rows(found, embedder):
    table("tickets.csv")[:120].to_csv("tickets.csv", index=False)
    assert "look English" not in labelfold(f"{DISCOVER} --replace --embed --n-latent 2").stdout
    assert (
        json.loads((found / "fits/2/fit.json").read_text())["settings"]["encoder"]["model"]
        == DEFAULT_MODEL
    )
    project, texts = Project.open(found), ["The package is late.", "I want my money back."]
    assert_allclose(project.rows.vectors, embedder.transform(table("tickets.csv")["body"]))
    tagger = Tagger.load(found)
    expected = project.fit.known.stack.predict_proba(Texts(texts, embedder.transform(texts)))
    assert_allclose(tagger.predict_proba(texts), expected, rtol=1e-5)
    assert tagger.predict(texts) == [["shipping"], ["refund"]]


@pytest.mark.parametrize("method", ["phrases", "guided"])
def test_a_repeated_text_counts_once(found, method):
    tickets = table("tickets.csv")[["body", "tags"]]
    spam = pd.DataFrame({"body": ["Win a lottery prize today"] * 150, "tags": ""})
    pd.concat([tickets, spam]).to_csv("spam.csv", index=False)
    result = labelfold(f"discover spam.csv --text body --labels tags --method {method} --out out")
    assert "'Win a lottery prize today' (150 times)" in result.stderr
    assert not table("out/new_labels.csv")["top_words"].str.contains("lottery").any()
