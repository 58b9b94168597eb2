"""Everything that the tables, figures and page of a study are made from."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from labelfold.metrics.metric import Metric
from labelfold.stats.design import BLOCK, CONDITIONS, INTACT


@dataclass(frozen=True)
class TableStyle:
    """How a study wants its tables.

    Attributes
    ----------
    decimals : int
    ranks : bool
        Whether a mean is followed by its rank in the block.
    methods : {"columns", "rows"} or None
        Where the methods stand. By default each table has its own orientation.
    wide : bool
        Whether LaTeX floats span both columns of a page.
    """

    decimals: int = 3
    ranks: bool = False
    methods: Literal["columns", "rows"] | None = None
    wide: bool = False


@dataclass(frozen=True)
class StudyResults:
    """A finished study.

    Attributes
    ----------
    protocol : dict of str to str
        What ran, as headings and sentences in the order to show them.
    methods : dict
        Method id to ``{"title", "latex_title", "class", "params", "grid"}``, in column order.
    references : dict of str to str
        Id to title of the references for discovery: trivial baselines and the supervised ceiling.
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
        series (text naming the other varied values, or ""), and the parts of the series: base
        (the method's title), by (the second parameter, or "") and by_value.
    published : DataFrame or None
        dataset, known_share, method, metric, mean, certain.
    capped_by : str
        What limits the number of candidates, as the subject of a sentence.
    warnings : list of str
        Sentences on settings that have no effect.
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
    capped_by: str = "The study"
    style: TableStyle = TableStyle()
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def titles(self) -> dict[str, str]:
        """Id to title of the methods and then the references, in the order to show them."""
        return {name: method["title"] for name, method in self.methods.items()} | self.references

    @cached_property
    def failures(self) -> pd.DataFrame:
        """The runs that failed."""
        failed = self.runs[self.runs["failure"].notna()]
        return self.in_order(failed, ["method", *BLOCK, "split"])

    @cached_property
    def means(self) -> pd.DataFrame:
        """Per block, method and metric: mean, sd, splits (those with a defined value), failed."""
        keys = [*BLOCK, "method", "metric"]
        rows = self.metrics[self.metrics["metric"].isin(self.measures)]
        rows = rows[rows["method"].isin(self.titles)]
        means = (
            self.unfailed(rows).groupby(keys)["value"].agg(mean="mean", sd="std", splits="count")
        )
        means = means.reset_index().assign(failed=False)
        for method, runs in self.failures.groupby("method"):
            # Of a method that never ran, nobody knows which metrics it would have had.
            own = rows[rows["method"] == method]
            metrics = (own if len(own) else rows)[["metric"]].drop_duplicates()
            cells = runs[[*BLOCK, "method"]].drop_duplicates().merge(metrics, how="cross")
            means = pd.concat([means, cells.assign(splits=0, failed=True)])
        return self.in_order(means, keys)

    @cached_property
    def comparisons(self) -> dict[str, dict[str, Any]]:
        """What the tests found by metric, with the scopes in the order of the tables."""
        found, conditions = self.tests["metrics"], [None, INTACT["condition"], *CONDITIONS]

        def place(scope: dict[str, Any]) -> tuple[float, int]:
            return scope["known_share"] or 0, conditions.index(scope["condition"])

        return {
            name: found[name] | {"scopes": sorted(found[name]["scopes"], key=place)}
            for name in self.measures
            if name in found
        }

    @property
    def featured(self) -> str:
        """The method that a table or figure about one method shows."""
        return self.control or next(iter(self.methods))

    def unfailed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Leave a method out of the blocks in which it failed: its other splits are biased."""
        keys = [*BLOCK, "method"]
        failed = list(self.failures[keys].itertuples(index=False, name=None))
        return rows[~pd.MultiIndex.from_frame(rows[keys]).isin(failed)]

    def in_order(self, rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
        """Sort by ``keys``: names as they are listed, other values ascending."""
        orders = {
            "dataset": self.datasets["dataset"],
            "condition": [INTACT["condition"], *CONDITIONS],
            "method": self.titles,
            "metric": self.measures,
        }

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
