import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics import precision_recall_fscore_support

from labelfold.features import Texts
from labelfold.features.models.files import DEFAULT_MODEL
from labelfold.tagging import Tagger
from labelfold.tagging.audit.quality import Audit
from labelfold.tagging.audit.queues import Queue, spread
from labelfold.tagging.model.assignments import NO_ROWS
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.tags import Tag
from labelfold.tagging.project import Project
from labelfold.tagging.scoring.known import KnownModel
from tests.tagging.commands import DISCOVER, exported, labelfold, table


def tags_named(names):
    return [Tag(f"file:{name}", name, "active") for name in names]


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
    audit = Audit.of([NO_ROWS] * 4, *matrices, np.full(4, 0.5), rows, np.arange(400))
    support, *figures, verdicts = zip(*audit.quality, strict=True)
    assert_allclose([*figures, support], precision_recall_fscore_support(Y, chances > 0.5), 1e-5)
    assert verdicts == ("unattended", "suggest", "unreliable", "too few rows")


def test_rows_beyond_the_limit_are_scored_without_their_own_tags(monkeypatch):
    monkeypatch.setattr("labelfold.tagging.scoring.known._MAX_ROWS", 150)
    rng = np.random.default_rng(0)
    X = np.tile(rng.normal(size=(300, 20)), (2, 1))
    Y = np.column_stack([X[:, 0] > 0, np.tile(rng.random(300) < 0.5, 2)]).astype(np.int8)
    rows = Rows(X, [f"x{i}" for i in range(20)])
    _, held_out, _ = KnownModel.fit(rows, sparse.csr_array(Y), tags_named(["a", "b"]), None, 0)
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
