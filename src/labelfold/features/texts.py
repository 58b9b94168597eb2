"""Raw texts, from whatever holds them."""

from collections.abc import Mapping, Set

import numpy as np
import pandas as pd

from labelfold.typing import MatrixLike

# Pandas's "str", held as Python's strings, so that a table and a list of its texts share them.
TEXT = pd.StringDtype("python", na_value=np.nan)


def as_texts(X: MatrixLike) -> list[str]:
    """One string a row. Several columns are joined by line breaks; a missing cell is empty."""
    if isinstance(X, str | bytes):
        raise ValueError("Expected a list of texts, but got a single one. Pass [text].")
    if isinstance(X, list) and all(type(text) is str for text in X):
        return list(X)
    if isinstance(X, Mapping | Set):
        raise ValueError(f"Expected a list or a table of texts, but got a {type(X).__name__}.")
    cells = np.asarray(X if hasattr(X, "shape") else list(X), dtype=object)
    if cells.ndim not in (1, 2):
        raise ValueError(f"Expected a list or a table of texts, but got {type(X).__name__}.")
    cells = np.where(pd.isna(cells), "", cells)
    if cells.size and not any(isinstance(cell, str) for cell in cells.flat):
        raise ValueError(f"Expected texts, but got values such as {cells.flat[0]!r}.")
    if cells.ndim == 1:
        return list(map(str, cells))
    return ["\n".join(map(str, row)) for row in cells]
