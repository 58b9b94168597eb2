"""Ranking methods within blocks."""

import pandas as pd

# Means that differ only by rounding error are ties.
DECIMALS = 12


def average_ranks(means: pd.DataFrame, *, higher_is_better: bool = True) -> pd.Series:
    """Each column's rank within a row, 1 the best and ties averaged, as a mean over the rows."""
    return means.round(DECIMALS).rank(axis=1, ascending=not higher_is_better).mean()
