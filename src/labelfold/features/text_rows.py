"""Raw texts as the input of a method."""

from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from labelfold.features.html import visible_text
from labelfold.features.texts import as_texts
from labelfold.typing import Floats, MatrixLike


@dataclass(eq=False)
class Texts:
    """Texts with ready-made vectors or further columns, for the methods that take raw text.

    Rows are selected as those of an array are, so cross-validation keeps each text with its vector.

    Parameters
    ----------
    strings : sequence of str
        A list, Series, array or DataFrame, whose columns are joined. A missing value is empty.
    vectors : array of shape (n, m) or None
        One embedding per text.
    columns : DataFrame or None
        The numbers and categories of each text's row. Only `KernelStack` learns from them.
    """

    strings: list[str]
    vectors: Floats | None = None
    columns: pd.DataFrame | None = None

    def __post_init__(self) -> None:
        self.strings = as_texts(self.strings)
        if self.vectors is not None:
            self.vectors = check_array(
                self.vectors,
                dtype=["float32", "float64"],
                ensure_min_samples=0,
                input_name="vectors",
            )
            if len(self.vectors) != len(self):
                raise ValueError(f"There are {len(self.vectors)} vectors for {len(self)} texts.")
        if self.columns is not None:
            self.columns = pd.DataFrame(self.columns).reset_index(drop=True)
            if len(self.columns) != len(self):
                raise ValueError(f"columns has {len(self.columns)} rows for {len(self)} texts.")

    def __len__(self) -> int:
        return len(self.strings)

    def __getitem__(self, rows: Any) -> Self:
        picked = np.atleast_1d(np.arange(len(self))[rows])
        vectors = None if self.vectors is None else self.vectors[picked]
        columns = None if self.columns is None else self.columns.iloc[picked]
        return type(self)([self.strings[row] for row in picked], vectors, columns)

    def visible(self) -> Self:
        """With HTML replaced by the text that it shows."""
        visible = copy(self)
        visible.strings = list(map(visible_text, self.strings))
        return visible

    @property
    def shape(self) -> tuple[int]:
        """The number of texts."""
        return (len(self),)


def beside_text(X: MatrixLike) -> list[Any]:
    """The names of the columns of numbers and categories, if ``X`` also has text."""
    if isinstance(X, Texts):
        return [] if X.columns is None else list(X.columns)
    if not isinstance(X, pd.DataFrame):
        return []
    others = X.infer_objects().select_dtypes(["number", "bool", "category"])
    return list(others) if is_text(X.drop(columns=list(others))) else []


def is_text(X: MatrixLike) -> bool:
    """Whether ``X`` is one column that holds strings, or several that hold nothing else."""
    if isinstance(X, Texts | str):
        return True
    dtypes = X.dtypes if isinstance(X, pd.DataFrame) else [getattr(X, "dtype", object)]
    if all(map(pd.api.types.is_numeric_dtype, dtypes)):
        return False
    cells = np.atleast_1d(np.asarray(X, dtype=object))
    filled = cells[~pd.isna(cells)]
    holds = all if cells.ndim == 2 and cells.shape[1] > 1 else any
    return filled.size > 0 and holds(isinstance(cell, str) for cell in filled)
