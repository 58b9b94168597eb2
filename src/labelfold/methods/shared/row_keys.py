"""Telling which rows are identical."""

from hashlib import blake2b
from itertools import pairwise
from numbers import Real

import numpy as np
import pandas as pd
from scipy import sparse

from labelfold.features.text_rows import Texts
from labelfold.typing import Integers, Matrix

_ROWS_PER_CHUNK = 10_000


def row_keys(X: "Matrix | Texts") -> Integers:
    """A hash of each row, which does not depend on its storage, or on a text's case and spacing."""
    chunks = (X[at : at + _ROWS_PER_CHUNK] for at in range(0, X.shape[0], _ROWS_PER_CHUNK))
    rows = (row for chunk in chunks for row in _as_bytes(chunk))
    return np.frombuffer(b"".join(blake2b(row, digest_size=8).digest() for row in rows), "<i8")


def _as_bytes(X: "Matrix | Texts") -> list[bytes]:
    if isinstance(X, Texts):
        strings = X.strings if X.columns is None else map(_with_cells, X.strings, X.columns.values)
        texts = [" ".join(text.lower().split()).encode(errors="replace") for text in strings]
        if X.vectors is None:
            return texts
        vectors = X.vectors.astype("<f4")
        return [text + vector.tobytes() for text, vector in zip(texts, vectors, strict=True)]
    X = sparse.csr_array(X, dtype=np.float64, copy=True)
    X.eliminate_zeros()
    entries = np.column_stack([X.indices, X.data]).astype("<f8", copy=False)
    return [entries[start:stop].tobytes() for start, stop in pairwise(X.indptr.tolist())]


def _with_cells(text: str, cells: np.ndarray) -> str:
    values = (
        "" if pd.isna(cell) else float(cell) if isinstance(cell, Real) else cell for cell in cells
    )
    return "\0".join([text, *map(str, values)])
