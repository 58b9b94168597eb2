"""Rearranging a study's means over splits."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from labelfold.metrics.metric import Metric
from labelfold.stats.design import BLOCK


def of_metric(rows: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """The rows about one metric."""
    return rows[rows["metric"] == metric.name]


def first_settings(rows: pd.DataFrame) -> Iterator[tuple[tuple[Any, ...], pd.DataFrame]]:
    """The first block of each dataset, with its rows."""
    return iter(rows.merge(rows[BLOCK].drop_duplicates("dataset")).groupby(BLOCK, sort=False))


def by_method(means: pd.DataFrame, metric: Metric, column: str = "mean") -> pd.DataFrame:
    """One metric as blocks by methods, in the order of ``means``."""
    rows = of_metric(means, metric)
    blocks = pd.MultiIndex.from_frame(rows[BLOCK].drop_duplicates())
    table = rows.pivot(index=BLOCK, columns="method", values=column)
    return table.reindex(index=blocks, columns=rows["method"].unique())


def overall_means(means: pd.DataFrame, metric: Metric) -> pd.Series:
    """Each method's mean over the blocks on which all of them have a value.

    A method that failed somewhere has none, and takes no block from the others.
    """
    complete = means[~means["method"].isin(failed_methods(means))]
    return by_method(complete, metric).dropna(axis=1, how="all").dropna().mean()


def failed_methods(means: pd.DataFrame) -> list[str]:
    """The methods that failed in some block."""
    return list(means.loc[means["failed"], "method"].unique())
