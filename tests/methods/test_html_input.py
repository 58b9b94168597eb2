import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.feature_extraction.text import HashingVectorizer

from labelfold.methods import KernelStack, KMeansDiscovery, PhraseDiscovery

WORDS = np.array(["card", "lost", "parcel", "late", "refund", "fee", "login", "password"])
STYLE = "<style>" + "p {font-family: Arial; margin: 0} " * 5 + "</style>"


class Hashed:
    """Someone's own embedder, which knows nothing of HTML."""

    def transform(self, texts):
        return HashingVectorizer(n_features=16).transform(texts).toarray()


@pytest.mark.parametrize(
    ("model", "scores"),
    [
        (KernelStack(Hashed()), "predict_proba"),
        (PhraseDiscovery(2, embedder=Hashed(), random_state=0), "predict_latent_scores"),
        (KMeansDiscovery(2, embedder=Hashed(), random_state=0), "predict_latent_scores"),
    ],
)
def test_pages_give_the_model_of_their_visible_text(model, scores):
    drawn = np.random.default_rng(0).choice(WORDS, (80, 3))
    texts, Y = list(map(" ".join, drawn)), np.c_[(drawn == "card").any(1), (drawn == "fee").any(1)]
    pages = [f"<html>{STYLE}<div hidden>card</div><p>{text}</p></html>" for text in texts]
    expected = getattr(clone(model).fit(texts, Y), scores)(texts)
    assert expected.size
    assert_array_equal(getattr(clone(model).fit(pages, Y), scores)(pages), expected)
