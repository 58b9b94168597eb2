"""All the significance tests of a study."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from labelfold.errors import ArtifactError, ConfigError, suggest
from labelfold.metrics.metric import Metric
from labelfold.metrics.registry import find_metric
from labelfold.stats.blocks import OVER_BLOCKS, WITH_CONTROL, compare_over_blocks
from labelfold.stats.design import BLOCK, DEFAULT_ROPE, INTACT, SETTING
from labelfold.stats.t_tests import against_control, over_datasets

_T_TESTS = ("corrected_t", "paired_t")
TESTS = OVER_BLOCKS | {*_T_TESTS}
_RUN = [*BLOCK, "split"]
_FAILED = (
    "Where a method failed it ranks last, and loses by the largest margin in Wilcoxon's test. "
    "Methods that fail on the same data tie. No t-test or Bayesian test is made where a method "
    "failed."
)


class _Request(NamedTuple):
    methods: list[str]
    tests: list[str]
    alpha: float
    control: str | None
    rope: float


def compare_methods(
    metrics: pd.DataFrame,
    *,
    methods: list[str],
    tests: list[str],
    alpha: float,
    control: str | None,
    records: Iterable[Metric] = (),
    failures: pd.DataFrame | None = None,
    rope: float | Mapping[str, float] = DEFAULT_ROPE,
) -> dict[str, Any]:
    """Compare methods on each metric.

    Parameters
    ----------
    metrics : DataFrame
        dataset, known_share, method, split, metric, value, and optionally condition and level.
        "corrected_t" needs train_rows and test_rows too. On a fixed split, jackknife lists the
        values without each part of the test rows. Rows of other methods are ignored.
    methods : list of str
    tests : list of str
        As a study's ``tests.kinds``. Where one does not apply, the test that does is made instead,
        or a note says why none is.
    alpha : float
        The significance level.
    control : str or None
        The method that the others are compared with; by default the first.
    records : iterable of Metric
        Needed only for metrics that are not labelfold's.
    failures : DataFrame or None
        The runs that failed, in the same columns. A method ranks last where it failed.
    rope : float, or a dict by metric
        The greatest difference that "bayesian_signed_rank" counts as equivalent.

    Returns
    -------
    dict
        Fit for JSON: ``{"alpha": ..., "metrics": {name: comparison}}``. A comparison holds

        - "methods", those compared, and "lacking", those without this metric;
        - "notes", sentences on what was not tested and why;
        - "corrected_t" and "paired_t": None, or "control", "counts" of its wins, and "cells" with
          its "lead" (positive if it is better), the "interval" of that and a "p_value";
        - "over_datasets": the same three figures by method, with the datasets as the sample;
        - "scopes": all results ("known_share" None), then each known share, condition and level
          if there are several. Each has "n_blocks" (its datasets, once for each such setting),
          "average_ranks" (best first), "notes" and a key per test made, where "different" lists
          the significant pairs as [better, worse].

    Raises
    ------
    ArtifactError
        If a run is missing or repeated.
    """
    _check_settings(methods, tests, alpha, control)
    rows = _of_methods(metrics, methods)
    failed = _of_methods(rows.head(0) if failures is None else failures, methods)
    failed = failed[[*BLOCK, "method"]].drop_duplicates()
    # The splits that a method survived are no fair sample of a block.
    rows = _without(rows, failed)
    given = {metric.name: metric for metric in records}
    measures = {name: given.get(name) or find_metric(name) for name in rows["metric"].unique()}
    _check_runs(rows, methods, measures.values(), failed)
    comparisons = {}
    for name, values in rows.groupby("metric", sort=False):
        width = rope.get(name, DEFAULT_ROPE) if isinstance(rope, Mapping) else rope
        request = _Request(methods, tests, alpha, control, width)
        comparisons[name] = _compare(measures[name], values, failed, request)
    return {"alpha": alpha, "metrics": comparisons}


def _compare(
    metric: Metric, values: pd.DataFrame, failed: pd.DataFrame, request: _Request
) -> dict[str, Any]:
    methods, tests, alpha, control, rope = request
    merits = _merits(metric, values, methods, failed)
    present = list(merits.columns)
    lacking = [method for method in methods if method not in present]
    notes: list[str] = []
    result: dict[str, Any] = {
        "methods": present,
        "lacking": lacking,
        "notes": notes,
        "scopes": [],
        **dict.fromkeys(_T_TESTS),
        "over_datasets": {},
    }
    if len(present) < 2:
        notes.append("Fewer than two methods have this metric, so there is nothing to test.")
        return result
    complete = merits.dropna()
    if undefined := len(merits) - len(complete):
        notes.append(
            f"The metric is undefined for some method on {undefined} of {len(merits)} splits, "
            "which are left out of the ranks and tests for every method."
        )
    if complete.empty:
        return result

    control = control or present[0]
    means = complete.groupby(level=BLOCK, sort=False).mean()
    result["scopes"] = [
        setting | compare_over_blocks(blocks, tests, alpha, control, rope)
        for setting, blocks in _scopes(means)
    ]
    if np.isinf(means).any(axis=None):
        notes.append(_FAILED)
    t_tests = [test for test in _T_TESTS if test in tests]
    if tests and not t_tests and len(means.index.unique("dataset")) == 1:
        t_tests = ["corrected_t" if "test_rows" in values else "paired_t"]
    if control not in present:
        if t_tests or WITH_CONTROL.intersection(tests):
            notes.append("The control lacks this metric, so no test against it is made.")
        return result
    result["over_datasets"] = over_datasets(means, control, alpha) if tests else {}
    left_out = _left_out(metric, values)
    for test in t_tests:
        ratios = _test_per_train(values) if test == "corrected_t" else None
        result[test] = against_control(complete, control, alpha, ratios, left_out)
    resampled = complete.drop(index=left_out.index, errors="ignore") if len(left_out) else complete
    if t_tests and (single := int((resampled.groupby(level=BLOCK).size() < 2).sum())):
        some = f"{single} of {len(means)} results have one"
        where = "there is one" if single == len(means) else some
        notes.append(f"A paired t-test needs at least two splits, and {where}.")
    return result


def _test_per_train(values: pd.DataFrame) -> pd.Series:
    if not {"train_rows", "test_rows"} <= set(values):
        raise ConfigError("The test corrected_t needs the columns train_rows and test_rows.")
    sizes = values.groupby(_RUN)[["train_rows", "test_rows"]].first()
    return sizes["test_rows"] / sizes["train_rows"]


def _left_out(metric: Metric, values: pd.DataFrame) -> pd.DataFrame:
    """The runs of fixed splits by methods, with the jackknife's merits in each cell."""
    rows = values.assign(jackknife=values.get("jackknife")).dropna(subset="jackknife")
    sign = 1 if metric.higher_is_better else -1
    rows = rows.assign(jackknife=rows["jackknife"].map(lambda each: sign * np.asarray(each, float)))
    return rows.pivot(index=_RUN, columns="method", values="jackknife")


def _scopes(means: pd.DataFrame) -> list[tuple[dict[str, Any], pd.DataFrame]]:
    each = [
        (dict(zip(SETTING, (float(share), condition, float(level)), strict=True)), blocks)
        for (share, condition, level), blocks in means.groupby(level=SETTING)
    ]
    return [(dict.fromkeys(SETTING), means), *(each if len(each) > 1 else [])]


def _merits(
    metric: Metric, values: pd.DataFrame, methods: list[str], failed: pd.DataFrame
) -> pd.DataFrame:
    """Runs by the methods that have this metric. Higher is better, and a failure is -infinity."""
    reporting = [method for method in methods if method in set(values["method"])]
    _require_every_run(values, reporting, metric.name, failed)
    table = values.pivot(index=_RUN, columns="method", values="value").dropna(axis=1, how="all")
    table = table[[method for method in methods if method in table]].astype(float)
    table = table if metric.higher_is_better else -table
    blocks = table.index.droplevel("split")
    for *block, method in failed[failed["method"].isin(table.columns)].itertuples(index=False):
        table.loc[blocks.isin([tuple(block)]), method] = -np.inf
    return table


def _of_methods(rows: pd.DataFrame, methods: list[str]) -> pd.DataFrame:
    unstated = {name: value for name, value in INTACT.items() if name not in rows}
    return rows[rows["method"].isin(methods)].assign(**unstated)


def _without(rows: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """The rows that agree with none of ``others`` in all of its columns."""
    keys = pd.MultiIndex.from_frame(rows[others.columns])
    return rows[~keys.isin(list(others.itertuples(index=False, name=None)))]


def _check_settings(
    methods: list[str], tests: list[str], alpha: float, control: str | None
) -> None:
    for test in tests:
        if test not in TESTS:
            raise ConfigError(f"There is no test {test!r}. {suggest(test, TESTS)}")
    if not 0 < alpha < 1:
        raise ConfigError(f"alpha must be between 0 and 1, not {alpha}.")
    if control is not None and control not in methods:
        raise ConfigError(f"The control {control!r} is not compared. {suggest(control, methods)}")


def _check_runs(
    rows: pd.DataFrame, methods: list[str], metrics: Iterable[Metric], failed: pd.DataFrame
) -> None:
    repeated = rows[rows.duplicated([*_RUN, "method", "metric"])]
    if len(repeated):
        run = repeated.iloc[0]
        raise ArtifactError(f"{run['method']!r} has two results on {_describe(run)}.")
    # If every metric takes what a method need not give, that method rightly has no row at all.
    if all(metric.is_latent or metric.takes == "probabilities" for metric in metrics):
        methods = list(rows["method"].unique())
    _require_every_run(rows, methods, "result", failed)


def _require_every_run(
    rows: pd.DataFrame, methods: list[str], what: str, failed: pd.DataFrame
) -> None:
    expected = rows[_RUN].drop_duplicates().merge(pd.DataFrame({"method": methods}), how="cross")
    missing = _without(_without(expected, failed), rows[[*_RUN, "method"]])
    if len(missing):
        run = missing.iloc[0]
        raise ArtifactError(
            f"A run is missing: {run['method']!r} has no {what} on {_describe(run)}."
        )


def _describe(run: pd.Series) -> str:
    damage = f", {run['condition']} {run['level']:g}" * (run["condition"] != INTACT["condition"])
    return f"{run['dataset']!r} at known share {run['known_share']:g}{damage}, split {run['split']}"
