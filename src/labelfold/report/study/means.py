"""Results averaged over splits, which tables and figures both start from."""

import pandas as pd

from labelfold.report.study.naming import method_titles
from labelfold.report.study.results import StudyResults

BLOCK = ["dataset", "known_share"]


def split_means(study: StudyResults) -> pd.DataFrame:
    """dataset, known_share, method, metric, mean, sd, splits; over splits with a defined value.

    Rows follow the study's order of datasets, methods and metrics, with shares ascending.
    """
    keys = [*BLOCK, "method", "metric"]
    rows = study.metrics.reindex(columns=[*keys, "value"]).astype({"value": float})
    rows = rows[rows["metric"].isin(study.metric_names) & rows["method"].isin(method_titles(study))]
    means = rows.groupby(keys)["value"].agg(mean="mean", sd="std", splits="count")
    return in_study_order(study, means.reset_index(), keys)


def in_study_order(study: StudyResults, rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Sort by ``keys``: datasets, methods and metrics as the study lists them, others ascending."""
    orders = {
        "dataset": list(study.datasets.get("dataset", [])),
        "method": list(method_titles(study)),
        "metric": study.metric_names,
    }

    def position(column: pd.Series) -> pd.Series:
        if column.name not in orders:
            return column
        names = dict.fromkeys([*orders[column.name], *column.unique()])
        return column.map({name: index for index, name in enumerate(names)})

    return rows.sort_values(keys, key=position, kind="stable", ignore_index=True)


def measured(study: StudyResults, means: pd.DataFrame) -> list[str]:
    """The study's metrics that have results."""
    present = set(means["metric"])
    return [name for name in study.metric_names if name in present]


def by_method(means: pd.DataFrame, metric: str, column: str = "mean") -> pd.DataFrame:
    """One metric as blocks by methods, in the order of ``means``."""
    rows = means[means["metric"] == metric]
    blocks = pd.MultiIndex.from_frame(rows[BLOCK].drop_duplicates())
    table = rows.pivot(index=BLOCK, columns="method", values=column)
    return table.reindex(index=blocks, columns=rows["method"].unique())


def overall_means(means: pd.DataFrame, metric: str) -> pd.Series:
    """Each method's mean over the blocks on which all of them have a value."""
    return by_method(means, metric).dropna(axis=1, how="all").dropna().mean()
