"""The mean over the rows or labels on which a metric is defined."""

from typing import Literal, TypeAlias

import numpy as np

from labelfold.typing import Floats

Convention: TypeAlias = Literal["skip", "count"]


def mean_where_defined(values: Floats) -> float:
    """The mean of the values that are not NaN, or NaN if there is none."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if defined.size else float("nan")


def stand_in(convention: Convention, keyword: str, counted_as: float = 0) -> float:
    """What a row or label without positives scores: NaN to skip it, or else ``counted_as``."""
    if convention not in ("skip", "count"):
        raise ValueError(f"{keyword} must be 'skip' or 'count', not {convention!r}.")
    return counted_as if convention == "count" else np.nan


def mean_by_convention(values: Floats, convention: Convention, keyword: str) -> float:
    """The mean of ``values``, in which NaN is skipped or counts as 0."""
    return mean_where_defined(np.nan_to_num(values, nan=stand_in(convention, keyword)))
