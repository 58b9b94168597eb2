"""Models of text that a release pickled give the same numbers, though text is now read better."""

import json

import numpy as np
import pandas as pd
import pytest

from labelfold.tagging import Tagger
from tests.features.tiny_models import write_model

SCRIPT = """
import pickle, sys
import numpy as np

words = np.array("card lost parcel late İADE delivery CARD fees the my".split())
drawn = np.random.default_rng(0).choice(words, (120, 4))
texts, Y = list(map(" ".join, drawn)), np.c_[(drawn == "card").any(1), (drawn == "late").any(1)]
new = ["İADE iade", "deliv\\xad\\nery", "<p>CARD lost late</p><p hidden>parcel</p>", *texts[:9]]
new.append("the parcel and the card " * 6)
if sys.argv[1] == "fit":
    from labelfold.features import FeatureEncoder, SentenceEmbedder, TermVectorizer
    from labelfold.methods import KernelStack, PhraseDiscovery

    embedder = SentenceEmbedder("model", cache=False)
    models = [TermVectorizer(), FeatureEncoder(), embedder, KernelStack(embedder)]
    models.append(PhraseDiscovery(3, embedder=embedder, random_state=0))
    with open("models.pickle", "wb") as file:
        pickle.dump([model.fit(texts, Y) for model in models], file)
with open("models.pickle", "rb") as file:
    terms, encoder, embedder, stack, discoverer = pickle.load(file)
numbers = [terms.transform(new).toarray(), encoder.transform(new).toarray()]
numbers += [embedder.transform(new), stack.predict_proba(new), discoverer.predict_scores(new)]
assert discoverer.latent_names_
np.save(sys.argv[1], np.hstack([*numbers, discoverer.predict_latent_scores(new)]))
"""


@pytest.mark.parametrize("release", ["83afd18"], indirect=True)
def test_pickled_models_of_text_read_it_as_they_did(release, today, tmp_path):
    # That release followed none of these settings.
    prompts = {"prompts": {"query": "late "}, "default_prompt_name": "query"}
    write_model(
        tmp_path / "model",
        tokenizer_config={"model_max_length": 2},
        sentence_bert_config={"do_lower_case": True},
        config_sentence_transformers=prompts,
    )
    release.python("-c", SCRIPT, "fit", cwd=tmp_path)
    today.python("-c", SCRIPT, "load", cwd=tmp_path)
    found, expected = np.load(tmp_path / "load.npy"), np.load(tmp_path / "fit.npy")
    np.testing.assert_allclose(found, expected, atol=1e-6)


OLD_STEMMER = """
import Stemmer
from labelfold.cli import main

installed = Stemmer.Stemmer
Stemmer.Stemmer = lambda name, size: installed("dutch_porter", size)
main()
"""


@pytest.mark.parametrize("release", ["83afd18"], indirect=True)
@pytest.mark.parametrize("version", ["release", "today"])
def test_a_dutch_tagger_outlasts_the_new_stemmer_of_pystemmer_3(release, today, version, tmp_path):
    subjects = ["betalingen", "bestellingen", "teruggestuurde", "verzekeringen", "gebroken"]
    drawn = np.random.default_rng(0).choice(subjects, (150, 2))
    texts = [f"ik heb een vraag over de {a} en het {b} w{n}" for n, (a, b) in enumerate(drawn)]
    tags = [",".join(sorted({*row} & {*subjects[:2]})) for row in drawn]
    pd.DataFrame({"text": texts, "tags": tags}).to_csv(tmp_path / "rows.csv", index=False)
    fitting = release if version == "release" else today
    options = "--text text --labels tags --n-latent 3 --out found"
    fitting.python("-c", OLD_STEMMER, "discover", "rows.csv", *options.split(), cwd=tmp_path)
    accepted = (json.dumps({"decision": "accept", "label": f"new_{n}"}) for n in (1, 2, 3))
    (tmp_path / "found/decisions.jsonl").write_text("\n".join(accepted) + "\n")
    fitting.python("-c", OLD_STEMMER, "apply", "found", "rows.csv", "--out=then.csv", cwd=tmp_path)
    found = Tagger.load(tmp_path / "found").predict_proba(texts)
    expected = pd.read_csv(tmp_path / "then.csv")[[f"p_{name}" for name in found]]
    assert found.shape[1] == 5
    np.testing.assert_allclose(found, expected, atol=0.001)
