"""Everything that the tables, figures and page of a study are made from."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class StudyResults:
    """A finished study.

    Attributes
    ----------
    name, title, description : str
    budget : str
    protocol : dict of str to str
        What ran, as headings and sentences in the order to show them.
    methods : dict
        Method id to ``{"title", "class", "params", "grid"}``, in the order of the columns.
    references : dict of str to str
        Id to title of the yardsticks for discovery: trivial baselines and the supervised ceiling.
        They have rows in ``metrics``, but are never marked best and enter no test.
    metric_names : list of str
        In the order to show them. The first is the main metric.
    left_out : list of str
        Datasets that belong to the study but were not run.
    metrics : DataFrame
        dataset, known_share, method, split, metric, value.
    omissions : DataFrame
        dataset, known_share, split, metric, unit ("rows" or "labels"), count, total, method:
        what a metric left out of the test rows.
    datasets : DataFrame
        dataset, description, instances, features, labels, cardinality, density,
        distinct_label_sets, imbalance_min, imbalance_max, imbalance_mean (harmonic).
    runs : DataFrame
        dataset, known_share, method, split, params (JSON, as fitted), tuned (JSON, the chosen
        candidate), seed, code (fingerprint), versions (JSON), tune_seconds, fit_seconds,
        predict_seconds, n_iter (nullable), converged (nullable), objective (list).
    labels : DataFrame
        dataset, known_share, method, split, label, imbalance_ratio, f1.
    discoveries : DataFrame
        One row per discovered label of the first split: dataset, known_share, method, split,
        latent (index), size (training rows), hidden_label (best match on the training rows),
        f1 (of that match, on the test rows), confidence (nullable), features (list),
        weights (list), image (rows of the ink that the label adds, empty unless rows are pictures).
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
    published_credit : str
    """

    name: str
    title: str
    description: str
    budget: str
    protocol: dict[str, str]
    methods: dict[str, dict[str, Any]]
    references: dict[str, str]
    metric_names: list[str]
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
