"""Comparing methods over blocks, each a dataset in one setting."""

from collections.abc import Collection, Iterable
from dataclasses import asdict
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from labelfold.stats.friedman import bonferroni_dunn_difference, friedman, nemenyi_difference
from labelfold.stats.ranks import average_ranks
from labelfold.stats.wilcoxon import holm, signed_rank

AFTER_FRIEDMAN = frozenset({"nemenyi", "bonferroni_dunn"})
OVER_BLOCKS = AFTER_FRIEDMAN | {"wilcoxon_holm"}
_FEW_BLOCKS = 5


def compare_over_blocks(
    merits: pd.DataFrame, tests: Collection[str], alpha: float, control: str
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
    wanted = OVER_BLOCKS.intersection(tests)
    if not wanted:
        return result
    if n_datasets < 2:
        notes.append("Tests across datasets need at least two datasets.")
        return result
    if n_blocks > n_datasets:
        notes.append("Results on one dataset are not independent, so this test is optimistic.")
    if n_methods == 2 and wanted & AFTER_FRIEDMAN:
        notes.append("With two methods, Wilcoxon's signed-rank test replaces Friedman's.")
        wanted = frozenset({"wilcoxon_holm"})
    if wanted & AFTER_FRIEDMAN:
        result |= _friedman_and_after(ranks, n_blocks, wanted, alpha, control)
        if n_blocks < _FEW_BLOCKS:
            notes.append("With so few datasets, the test's approximations are rough.")
    if "wilcoxon_holm" in wanted:
        result["wilcoxon_holm"] = _wilcoxon_holm(merits[ranks.index], alpha)
        if 2.0 ** (1 - n_blocks) * n_methods * (n_methods - 1) / 2 >= alpha:
            notes.append("There are too few datasets for Wilcoxon's test to find a difference.")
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
    if "bonferroni_dunn" in tests and control in ranks:
        difference = bonferroni_dunn_difference(len(ranks), n_blocks, alpha)
        with_control = [pair for pair in pairs if control in pair]
        result["bonferroni_dunn"] = post_hoc(with_control, difference) | {"control": control}
    return result


def _wilcoxon_holm(merits: pd.DataFrame, alpha: float) -> dict[str, Any]:
    columns = dict(zip(merits.columns, merits.to_numpy().T, strict=True))
    pairs = []
    for a, b in combinations(columns, 2):
        # Two failures tie, and their difference would be NaN.
        unequal = columns[a] != columns[b]
        lead, p_value = signed_rank(columns[a][unequal] - columns[b][unequal])
        pairs.append({"methods": [a, b] if lead >= 0 else [b, a], "p_value": p_value})
    adjusted = holm(np.array([pair["p_value"] for pair in pairs])).tolist()
    pairs = [pair | {"adjusted_p_value": p} for pair, p in zip(pairs, adjusted, strict=True)]
    different = [pair["methods"] for pair, p in zip(pairs, adjusted, strict=True) if p < alpha]
    return {"pairs": pairs, "different": different}
