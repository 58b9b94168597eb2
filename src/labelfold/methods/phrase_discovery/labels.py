"""A label as a small scorer of raw text, which needs nothing from the rows that it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from labelfold.features.occurrences import Occurrences, Stemming, Tokens
from labelfold.features.words import split_tokens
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
    """

    name: str
    phrases: tuple[str, ...]
    language: str
    weights: dict[str, float]
    direction: tuple[float, ...] | None
    bias: float


def score_labels(
    labels: Sequence[TextLabel], texts: Sequence[str], vectors: Floats | None = None
) -> Floats:
    """Scores from 0 to 1, of shape (n, k). A text has a label if its score exceeds 0.5."""
    log_odds = np.tile(np.array([label.bias for label in labels], float), (len(texts), 1))
    for index, label in enumerate(labels):
        if label.direction is None:
            continue
        if vectors is None or vectors.shape[1] != len(label.direction):
            raise ValueError(
                f"The label {label.name!r} needs embeddings of {len(label.direction)} numbers, "
                "from the model that it was made with."
            )
        log_odds[:, index] += vectors @ np.array(label.direction, vectors.dtype)
    for language in {label.language for label in labels}:
        tables = [label.weights if label.language == language else {} for label in labels]
        keys = sorted(set().union(*tables))
        weights = np.array([[table.get(key, 0.0) for key in keys] for table in tables])
        columns = {key: column for column, key in enumerate(keys)}
        log_odds += term_prominence(texts, columns, language) @ weights.T
    return expit(log_odds)


def term_prominence(
    texts: Sequence[str], vocabulary: Mapping[str, int], language: str
) -> sparse.csr_array:
    """The prominence of each term of a vocabulary in each text."""
    chunks = [sparse.csr_array((0, len(vocabulary)), dtype=np.float32)]
    for start in range(0, len(texts), ROWS_PER_CHUNK):
        chunks.append(Mentions(texts[start : start + ROWS_PER_CHUNK], vocabulary, language).table())
    return sparse.vstack(chunks, format="csr")


class Mentions:
    """Each place where a term of the vocabulary stands in some texts."""

    def __init__(self, texts: Sequence[str], vocabulary: Mapping[str, int], language: str) -> None:
        self.tokens = tokens = Tokens(map(split_tokens, texts))
        found = Occurrences(tokens, Stemming(language))
        columns = np.array([vocabulary.get(key, -1) for key in found.term_keys()], int)[found.terms]
        self.columns, self.positions = columns[columns >= 0], found.positions[columns >= 0]
        self.rows = tokens.rows[self.positions]
        self.lengths = np.bincount(tokens.rows, minlength=tokens.n_rows)
        # How many tokens of its row come before each mention.
        self.offsets = self.positions - (np.cumsum(self.lengths) - self.lengths)[self.rows]
        self.n_terms = len(vocabulary)

    def table(self) -> sparse.csr_array:
        """Prominence: the root of a term's mentions per token, those in the opening counting more.

        It takes no statistics of a corpus, so a label scores a text the same wherever it is used.
        """
        mentions = 1 + OPENING_BONUS * np.exp(-self.offsets / OPENING_TOKENS)
        shares = (mentions / (self.lengths[self.rows] + LENGTH_OFFSET)).astype(np.float32)
        shape = len(self.lengths), self.n_terms
        return sparse.csr_array((shares, (self.rows, self.columns.astype("i4"))), shape).sqrt()
