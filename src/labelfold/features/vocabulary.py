"""Finding the terms of a fitted model in new texts."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from labelfold.features.stemming import Stemming
from labelfold.features.tokens import Tokens
from labelfold.typing import Integers

_ROWS_PER_CHUNK = 20_000
_MAX_REMEMBERED_SPELLINGS = 500_000


class Vocabulary:
    """Terms, indexed so that finding them takes little time for each further text.

    Parameters
    ----------
    columns : mapping
        The column of each term, by its stem, or by its two stems with a space between.
    """

    def __init__(self, columns: Mapping[str, int], stemming: Stemming) -> None:
        self.columns, self.stemming = columns, stemming
        parts = [key.partition(" ") for key in columns]
        stems = ["", *(part[0] for part in parts), *(part[2] for part in parts)]
        numbers, distinct = pd.factorize(np.array(stems, dtype=object))
        self._numbers = {stem: number for number, stem in enumerate(distinct.tolist())}
        first, second = numbers[1:].reshape(2, -1)
        column = np.fromiter(columns.values(), np.int32, len(columns))
        self._word_columns = np.full(len(distinct), -1, np.int32)
        self._word_columns[first[second == 0]] = column[second == 0]
        self._phrases = pd.Index((first * len(distinct) + second)[second > 0])
        self._phrase_columns = np.append(column[second > 0], np.int32(-1))
        self._of_spelling: dict[str, int] = {}

    def find(self, tokens: Tokens) -> tuple[Integers, Integers]:
        """The index of each occurrence's first token, and its column. Single words come first."""
        stem = self._stem_numbers(tokens.spellings)[tokens.ids]
        words = np.flatnonzero(stem)
        pairs = words[stem[words + 1] > 0]
        phrases = self._phrases.get_indexer(stem[pairs] * len(self._numbers) + stem[pairs + 1])
        columns = np.concatenate([self._word_columns[stem[words]], self._phrase_columns[phrases]])
        return np.concatenate([words, pairs])[columns >= 0], columns[columns >= 0]

    def count(self, texts: Sequence[str]) -> sparse.csr_array:
        """How often each text holds each term."""
        chunks = []
        for start in range(0, max(len(texts), 1), _ROWS_PER_CHUNK):
            tokens = self.stemming.tokenize(texts[start : start + _ROWS_PER_CHUNK])
            positions, columns = self.find(tokens)
            entries = np.ones(len(columns), np.float32), (tokens.rows[positions], columns)
            chunks.append(sparse.csr_array(entries, (tokens.n_rows, len(self.columns))))
        return sparse.vstack(chunks, format="csr") if chunks[1:] else chunks[0]

    def _stem_numbers(self, spellings: Sequence[str]) -> Integers:
        """0 stands for whatever is part of no term."""
        if len(self._of_spelling) > _MAX_REMEMBERED_SPELLINGS:
            self._of_spelling = {}
        known = self._of_spelling
        if new := [spelling for spelling in spellings if spelling not in known]:
            numbers = [self._numbers.get(stem, 0) for stem in self.stemming.stems(new)]
            known.update(zip(new, numbers, strict=True))
        return np.fromiter(map(known.__getitem__, spellings), np.int64, len(spellings))
