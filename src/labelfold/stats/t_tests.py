"""T-tests and confidence intervals of the control's lead, in each block and over the datasets."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from labelfold.stats.design import BLOCK
from labelfold.stats.ranks import DECIMALS
from labelfold.typing import Floats

OUTCOMES = ("win", "tie", "loss")


class Estimate(NamedTuple):
    """A mean difference, its standard error, and the degrees of freedom of that."""

    mean: float
    error: float
    freedom: float

    @property
    def p_value(self) -> float:
        """The two-sided p-value for a difference of zero."""
        mean, error = np.round([self.mean, self.error], DECIMALS)
        return float(2 * stats.t.sf(abs(mean) / error, self.freedom) if error else mean == 0)

    def interval(self, alpha: float) -> list[float]:
        """The differences that the test does not reject at ``alpha``."""
        margin = float(stats.t.isf(alpha / 2, self.freedom) * self.error)
        return [self.mean - margin, self.mean + margin]


def resampled(differences: Floats, test_per_train: float = 0) -> Estimate:
    """From one difference per split.

    Splits share training rows. Nadeau and Bengio (Machine Learning 52, 2003) allow for that by the
    ratio of test to training rows. With 0 this is the plain paired t-test.
    """
    n = len(differences)
    error = differences.std(ddof=1) * math.sqrt(1 / n + test_per_train)
    return Estimate(float(differences.mean()), float(error), n - 1)


def on_fixed_split(differences: Floats, left_out: Floats) -> Estimate:
    """From one difference per seed, and for each seed those without each part of the test rows.

    Seeds alone would make any gap between two deterministic methods significant. So the variance
    over seeds is added to the jackknife's over test rows, with Satterthwaite's degrees of freedom.
    """
    n_seeds, n_parts = left_out.shape
    terms = [((n_parts - 1) * left_out.mean(axis=0).var(), n_parts - 1)]
    if n_seeds > 1:
        terms.append((differences.var(ddof=1) / n_seeds, n_seeds - 1))
    total = sum(variance for variance, _ in terms)
    spread = sum(variance**2 / freedom for variance, freedom in terms)
    freedom = total**2 / spread if spread else n_parts - 1
    return Estimate(float(differences.mean()), math.sqrt(total), float(freedom))


def against_control(
    merits: pd.DataFrame,
    control: str,
    alpha: float,
    test_per_train: "pd.Series | None" = None,
    left_out: pd.DataFrame | None = None,
) -> dict[str, Any] | None:
    """Test the control against each other method in every block. None if no block allows it.

    ``merits`` has a row per block and split, and a column per method. Higher is better, and a
    failure, which is not tested, is -infinity. A "win" and a positive "lead" are the control's.
    ``test_per_train`` has the same rows. ``left_out`` has those of fixed splits, and in each cell
    the merits without each part of the test rows.
    """
    counts = {method: dict.fromkeys(OUTCOMES, 0) for method in merits if method != control}
    cells = []
    for (dataset, share, condition, level), block in merits.groupby(level=BLOCK, sort=False):
        where = dict(zip(BLOCK, (dataset, float(share), condition, float(level)), strict=True))
        ratio = 0 if test_per_train is None else test_per_train[block.index].mean()
        is_fixed = left_out is not None and block.index.isin(left_out.index).all()
        parts = left_out.loc[block.index] if left_out is not None and is_fixed else None
        for method, estimate in _estimates(block, control, ratio, parts):
            found = _described(estimate, alpha)
            counts[method][found["outcome"]] += 1
            cells.append(where | {"method": method, "fixed_split": bool(is_fixed)} | found)
    return {"control": control, "cells": cells, "counts": counts} if cells else None


def over_datasets(means: pd.DataFrame, control: str, alpha: float) -> dict[str, Any]:
    """The control's mean lead over each method. A dataset counts once, with all its settings."""
    by_dataset = means.groupby(level="dataset").mean()
    estimates = _estimates(by_dataset, control, 0, None)
    return {method: _described(estimate, alpha) for method, estimate in estimates}


def _estimates(
    block: pd.DataFrame, control: str, test_per_train: float, left_out: pd.DataFrame | None
) -> Iterator[tuple[str, Estimate]]:
    for method in block.columns.drop(control):
        if not np.isfinite(block[[control, method]]).all(axis=None):
            continue
        leads = (block[control] - block[method]).to_numpy()
        if left_out is not None:
            parts = np.vstack(list(left_out[control] - left_out[method]))
            if np.isfinite(parts).all():
                yield method, on_fixed_split(leads, parts)
        elif len(leads) > 1:
            yield method, resampled(leads, test_per_train)


def _described(estimate: Estimate, alpha: float) -> dict[str, Any]:
    p_value = estimate.p_value
    return {
        "lead": estimate.mean,
        "interval": estimate.interval(alpha),
        "p_value": p_value,
        "outcome": "tie" if p_value >= alpha else "win" if estimate.mean > 0 else "loss",
    }
