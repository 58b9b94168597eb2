"""The two conventions for rows that have no true label."""

import numpy as np

from labelfold.metrics.averaging import Convention, mean_where_defined, stand_in
from labelfold.typing import Booleans, Floats


def mean_over_rows(
    values: Floats, truth: Booleans, empty_rows: Convention, *, counted_as: float
) -> float:
    """Average one value per row; a row with no true label is left out or is ``counted_as``."""
    if_empty = stand_in(empty_rows, "empty_rows", counted_as)
    return mean_where_defined(np.where(truth.any(axis=1), values, if_empty))
