"""All the significance tests of a study."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from labelfold.errors import ArtifactError, ConfigError, suggest
from labelfold.metrics.metric import Metric
from labelfold.metrics.registry import find_metric
from labelfold.stats.blocks import OVER_BLOCKS, compare_over_blocks
from labelfold.stats.paired_t import against_control

TESTS = OVER_BLOCKS | {"paired_t"}
_BLOCK = ["dataset", "known_share"]
_RUN = [*_BLOCK, "split"]


def compare_methods(
    metrics: pd.DataFrame,
    *,
    methods: list[str],
    tests: list[str],
    alpha: float,
    control: str | None,
    records: Iterable[Metric] = (),
) -> dict[str, Any]:
    """Compare methods on each metric.

    Parameters
    ----------
    metrics : DataFrame
        dataset, known_share, method, split, metric, value. Rows of other methods are ignored.
    methods : list of str
    tests : list of {"nemenyi", "bonferroni_dunn", "wilcoxon_holm", "paired_t"}
        Where one does not apply, the test that does is made instead, or a note says why none is.
    alpha : float
        The significance level.
    control : str or None
        The method that "bonferroni_dunn" and "paired_t" compare with; by default the first.
    records : iterable of Metric
        Needed only for metrics that are not labelfold's.

    Returns
    -------
    dict
        Fit for JSON: ``{"alpha": ..., "metrics": {name: comparison}}``. A comparison holds

        - "methods", those compared, and "lacking", those without this metric;
        - "notes", sentences on what was not tested and why;
        - "paired_t": None, or "control", "cells" and "counts" of the control's wins;
        - "scopes": all blocks ("known_share" None), then each share if there are several. Each
          has "n_blocks", "average_ranks" (best first), "notes" and a key per test made, where
          "different" lists the significant pairs as [better, worse].

    Raises
    ------
    ArtifactError
        If a run is missing or repeated.
    """
    _check_settings(methods, tests, alpha, control)
    rows = metrics[metrics["method"].isin(methods)]
    given = {metric.name: metric for metric in records}
    measures = {name: given.get(name) or find_metric(name) for name in rows["metric"].unique()}
    _check_runs(rows, methods, measures.values())
    comparisons = {
        name: _compare(_merits(measures[name], values, methods), methods, tests, alpha, control)
        for name, values in rows.groupby("metric", sort=False)
    }
    return {"alpha": alpha, "metrics": comparisons}


def _compare(
    merits: pd.DataFrame, methods: list[str], tests: list[str], alpha: float, control: str | None
) -> dict[str, Any]:
    present = list(merits.columns)
    lacking = [method for method in methods if method not in present]
    notes: list[str] = []
    result: dict[str, Any] = {
        "methods": present,
        "lacking": lacking,
        "notes": notes,
        "scopes": [],
        "paired_t": None,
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
    means = complete.groupby(level=_BLOCK, sort=False).mean()
    result["scopes"] = [
        {"known_share": share} | compare_over_blocks(blocks, tests, alpha, control)
        for share, blocks in _scopes(means)
    ]
    one_dataset = len(means.index.unique("dataset")) == 1
    wants_t = "paired_t" in tests or (one_dataset and bool(tests))
    if control not in present:
        if wants_t or "bonferroni_dunn" in tests:
            notes.append("The control lacks this metric, so no test against it is made.")
    elif wants_t:
        result["paired_t"] = against_control(complete, control, alpha)
        if single := int((complete.groupby(level=_BLOCK).size() < 2).sum()):
            where = "there is one" if single == len(means) else f"{single} of the blocks have one"
            notes.append(f"A paired t-test needs at least two splits, and {where}.")
    return result


def _scopes(means: pd.DataFrame) -> list[tuple[float | None, pd.DataFrame]]:
    by_share = [(float(share), blocks) for share, blocks in means.groupby(level="known_share")]
    return [(None, means), *(by_share if len(by_share) > 1 else [])]


def _merits(metric: Metric, values: pd.DataFrame, methods: list[str]) -> pd.DataFrame:
    """Runs by the methods that have this metric, signed so that higher is better."""
    reporting = set(values["method"])
    _require_every_run(values, [method for method in methods if method in reporting], metric.name)
    table = values.pivot(index=_RUN, columns="method", values="value").dropna(axis=1, how="all")
    table = table[[method for method in methods if method in table]].astype(float)
    return table if metric.higher_is_better else -table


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


def _check_runs(rows: pd.DataFrame, methods: list[str], metrics: Iterable[Metric]) -> None:
    repeated = rows[rows.duplicated([*_RUN, "method", "metric"])]
    if len(repeated):
        run = repeated.iloc[0]
        raise ArtifactError(f"{run['method']!r} has two results on {_describe(*run[_RUN])}.")
    # If only discovery is measured, a method that discovers nothing rightly has no row at all.
    if all(metric.is_latent for metric in metrics):
        methods = list(rows["method"].unique())
    _require_every_run(rows, methods, "result")


def _require_every_run(rows: pd.DataFrame, methods: list[str], what: str) -> None:
    found = rows[[*_RUN, "method"]].drop_duplicates()
    expected = rows[_RUN].drop_duplicates().merge(pd.DataFrame({"method": methods}), how="cross")
    if len(found) < len(expected):
        run = pd.concat([expected, found]).drop_duplicates(keep=False).iloc[0]
        raise ArtifactError(
            f"A run is missing: {run['method']!r} has no {what} on {_describe(*run[_RUN])}."
        )


def _describe(dataset: str, known_share: float, split: object) -> str:
    return f"{dataset!r} at known share {known_share:g}, split {split}"
