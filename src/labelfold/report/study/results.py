"""Everything that the tables, figures and page of a study are made from."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from labelfold.metrics.metric import Metric

BLOCK = ["dataset", "known_share"]


@dataclass(frozen=True)
class StudyResults:
    """A finished study.

    Attributes
    ----------
    protocol : dict of str to str
        What ran, as headings and sentences in the order to show them.
    methods : dict
        Method id to ``{"title", "class", "params", "grid"}``, in the order of the columns.
    references : dict of str to str
        Id to title of the yardsticks for discovery: trivial baselines and the supervised ceiling.
        They have rows in ``metrics``, but are never marked best and enter no test.
    measures : dict
        The record of each metric, in the order to show them. The first is the main metric.
    left_out : list of str
        Datasets that belong to the study but were not run.
    metrics, omissions, datasets, runs, labels, discoveries : DataFrame
        The stored tables, whose columns ``labelfold.pipeline.store.records`` lists.
    tests : dict
        The output of ``labelfold.stats.compare.compare_methods``.
    control : str or None
        The method that the others are compared with.
    figures : list of str
        Optional figures that the study asks for: "imbalance_gain", "convergence".
    sweep : DataFrame or None
        In a parameter sweep: method (the id of one setting), panel (index), parameter, value,
        series (text naming the other varied values, or "").
    published : DataFrame or None
        dataset, known_share, method, metric, mean, certain.
    """

    name: str
    title: str
    description: str
    budget: str
    protocol: dict[str, str]
    methods: dict[str, dict[str, Any]]
    references: dict[str, str]
    measures: dict[str, Metric]
    left_out: list[str]
    metrics: pd.DataFrame
    omissions: pd.DataFrame
    datasets: pd.DataFrame
    runs: pd.DataFrame
    labels: pd.DataFrame
    discoveries: pd.DataFrame
    tests: dict[str, Any]
    control: str | None = None
    figures: list[str] = field(default_factory=list)
    sweep: pd.DataFrame | None = None
    published: pd.DataFrame | None = None
    published_credit: str = ""

    @cached_property
    def titles(self) -> dict[str, str]:
        """Id to title of the methods and then the references, in the order to show them."""
        return {name: method["title"] for name, method in self.methods.items()} | self.references

    @cached_property
    def means(self) -> pd.DataFrame:
        """Per block, method and metric: mean, sd and splits, over splits with a defined value."""
        keys = [*BLOCK, "method", "metric"]
        rows = self.metrics.reindex(columns=[*keys, "value"]).astype({"value": float})
        rows = rows[rows["metric"].isin(self.measures) & rows["method"].isin(self.titles)]
        means = rows.groupby(keys)["value"].agg(mean="mean", sd="std", splits="count")
        return self.in_order(means.reset_index(), keys)

    @cached_property
    def comparisons(self) -> dict[str, dict[str, Any]]:
        """What the tests found, by metric."""
        found = self.tests["metrics"]
        return {name: found[name] for name in self.measures if name in found}

    def in_order(self, rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
        """Sort by ``keys``: datasets, methods and metrics as they are listed, others ascending."""
        datasets = self.datasets.get("dataset", [])
        orders = {"dataset": datasets, "method": self.titles, "metric": self.measures}

        def position(column: pd.Series) -> pd.Series:
            if column.name not in orders:
                return column
            names = dict.fromkeys([*orders[column.name], *column.unique()])
            return column.map({name: index for index, name in enumerate(names)})

        return rows.sort_values(keys, key=position, kind="stable", ignore_index=True)

    def measured(self, rows: pd.DataFrame) -> list[Metric]:
        """The metrics that occur in ``rows``."""
        present = set(rows["metric"])
        return [metric for name, metric in self.measures.items() if name in present]
