"""The mean over the rows or labels on which a metric is defined."""

import numpy as np

from labelfold.typing import Floats


def mean_where_defined(values: Floats) -> float:
    """The mean of the values that are not NaN, or NaN if there is none."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if defined.size else float("nan")
