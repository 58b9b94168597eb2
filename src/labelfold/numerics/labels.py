"""Reading a label matrix in any of its usual codings."""

import math
from contextlib import suppress

import numpy as np
import psutil

from labelfold.errors import DataError
from labelfold.typing import Labels, MatrixLike

# A label, its score, and a sorted copy of that.
BYTES_PER_CELL = 17


def as_labels(Y: MatrixLike, name: str = "Y") -> Labels:
    """``Y`` as a dense 0/1 matrix. It may be 0/1, -1/+1 or boolean, and sparse or a DataFrame."""
    values = Y if type(Y) is np.ndarray else _as_array(Y, name)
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


def _as_array(Y: MatrixLike, name: str) -> np.ndarray:
    shape = getattr(Y, "shape", ())
    needed = BYTES_PER_CELL * math.prod(shape)
    # Asked first, since the system may grant memory that it cannot supply.
    if needed <= psutil.virtual_memory().total:
        with suppress(MemoryError):
            return np.asarray(Y.toarray() if hasattr(Y, "toarray") else Y)
    raise DataError(
        f"{name} has shape {shape}, which is too large for this machine's memory: labels and "
        f"scores are held as dense matrices, which would take {needed / 1e9:,.0f} GB. Keep the "
        "most frequent labels, or use fewer rows."
    )
