"""Finding the terms of a fitted model in new texts."""

from collections.abc import Mapping, Sequence
from itertools import repeat

import numpy as np
import pandas as pd
from scipy import sparse

from labelfold.features.stemming import Stemming
from labelfold.features.tokens import Tokens
from labelfold.numerics.compiled import kernel
from labelfold.typing import Floats, Integers

_ROWS_PER_CHUNK = 20_000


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
        # The phrases, by their first stem and then by their second.
        order = np.lexsort((second, first))
        order = order[second[order] > 0]
        starts = np.searchsorted(first[order], np.arange(len(distinct) + 1))
        self._phrases = starts, second[order].astype(np.int32), column[order]

    def find(self, tokens: Tokens) -> tuple[Integers, Integers]:
        """The index of each occurrence's first token, and its column. Single words come first."""
        stems = self._stem_numbers(tokens.spellings).take(tokens.ids)
        positions, columns = np.empty(2 * len(stems), np.int64), np.empty(2 * len(stems), np.int32)
        n_found = _find(stems, self._word_columns, self._phrases, positions, columns)
        return positions[:n_found], columns[:n_found]

    def count(self, texts: Sequence[str] | Tokens) -> sparse.csr_array:
        """How often each text holds each term."""
        if isinstance(texts, Tokens):
            positions, columns = self.find(texts)
            return self.table(texts, positions, columns, np.ones(len(columns), np.float32))
        starts = range(0, max(len(texts), 1), _ROWS_PER_CHUNK)
        chunks = (self.stemming.tokenize(texts[at : at + _ROWS_PER_CHUNK]) for at in starts)
        counts = list(map(self.count, chunks))
        return sparse.vstack(counts, format="csr") if counts[1:] else counts[0]

    def table(
        self, tokens: Tokens, positions: Integers, columns: Integers, values: Floats
    ) -> sparse.csr_array:
        """Rows by terms: the sum of a value over the occurrences that ``find`` gave."""
        rows = tokens.rows[positions]
        order = np.argsort(rows, kind="stable")
        starts = np.searchsorted(rows[order], np.arange(tokens.n_rows + 1)).astype(np.int32)
        shape = tokens.n_rows, len(self.columns)
        table = sparse.csr_array((values[order], columns[order], starts), shape)
        table.sum_duplicates()
        return table

    def _stem_numbers(self, spellings: Sequence[str]) -> Integers:
        """0 stands for whatever is part of no term."""
        stems = self.stemming.stems(spellings)
        return np.fromiter(map(self._numbers.get, stems, repeat(0)), np.int32, len(stems))


@kernel
def _find(
    stems: Integers,
    word_columns: Integers,
    phrases: tuple[Integers, Integers, Integers],
    positions: Integers,
    columns: Integers,
) -> int:
    starts, seconds, phrase_columns = phrases
    n_found = 0
    for at, stem in enumerate(stems):
        if stem and word_columns[stem] >= 0:
            positions[n_found], columns[n_found] = at, word_columns[stem]
            n_found += 1
    for at in range(len(stems) - 1):
        first, second = stems[at], stems[at + 1]
        place, size = starts[first], starts[first + 1] - starts[first]
        if not (first and second and size):
            continue
        while size > 1:
            half = size // 2
            place += half * (seconds[place + half] <= second)
            size -= half
        if seconds[place] == second:
            positions[n_found], columns[n_found] = at, phrase_columns[place]
            n_found += 1
    return n_found
