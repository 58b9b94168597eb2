"""The discovered labels of a study, in the order to show them."""

from typing import Any

import pandas as pd

from labelfold.report.study.results import StudyResults
from labelfold.stats.design import BLOCK

N_BEST = 5
N_FEATURES = 20


def ranked_discoveries(study: StudyResults) -> pd.DataFrame:
    """The labels that the methods found, each method's best-matched first."""
    found = study.unfailed(study.discoveries[study.discoveries["method"].isin(study.methods)])
    found = found.sort_values(["f1", "size", "latent"], ascending=[False, False, True])
    return study.in_order(found, [*BLOCK, "method"])


def as_list(cell: Any) -> list[Any]:
    """A cell of a list column, which is an array after Parquet, and may be missing."""
    return list(cell) if pd.api.types.is_list_like(cell) else []


def weighted_features(label: Any) -> list[tuple[str, float]]:
    """The top features of one row of the discoveries, with their weights."""
    return list(zip(as_list(label.features), as_list(label.weights), strict=True))[:N_FEATURES]


def matched_name(label: Any) -> str:
    """The hidden label that one row of the discoveries matches best, or ""."""
    return "" if pd.isna(label.hidden_label) else str(label.hidden_label)
