"""A label as a small scorer of raw text, which needs nothing from the rows that it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse
from scipy.special import expit

from labelfold.features.stemming import Stemming
from labelfold.features.vocabulary import Vocabulary
from labelfold.typing import Floats

# Stored labels depend on these three.
OPENING_BONUS = 4.0
OPENING_TOKENS = 20.0
LENGTH_OFFSET = 10.0
ROWS_PER_CHUNK = 10_000


@dataclass(frozen=True)
class TextLabel:
    """A named linear score of a text's terms and, optionally, of its embedding.

    Attributes
    ----------
    name : str
    phrases : tuple of str
        The phrases most typical of the label's rows, best first.
    language : str
        The stemmer that gives the keys of ``weights``.
    weights : dict
        The log-odds that each term adds, per unit of its prominence in the text.
    direction : tuple of float or None
        The weights of the embedding.
    bias : float
    stemming : Stemming or None
        How the text is read. A label of 0.2.0 has only its ``language``.
    """

    name: str
    phrases: tuple[str, ...]
    language: str
    weights: dict[str, float]
    direction: tuple[float, ...] | None
    bias: float
    stemming: Stemming | None = None


def score_labels(
    labels: Sequence[TextLabel], texts: Sequence[str], vectors: Floats | None = None
) -> Floats:
    """Scores from 0 to 1, of shape (n, k). A text has a label if its score exceeds 0.5."""
    return _scorer(_Identical(labels))(texts, vectors)


class _Scorer:
    """Labels as matrices, which take longer to build than a text takes to score."""

    def __init__(self, labels: Sequence[TextLabel]) -> None:
        self._labels = labels
        self._biases = np.array([label.bias for label in labels], float)
        self._directions = {k: np.array(x.direction) for k, x in enumerate(labels) if x.direction}
        stemmings = [stemming_of(label).simplest() for label in labels]
        self._tables = []
        for stemming in dict.fromkeys(stemmings):
            tables = [
                x.weights if s == stemming else {} for x, s in zip(labels, stemmings, strict=True)
            ]
            keys = sorted(set().union(*tables))
            weights = np.array([[table.get(key, 0.0) for table in tables] for key in keys])
            vocabulary = Vocabulary({key: column for column, key in enumerate(keys)}, stemming)
            self._tables.append((vocabulary, weights.reshape(len(keys), len(labels))))

    def __call__(self, texts: Sequence[str], vectors: Floats | None) -> Floats:
        log_odds = np.tile(self._biases, (len(texts), 1))
        for index, direction in self._directions.items():
            if vectors is None or vectors.shape[1] != len(direction):
                raise ValueError(
                    f"The label {self._labels[index].name!r} needs embeddings of {len(direction)} "
                    "numbers, from the model that it was made with."
                )
            log_odds[:, index] += vectors @ direction.astype(vectors.dtype)
        for vocabulary, weights in self._tables:
            log_odds += term_prominence(texts, vocabulary) @ weights
        return expit(log_odds)


class _Identical(tuple[TextLabel, ...]):
    """Labels as a key that is quick to compare."""

    def __hash__(self) -> int:
        return hash(tuple(map(id, self)))


_scorer = lru_cache(maxsize=8)(_Scorer)


def stemming_of(label: TextLabel) -> Stemming:
    """How a label reads text."""
    return label.stemming or Stemming(label.language, as_release_2=True)


def term_prominence(texts: Sequence[str], vocabulary: Vocabulary) -> sparse.csr_array:
    """The prominence of each term of a vocabulary in each text."""
    starts = range(0, max(len(texts), 1), ROWS_PER_CHUNK)
    chunks = [Mentions(texts[at : at + ROWS_PER_CHUNK], vocabulary).table() for at in starts]
    return sparse.vstack(chunks, format="csr") if chunks[1:] else chunks[0]


class Mentions:
    """Each place where a term of the vocabulary stands in some texts."""

    def __init__(self, texts: Sequence[str], vocabulary: Vocabulary) -> None:
        self.tokens = tokens = vocabulary.stemming.tokenize(texts)
        self.positions, self.columns = vocabulary.find(tokens)
        self.rows = tokens.rows[self.positions]
        self.lengths = np.diff(tokens.bounds)
        # How many tokens of its row come before each mention.
        self.offsets = self.positions - tokens.bounds[self.rows]
        self._vocabulary, self.n_terms = vocabulary, len(vocabulary.columns)

    def table(self) -> sparse.csr_array:
        """Prominence: the root of a term's mentions per token, those in the opening counting more.

        It takes no statistics of a corpus, so a label scores a text the same wherever it is used.
        """
        mentions = 1 + OPENING_BONUS * np.exp(-self.offsets / OPENING_TOKENS)
        shares = (mentions / (self.lengths[self.rows] + LENGTH_OFFSET)).astype(np.float32)
        table = self._vocabulary.table(self.tokens, self.positions, self.columns, shares)
        np.sqrt(table.data, out=table.data)
        return table
