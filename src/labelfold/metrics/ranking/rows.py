"""The two conventions for rows that have no true label."""

from typing import Literal, TypeAlias

import numpy as np

from labelfold.metrics.averaging import mean_where_defined
from labelfold.typing import Booleans, Floats

EmptyRows: TypeAlias = Literal["skip", "count"]


def mean_over_rows(
    values: Floats, truth: Booleans, empty_rows: EmptyRows, *, counted_as: float
) -> float:
    """Average one value per row; a row with no true label is left out or is ``counted_as``."""
    if empty_rows not in ("skip", "count"):
        raise ValueError(f"empty_rows must be 'skip' or 'count', not {empty_rows!r}.")
    if_empty = counted_as if empty_rows == "count" else np.nan
    return mean_where_defined(np.where(truth.any(axis=1), values, if_empty))
