"""Comparing methods over blocks, each a dataset in one setting."""

from collections.abc import Collection, Iterable
from dataclasses import asdict
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from labelfold.stats.bayesian import bayesian_signed_rank
from labelfold.stats.design import DEFAULT_ROPE
from labelfold.stats.friedman import (
    bonferroni_dunn_difference,
    friedman,
    nemenyi_difference,
    rank_difference_p_value,
)
from labelfold.stats.ranks import average_ranks
from labelfold.stats.wilcoxon import holm, signed_rank

AFTER_FRIEDMAN = frozenset({"nemenyi", "bonferroni_dunn", "holm"})
WILCOXON = ("wilcoxon_holm", "wilcoxon_holm_control")
OVER_BLOCKS = AFTER_FRIEDMAN | {*WILCOXON, "bayesian_signed_rank"}
WITH_CONTROL = OVER_BLOCKS - {"nemenyi", "wilcoxon_holm"}
_FEW_BLOCKS = 5
_TOO_FEW = "There are too few datasets for Wilcoxon's test to find a difference."


def compare_over_blocks(
    merits: pd.DataFrame,
    tests: Collection[str],
    alpha: float,
    control: str,
    rope: float = DEFAULT_ROPE,
) -> dict[str, Any]:
    """Average ranks, and those of ``tests`` that apply.

    ``merits`` has a row per block and a column per method. Higher is better, and a failure is
    -infinity.
    """
    n_blocks, n_methods = merits.shape
    n_datasets = len(merits.index.unique("dataset"))
    ranks = average_ranks(merits).sort_values(kind="stable")
    notes: list[str] = []
    result = {"n_blocks": n_blocks, "average_ranks": ranks.to_dict(), "notes": notes}
    wanted = OVER_BLOCKS.intersection(tests) - (set() if control in ranks else WITH_CONTROL)
    if not wanted:
        return result
    if n_datasets < 2:
        notes.append("Tests across datasets need at least two datasets.")
        return result
    if n_blocks > n_datasets:
        notes.append("Results on one dataset are not independent, so this test is optimistic.")
    if n_methods == 2 and wanted & AFTER_FRIEDMAN:
        notes.append("With two methods, Wilcoxon's signed-rank test replaces Friedman's.")
        wanted = wanted - AFTER_FRIEDMAN - {*WILCOXON} | {"wilcoxon_holm"}
    if wanted & AFTER_FRIEDMAN:
        result |= _friedman_and_after(ranks, n_blocks, wanted, alpha, control)
        if n_blocks < _FEW_BLOCKS:
            notes.append("With so few datasets, the test's approximations are rough.")
    pairs = list(combinations(ranks.index, 2))
    for test in (test for test in WILCOXON if test in wanted):
        chosen = [pair for pair in pairs if test not in WITH_CONTROL or control in pair]
        result[test] = _wilcoxon_holm(merits, chosen, alpha)
        result[test] |= {"control": control} if test in WITH_CONTROL else {}
        if 2.0 ** (1 - n_blocks) * len(chosen) >= alpha and _TOO_FEW not in notes:
            notes.append(_TOO_FEW)
    if "bayesian_signed_rank" in wanted:
        result["bayesian_signed_rank"] = _bayesian(merits, control, rope)
    return result


def _friedman_and_after(
    ranks: pd.Series, n_blocks: int, tests: Collection[str], alpha: float, control: str
) -> dict[str, Any]:
    omnibus = friedman(ranks.to_numpy(), n_blocks, alpha)

    def post_hoc(pairs: Iterable[tuple[str, str]], difference: float) -> dict[str, Any]:
        # A post-hoc test is only read once Friedman's test has found that the methods differ.
        apart = [[a, b] for a, b in pairs if omnibus.rejected and ranks[b] - ranks[a] >= difference]
        return {"critical_difference": difference, "different": apart}

    result: dict[str, Any] = {"friedman": asdict(omnibus)}
    pairs = list(combinations(ranks.index, 2))
    if "nemenyi" in tests:
        result["nemenyi"] = post_hoc(pairs, nemenyi_difference(len(ranks), n_blocks, alpha))
    with_control = [pair for pair in pairs if control in pair]
    if "bonferroni_dunn" in tests:
        difference = bonferroni_dunn_difference(len(ranks), n_blocks, alpha)
        result["bonferroni_dunn"] = post_hoc(with_control, difference) | {"control": control}
    if "holm" in tests:
        p_values = {
            (a, b): rank_difference_p_value(ranks[b] - ranks[a], len(ranks), n_blocks)
            for a, b in with_control
        }
        result["holm"] = _with_holm(p_values, alpha * omnibus.rejected) | {"control": control}
    return result


def _wilcoxon_holm(
    merits: pd.DataFrame, pairs: list[tuple[str, str]], alpha: float
) -> dict[str, Any]:
    columns = dict(zip(merits.columns, merits.to_numpy().T, strict=True))
    p_values = {}
    for a, b in pairs:
        # Two failures tie, and their difference would be NaN.
        unequal = columns[a] != columns[b]
        lead, p_value = signed_rank(columns[a][unequal] - columns[b][unequal])
        p_values[(a, b) if lead >= 0 else (b, a)] = p_value
    return _with_holm(p_values, alpha)


def _with_holm(p_values: dict[tuple[str, str], float], alpha: float) -> dict[str, Any]:
    """The p-values are those of pairs of the better and the worse method."""
    adjusted = holm(np.array(list(p_values.values()))).tolist()
    pairs = [
        {"methods": list(pair), "p_value": p_values[pair], "adjusted_p_value": p_value}
        for pair, p_value in zip(p_values, adjusted, strict=True)
    ]
    different = [pair["methods"] for pair in pairs if pair["adjusted_p_value"] < alpha]
    return {"pairs": pairs, "different": different}


def _bayesian(merits: pd.DataFrame, control: str, rope: float) -> dict[str, Any]:
    """The test needs the size of each difference, which a failure lacks."""
    chances = {
        method: bayesian_signed_rank((merits[control] - merits[method]).to_numpy(), rope)
        for method in merits.columns.drop(control)
        if np.isfinite(merits[[control, method]]).all(axis=None)
    }
    return {"control": control, "rope": rope, "probabilities": chances}
