"""Reading a label matrix in any of its usual codings."""

import math

import numpy as np
import psutil

from labelfold.errors import DataError
from labelfold.typing import Labels, MatrixLike

# A label and its score.
BYTES_PER_CELL = 9


def as_labels(Y: MatrixLike, name: str = "Y") -> Labels:
    """``Y`` as a dense 0/1 matrix. It may be 0/1, -1/+1 or boolean, and sparse or a DataFrame."""
    if hasattr(Y, "shape") and not isinstance(Y, np.ndarray):
        _check_size(Y.shape, name)
    values = np.asarray(Y.toarray() if hasattr(Y, "toarray") else Y)
    if values.ndim != 2:
        raise DataError(
            f"Unknown label type: {name} has shape {values.shape}. Only binary classification is "
            "supported. Give a 0/1 matrix with one column per label; for a single label, use "
            f"{name}.reshape(-1, 1)."
        )
    try:
        present, absent = values == 1, values == 0
        if not absent.any():
            absent = values == -1
    except TypeError as error:
        raise DataError(f"{name} contains missing values; labels must be 0 or 1.") from error
    valid = present | absent
    if not valid.all():
        row, column = np.argwhere(~valid)[0]
        value = values[row : row + 1, column].tolist()[0]
        raise DataError(
            f"Unknown label type: {name} contains {'NaN' if value != value else repr(value)} in "
            f"row {row}, column {column}. Labels must be all 0/1, all -1/+1, or boolean."
        )
    return np.ascontiguousarray(present).view(np.int8)


def _check_size(shape: tuple[int, ...], name: str) -> None:
    needed, memory = BYTES_PER_CELL * math.prod(shape), psutil.virtual_memory().total
    if needed > memory:
        raise DataError(
            f"{name} has shape {shape}, which is too large: labels and scores are held as dense "
            f"matrices, which would take {needed / 1e9:,.0f} GB of this machine's "
            f"{memory / 1e9:,.0f}. Keep the most frequent labels, or use fewer rows."
        )
