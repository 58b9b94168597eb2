"""Paired t-tests over the splits of each dataset, with counts of wins, ties and losses."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from labelfold.stats.design import BLOCK
from labelfold.stats.ranks import DECIMALS
from labelfold.typing import Floats

OUTCOMES = ("win", "tie", "loss")


def paired_t(differences: Floats) -> float:
    """The two-sided p-value for a mean difference of zero."""
    mean, spread = np.round([differences.mean(), differences.std(ddof=1)], DECIMALS)
    if spread == 0:
        return float(mean == 0)
    n = len(differences)
    return float(2 * stats.t.sf(abs(mean) / spread * np.sqrt(n), n - 1))


def against_control(merits: pd.DataFrame, control: str, alpha: float) -> dict[str, Any] | None:
    """Test the control against each other method, in each block that has two splits or more.

    ``merits`` has a row per block and split, and a column per method. Higher is better, and a
    failure, which is not tested, is -infinity. A "win" is the control's. The result is None if no
    block can be tested.
    """
    leads = merits.drop(columns=control).rsub(merits[control], axis=0)
    counts = {method: dict.fromkeys(OUTCOMES, 0) for method in leads}
    cells = []
    for (dataset, share, condition, level), block in leads.groupby(level=BLOCK, sort=False):
        if len(block) < 2:
            continue
        where = dict(zip(BLOCK, (dataset, float(share), condition, float(level)), strict=True))
        for method, lead in zip(block.columns, block.to_numpy().T, strict=True):
            if not np.isfinite(lead).all():
                continue
            p_value = paired_t(lead)
            outcome = "tie" if p_value >= alpha else "win" if lead.mean() > 0 else "loss"
            counts[method][outcome] += 1
            cells.append(where | {"method": method, "p_value": p_value, "outcome": outcome})
    return {"control": control, "cells": cells, "counts": counts} if cells else None
