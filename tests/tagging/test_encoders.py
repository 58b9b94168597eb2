import json
from collections import Counter
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from labelfold.errors import ConfigError
from labelfold.features import SentenceEmbedder, tokens
from labelfold.features.words import cleaned
from labelfold.tagging import Tagger
from labelfold.tagging.project import Project
from tests.features.tiny_models import TABLE, write_model
from tests.tagging.commands import DISCOVER, decide, labelfold, table

TEXTS = ["My parcel is late", "I lost my card"]


@pytest.fixture
def embedded(found):
    table("tickets.csv")[:120].to_csv("tickets.csv", index=False)
    write_model(Path("model"))
    options = "--embed-model model --embed-prefix late: --embed-pooling max --embed-windows 2"
    labelfold(f"{DISCOVER} --replace --n-latent 2 {options}")
    return found


def test_the_options_reach_the_model_which_may_move_but_not_change(embedded):
    rows = Project.open(embedded).rows
    embedder = SentenceEmbedder("model", prefix="late:", pooling="max", windows=2)
    assert_allclose(rows.vectors, embedder.transform(rows.texts), atol=1e-6)
    before = Tagger.load(embedded).predict_proba(TEXTS)
    labelfold("apply found tickets.csv --out before.csv")

    Path("model").rename("moved")
    write_model(Path("model"), table=TABLE**2)
    with pytest.raises(ConfigError, match=r"files differ.*embed_model"):
        Tagger.load(embedded).predict(TEXTS)
    assert_allclose(Tagger.load(embedded, embed_model="moved").predict_proba(TEXTS), before)
    labelfold("apply found tickets.csv --out after.csv --embed-model moved")
    assert table("after.csv").equals(table("before.csv"))

    # The second release stored only a name, so there the fit's vectors tell.
    summary = json.loads((path := embedded / "fits/2/fit.json").read_text())
    summary["settings"]["encoder"]["checksum"] = None
    path.write_text(json.dumps(summary))
    with pytest.raises(ConfigError, match="files differ"):
        Tagger.load(embedded)
    assert_allclose(Tagger.load(embedded, embed_model="moved").predict_proba(TEXTS), before)


def test_a_fit_and_a_prediction_split_each_text_once(found, monkeypatch):
    decide("accept", "new_1")
    decide("yes", "new_1", row=1)
    split = Counter()
    monkeypatch.setattr(tokens, "cleaned", lambda t, old: split.update([t]) or cleaned(t, old))
    labelfold(DISCOVER)
    assert {split[text] for text in table("tickets.csv")["body"] if text} == {1}
    Tagger.load(found).predict(TEXTS)
    assert [split[text] for text in TEXTS] == [1, 1]


def test_a_fit_without_embeddings_takes_no_model(found):
    with pytest.raises(ConfigError, match="no embedding model"):
        Tagger.load(found, embed_model="model")
