"""Models of text that a release pickled give the same numbers, though text is now read better."""

import numpy as np
import pytest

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
