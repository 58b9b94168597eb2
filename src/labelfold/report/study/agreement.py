"""How our means agree with published ones."""

from collections.abc import Sequence

import pandas as pd

from labelfold.metrics.metric import Metric
from labelfold.report.study.means import by_method
from labelfold.report.study.naming import listing
from labelfold.report.study.results import StudyResults
from labelfold.stats.design import BLOCK, INTACT
from labelfold.stats.ranks import DECIMALS, average_ranks

TOLERANCE = 0.02
_MOST_NAMES = 6


def beside_published(study: StudyResults) -> pd.DataFrame:
    """The means that have a published figure.

    The added columns are published, certain, within (the tolerance) and within_or_better.
    """
    if study.published is None or study.published.empty or study.means.empty:
        return study.means.head(0)
    keys = [*BLOCK, "method", "metric"]
    published = study.published.rename(columns={"mean": "published"}).assign(**INTACT)
    cells = study.means.merge(published[[*keys, "published", "certain"]], on=keys)
    cells = cells.dropna(subset=["mean", "published"])
    sign = [1 if study.measures[name].higher_is_better else -1 for name in cells["metric"]]
    lead = ((cells["mean"] - cells["published"]) * sign).round(DECIMALS)
    return cells.assign(within=lead.abs() <= TOLERANCE, within_or_better=lead >= -TOLERANCE)


def unmatched_published(study: StudyResults) -> str:
    """A sentence on the published figures that stand beside no result, if there are any."""
    if study.published is None:
        return ""
    rows = study.published.dropna(subset="mean")
    if not (count := len(rows) - len(beside_published(study))):
        return ""
    causes = [
        f"no {column.replace('_', ' ')} {_some(unknown)}"
        for column in ("dataset", "known_share", "method", "metric")
        if len(unknown := rows.loc[~rows[column].isin(study.means[column]), column].unique())
    ]
    cause = "; ".join(causes) or "no such value on intact training data"
    return (
        f"Of {len(rows):,} published figures, {count:,} stand beside no result and are left out. "
        f"The study has {cause}."
    )


def paired_ranks(study: StudyResults, cells: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """Each method's average rank, "ours" and "published", on the blocks that have every method."""
    cells = cells[cells["method"].isin(study.methods)]
    higher = metric.higher_is_better
    ranks = pd.DataFrame(
        {
            side: average_ranks(by_method(cells, metric, column).dropna(), higher_is_better=higher)
            for side, column in (("ours", "mean"), ("published", "published"))
        }
    ).dropna()
    return ranks if len(ranks) > 1 else ranks.head(0)


def rank_correlation(ranks: pd.DataFrame) -> float:
    """Spearman's correlation of the two orders in ``paired_ranks``; NaN if either is flat."""
    return float(ranks.round(DECIMALS).corr(method="spearman").loc["ours", "published"])


def _some(names: Sequence[object]) -> str:
    rest = [f"{len(names) - _MOST_NAMES} more"] * (len(names) > _MOST_NAMES)
    return listing([*map(str, names[:_MOST_NAMES]), *rest], "or")
