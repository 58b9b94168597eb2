"""Rows without their tags: their features, their keys, and how they are shown."""

import hashlib
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import Self, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from labelfold.data.dataset import Dataset
from labelfold.features import SentenceEmbedder
from labelfold.features.texts import TEXT
from labelfold.numerics.scaling import as_dense
from labelfold.report.escaping import one_line
from labelfold.typing import Floats, Integers, MatrixLike

_MAX_CHARACTERS = 240
_MAX_VALUES = 12

_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Rows:
    """The features of some rows, as in ``Dataset``.

    Attributes
    ----------
    vectors : ndarray or None
        The sentence embeddings of the texts.
    whole : bool
        False if only an extract of each row is known, from the sheets of an earlier release.
    keys : list of str
        What decisions call each row, from ``matching.identify``. New rows to be tagged have none.
    """

    raw: MatrixLike
    raw_names: list[str]
    ids: list[str] | None = None
    vectors: Floats | None = None
    whole: bool = True
    keys: Sequence[str] = ()

    @classmethod
    def of(cls, data: Dataset) -> Self:
        return cls(data.raw, data.raw_names, data.row_ids, data.vectors)

    @classmethod
    def joined(cls, pieces: Sequence[Self]) -> Self:
        """The rows of several pieces of one table."""
        if len(pieces) == 1:
            return pieces[0]
        first, raws = pieces[0], [each.raw for each in pieces]
        if isinstance(first.raw, pd.DataFrame):
            kinds = {name: str(dtype) for name, dtype in first.raw.dtypes.items()}
            raw = pd.concat(raws, ignore_index=True).astype(kinds)
        else:
            raw = np.vstack(raws)
        ids = first.ids and [key for each in pieces for key in each.ids or []]
        vectors = [each.vectors for each in pieces if each.vectors is not None]
        return cls(raw, first.raw_names, ids, np.vstack(vectors) if vectors else None)

    def as_dataset(self) -> Dataset:
        Y = np.empty((len(self), 0), np.int8)
        return Dataset("", self.raw, self.raw_names, Y, [], vectors=self.vectors)

    def embedded(self, embedder: SentenceEmbedder | None) -> Self:
        return self if embedder is None else replace(self, vectors=embedder.transform(self.texts))

    def with_texts(self, texts: list[str], vectors: Floats | None = None) -> Self:
        """Other rows in these columns, which must all be text."""
        others = self.raw_names[1:]
        names = self.raw.columns[:1] if others else self.raw.columns
        raw = pd.DataFrame(pd.array(texts, TEXT), columns=names, copy=False)
        for name in others:
            raw[name] = pd.array([""] * len(texts), TEXT)
        rows = type(self)(raw, self.raw_names, vectors=vectors)
        # Reading these back from the table would take longer than tagging a row.
        padding = "\n" * len(others)
        vars(rows).update(text_names=self.raw_names, texts=[text + padding for text in texts])
        return rows

    def with_keys(self, keys: Sequence[str]) -> Self:
        rows = replace(self, keys=keys)
        vars(rows).update(fingerprints=self.fingerprints)
        return rows

    def __len__(self) -> int:
        return self.raw.shape[0]

    def take(self, rows: Integers) -> Self:
        if np.array_equal(rows, np.arange(len(self))):
            return self
        return replace(
            self,
            raw=self.raw.iloc[rows] if isinstance(self.raw, pd.DataFrame) else self.raw[rows],
            ids=self.ids and [self.ids[row] for row in rows],
            vectors=None if self.vectors is None else self.vectors[rows],
            keys=self.keys and [self.keys[row] for row in rows],
        )

    def chunks(self, size: int) -> Iterator[Self]:
        n_rows = len(self)
        for start in range(0, n_rows, size):
            yield self.take(np.arange(start, min(start + size, n_rows))) if n_rows > size else self

    @property
    def handle_name(self) -> str:
        return "row" if self.ids is None else "id"

    def handle(self, row: int) -> str:
        """What people call a row: its id, or else its number among the rows of data, from 1."""
        return str(row + 1) if self.ids is None else self.ids[row]

    @property
    def kinds(self) -> list[tuple[str, str]]:
        """Each column's name, and whether it holds numbers, categories or text."""
        types = self.raw.dtypes if isinstance(self.raw, pd.DataFrame) else repeat(np.dtype(float))
        kinds = ("number" if pd.api.types.is_numeric_dtype(each) else each.name for each in types)
        return list(zip(self.raw_names, kinds, strict=False))

    @cached_property
    def text_names(self) -> list[str]:
        is_table = isinstance(self.raw, pd.DataFrame)
        return list(self.raw.select_dtypes("str").columns) if is_table else []

    @property
    def only_text(self) -> bool:
        return len(self.text_names) == len(self.raw_names)

    @cached_property
    def texts(self) -> list[str]:
        """The text columns of each row as one text, or else a list of the row's values."""
        if self.text_names:
            return list(map("\n".join, zip(*self._columns, strict=True)))
        return [self._values(row) for row in range(len(self))]

    def content(self, row: int) -> str:
        """The start of a row's text, or else its first features that are not zero."""
        return shorten(self.joined_texts(row) if self.text_names else self._values(row))

    def joined_texts(self, row: int) -> str:
        """A row's text columns, still apart when they are shown on one line."""
        return " — ".join(column[row] for column in self._columns if column[row])

    @cached_property
    def fingerprints(self) -> list[str]:
        """A checksum of each row's content, which stays when the rows are reordered."""
        return [hashlib.blake2b(content, digest_size=8).hexdigest() for content in self._contents()]

    @cached_property
    def originals(self) -> Integers:
        """For each row, the first row with the same content."""
        first, inverse = self._distinct
        return first[inverse]

    def copies(self) -> sparse.csr_array:
        """A square matrix whose line i marks the rows of which row i is the original."""
        n_rows = len(self)
        entries = np.ones(n_rows, np.float32), (self.originals, np.arange(n_rows))
        return sparse.csr_array(entries, shape=(n_rows, n_rows))

    def sample(self, size: int) -> Integers:
        """Up to ``size`` distinct rows. The choice does not depend on the order of the rows."""
        return np.sort(self._distinct[0][:size])

    def with_key(self, key: str) -> list[int]:
        """The rows that a key stands for. A bare fingerprint stands for all with that content."""
        return self._by_key.get(key) or self.by_fingerprint.get(key, [])

    @cached_property
    def by_fingerprint(self) -> dict[str, list[int]]:
        return index_of(self.fingerprints)

    @cached_property
    def by_id(self) -> dict[str, list[int]]:
        return index_of(self.ids or [])

    @cached_property
    def by_content(self) -> dict[str, list[int]]:
        return index_of(map(self.content, range(len(self))))

    @cached_property
    def _distinct(self) -> tuple[Integers, Integers]:
        """The first row with each fingerprint, in their order, and each row's place among those."""
        numbers = np.frombuffer(bytes.fromhex("".join(self.fingerprints)), ">u8").astype(np.uint64)
        return np.unique(numbers, return_index=True, return_inverse=True)[1:]

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        return index_of(self.keys)

    @cached_property
    def _columns(self) -> list[list[str]]:
        return [self.raw[name].fillna("").tolist() for name in self.text_names]

    def _contents(self) -> Iterator[bytes]:
        if isinstance(self.raw, pd.DataFrame):
            for cells in self.raw.itertuples(index=False, name=None):
                # An exported CSV file has an apostrophe before what looks like a formula.
                text = " ".join(str(cell).removeprefix("'") for cell in cells)
                yield " ".join(text.split()).encode(errors="replace")
        else:
            for row in range(len(self)):
                values = self._cells(row).astype(np.float64)
                yield np.flatnonzero(values).tobytes() + values[values != 0].tobytes()

    def _cells(self, row: int) -> np.ndarray:
        if isinstance(self.raw, pd.DataFrame):
            return self.raw.iloc[row].to_numpy()
        return as_dense(self.raw[row : row + 1])[0]

    def _values(self, row: int) -> str:
        values = self._cells(row)
        present = np.flatnonzero(pd.notna(values) & (values != 0))
        shown = [_describe(self.raw_names[i], values[i]) for i in present[:_MAX_VALUES]]
        return ", ".join(shown + ["…"] * (len(present) > _MAX_VALUES))


def shorten(text: str) -> str:
    """The start of a text, on one line."""
    # The shorter stretch nearly always has enough.
    for length in (_MAX_CHARACTERS + _MAX_CHARACTERS // 4, 4 * _MAX_CHARACTERS):
        if not (line := " ".join(text[:length].split())).isprintable():
            line = " ".join(one_line(line).split())
        if len(line) > _MAX_CHARACTERS:
            return line[: _MAX_CHARACTERS - 1] + "…"
        if len(text) <= length:
            break
    return line


def index_of(keys: Iterable[_Key]) -> dict[_Key, list[int]]:
    """The places at which each key stands."""
    index = defaultdict(list)
    for row, key in enumerate(keys):
        index[key].append(row)
    return dict(index)


def _describe(name: str, value: str | float) -> str:
    if isinstance(value, str):
        return f"{name}={value}"
    return name if value == 1 else f"{name}={value:.4g}"
