"""Labels from a name or from a few example texts."""

from collections.abc import Sequence

import numpy as np

from labelfold.features.html import visible_text
from labelfold.methods.phrase_discovery.corpus import Corpus, Embedder
from labelfold.methods.phrase_discovery.labels import TextLabel, score_labels
from labelfold.methods.phrase_discovery.names import typical_phrases
from labelfold.methods.phrase_discovery.phrases import choose_phrases
from labelfold.numerics.phrase_discovery.candidates import (
    Reading,
    meaning_directions,
    read,
    read_at_most,
)
from labelfold.numerics.phrase_discovery.space import TINY
from labelfold.numerics.phrase_discovery.traits import Phrases
from labelfold.numerics.scaling import as_dense, unit_rows
from labelfold.typing import Booleans, Floats

# A stored label keeps the terms that move its score most.
MAX_WEIGHTS = 400
DIGITS = 5
# The prominence of one late mention in a hundred words.
FAINT_MENTION = 0.1
# A phrase counts towards a name from this cosine between their embeddings on.
SYNONYM_COSINE = 0.6
# What a description weighs beside the name, by its terms and by its embedding.
DESCRIPTION_TERMS, DESCRIPTION_VECTOR, UNSEEN_NAME = 0.5, 1.0, 0.3
# Examples show what a label is about, but not how common it is. With them it has no more rows than
# hold a term of the name, or a multiple of the name's rows, so many an example, or a share of all.
GROWTH_BY_EXAMPLES, ROWS_PER_EXAMPLE, LEAST_SHARE = 2, 15, 0.01
NAMED = Reading(literal=0.45, position=0.6, lowest=1.75, highest=3.0)
NAMED_WITHOUT_EMBEDDER = Reading(literal=0.8, position=0.6, lowest=1.0, highest=3.5)


class LabelMaker:
    """Builds labels that suit some texts, which decide what a name means and where it ends.

    Parameters
    ----------
    texts : sequence of str
    embedder : object with ``transform(texts)``, optional
    vectors : array of shape (n, m), optional
        The texts' embeddings, if they are at hand.
    """

    def __init__(
        self, texts: Sequence[str], embedder: Embedder | None = None, vectors: Floats | None = None
    ) -> None:
        self._corpus = Corpus(list(map(visible_text, texts)), embedder, vectors, seed=0)
        self._phrases = choose_phrases(self._corpus)

    def label(self, name: str, examples: Sequence[str] = (), description: str = "") -> TextLabel:
        """A label for the texts that are about ``name``, or that resemble the ``examples``.

        A ``description`` adds to the name, and stands in for one that is a code.
        """
        examples = list(map(visible_text, examples))
        return make_label(self._corpus, self._phrases, name, examples, description)


def make_label(
    corpus: Corpus, phrases: Phrases, name: str, examples: Sequence[str] = (), description: str = ""
) -> TextLabel:
    """See ``LabelMaker.label``."""
    space = corpus.space
    # In "area: billing" or "lang::perl", the namespace says little about the rows.
    subject = (name.rpartition(":")[2].strip() or name).replace("_", " ")
    weights, vector = _meaning(corpus, subject, description)
    if vector is not None and phrases.vectors is not None and len(phrases.terms) > 1:
        weights = _with_synonyms(corpus, phrases, weights, phrases.vectors @ vector[0])
        vector = vector - phrases.vectors.mean(axis=0)
    prominence = _prominence(corpus, weights)
    direction = meaning_directions(space, prominence, None if vector is None else vector.T)
    reading = NAMED_WITHOUT_EMBEDDER if corpus.embedder is None else NAMED
    scorer = read(prominence, space.rows @ direction, reading)
    if len(examples):
        places = corpus.places(examples) - space.centre
        towards = space.standardise(space.whiten(places.mean(axis=0)[:, None]))
        direction = space.standardise(direction + towards)
        least = max(ROWS_PER_EXAMPLE * len(examples), LEAST_SHARE * len(prominence))
        most = int(
            max(GROWTH_BY_EXAMPLES * scorer.members.sum(), np.count_nonzero(prominence), least)
        )
        scorer = read_at_most(prominence, space.rows @ direction, reading, most)
    # If no text holds the name yet, a later one that does has the label.
    literal = float(scorer.literal[0] or -scorer.bias[0] / FAINT_MENTION)
    weights = {key: weight * literal for key, weight in weights.items()}
    typical = typical_phrases(corpus, scorer.members.toarray()[0] > 0)
    return as_label(
        corpus, name, typical, weights, direction[:, 0] * scorer.meaning[0], scorer.bias[0]
    )


def as_label(
    corpus: Corpus,
    name: str,
    phrases: Sequence[str],
    literal: dict[str, float],
    direction: Floats,
    bias: float,
) -> TextLabel:
    """The stored form of a score with weights on terms and a direction in the corpus's space."""
    loadings = corpus.encoding.loadings
    of_components, of_embedding = np.split(direction, [loadings.shape[1]])
    of_terms = loadings @ of_components
    dropped = np.argsort(-np.abs(of_terms) * corpus.term_spreads, kind="stable")[MAX_WEIGHTS:]
    # What the dropped terms add on average goes into the bias.
    bias += of_terms[dropped] @ corpus.term_means[dropped] - corpus.space.centre @ direction
    of_terms[dropped] = 0
    weights = {corpus.keys[term]: float(of_terms[term]) for term in np.flatnonzero(of_terms)}
    for key, weight in literal.items():
        weights[key] = weights.get(key, 0.0) + weight
    return TextLabel(
        name=name,
        phrases=tuple(phrases),
        language=corpus.language,
        weights={key: round(weight, DIGITS) for key, weight in weights.items()},
        direction=tuple(round(float(weight), DIGITS) for weight in of_embedding) or None,
        bias=round(float(bias), DIGITS),
        stemming=corpus.stemming.only_for(weights),
    )


def rows_of(corpus: Corpus, phrases: Phrases, labels: Sequence[TextLabel]) -> Booleans:
    """The corpus's rows by these labels. One made with other embeddings goes by its name."""
    if not labels:
        return np.zeros((len(corpus.texts), 0), bool)
    width = 0 if corpus.vectors is None else corpus.vectors.shape[1]
    usable = [
        label
        if len(label.direction or ()) in (0, width)
        else make_label(corpus, phrases, label.name)
        for label in labels
    ]
    return score_labels(usable, corpus.texts, corpus.vectors) > 0.5


def _meaning(corpus: Corpus, name: str, description: str) -> tuple[dict[str, float], Floats | None]:
    """The weights of the terms, and the unit vector if there is an embedder."""
    weights = _name_weights(corpus, name)
    if not description.strip():
        return weights, corpus.name_vectors([name]) if weights else None
    described = {
        key: weight
        for key, weight in _name_weights(corpus, description).items()
        if key in corpus.vocabulary and corpus.topical[corpus.vocabulary[key]]
    }
    spread, described_spread = (_prominence(corpus, each).std() for each in (weights, described))
    scale = DESCRIPTION_TERMS * spread / described_spread if spread and described_spread else 1
    for key, weight in described.items():
        weights[key] = weights.get(key, 0.0) + float(scale * weight)
    vectors = corpus.name_vectors([name, description])
    if vectors is None:
        return weights, None
    # A name that no text holds may be a code, whose embedding means nothing.
    shares = np.array([[1 if spread else UNSEEN_NAME, DESCRIPTION_VECTOR]], np.float32)
    return weights, unit_rows(shares @ vectors)


def _name_weights(corpus: Corpus, name: str) -> dict[str, float]:
    """The terms of a name, the rarer ones weighing more."""
    rarest = float(np.log1p(len(corpus.texts)))
    idf = {
        key: float(corpus.idf[corpus.vocabulary[key]]) if key in corpus.vocabulary else rarest
        for key in corpus.term_keys(name)
    }
    return {key: (value / rarest) ** 2 for key, value in idf.items()}


def _with_synonyms(
    corpus: Corpus, phrases: Phrases, weights: dict[str, float], cosines: Floats
) -> dict[str, float]:
    """Add the phrases that mean much the same. One with a cosine of 1 varies as the name does."""
    likeness = np.square(np.maximum(cosines - SYNONYM_COSINE, 0) / (1 - SYNONYM_COSINE))
    added = likeness / (phrases.prominence.std(axis=0) + TINY)
    # If no text holds the name, its best synonym weighs as much as it does.
    added *= _prominence(corpus, weights).std() or 1 / (added.max() + TINY)
    weights = dict(weights)
    for index in np.flatnonzero(likeness):
        key = corpus.keys[phrases.terms[index]]
        weights[key] = weights.get(key, 0) + float(added[index])
    return weights


def _prominence(corpus: Corpus, weights: dict[str, float]) -> Floats:
    """The weighted sum of some terms in each row, as one column."""
    known = [key for key in weights if key in corpus.vocabulary]
    terms = as_dense(corpus.terms[:, [corpus.vocabulary[key] for key in known]])
    return terms @ np.array([weights[key] for key in known], np.float32)[:, None]
