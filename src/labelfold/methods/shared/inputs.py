"""Bringing what a caller passes into the forms that the methods get."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from labelfold.features.text_rows import Texts, beside_text
from labelfold.numerics.labels import as_labels
from labelfold.typing import Labels, MatrixLike


def read_target(y: MatrixLike) -> Labels:
    """The label matrix, in any coding that `as_labels` reads or that scikit-learn passes."""
    # scikit-learn passes binary targets as one column of 1 and 2, the greater positive.
    if getattr(y, "shape", (0, 1))[1:] == (1,) and not sparse.issparse(y):
        values = np.asarray(y)
        if values.shape[1:] == (1,) and set(values.flat) == {1, 2}:
            y = values == 2
    return as_labels(y)


def canonical_rows(X: MatrixLike) -> sparse.csr_array:
    """Sparse ``X`` with sorted indices and no entry stored twice."""
    X = sparse.csr_array(X)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    if max(X.nnz, *X.shape) < 2**31:
        # scikit-learn's trees and liblinear refuse 64-bit indices.
        X.indices, X.indptr = sparse.safely_cast_index_arrays(X, np.int32)
    return X


def read_texts(X: MatrixLike, fitted_width: int | None, columns: Sequence[Any]) -> Texts:
    """At least one text, with these further columns, and vectors as wide as they were in a fit."""
    if columns and isinstance(X, pd.DataFrame) and set(columns) < set(X):
        X = Texts(X.drop(columns=list(columns)), columns=X[list(columns)])
    texts = X if isinstance(X, Texts) else Texts(X)
    if beside_text(texts) != list(columns):
        fitted_on = f"texts and the columns {list(columns)}" if columns else "texts alone"
        raise ValueError(f"The model was fitted on {fitted_on}. Pass the same to predict.")
    if not len(texts):
        raise ValueError("X holds no texts; at least one is needed.")
    if fitted_width not in (None, vector_width(texts)):
        raise ValueError(
            f"The model was fitted on texts with {fitted_width} ready-made numbers each, but these "
            f"have {vector_width(texts)}. Pass Texts(strings, vectors) to both or to neither."
        )
    return texts


def vector_width(texts: Texts) -> int:
    """The length of each text's vector, or 0 if there are none."""
    return 0 if texts.vectors is None else texts.vectors.shape[1]
