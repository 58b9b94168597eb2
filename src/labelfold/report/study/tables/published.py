"""Tables of our means beside published ones. ``pairs`` is the output of ``beside_published``."""

import pandas as pd

from labelfold.metrics.metric import Metric
from labelfold.report.study.agreement import (
    TOLERANCE,
    paired_ranks,
    rank_correlation,
    unmatched_published,
)
from labelfold.report.study.means import of_metric
from labelfold.report.study.naming import listing
from labelfold.report.study.results import StudyResults
from labelfold.report.study.tables.layout import block_cells, block_header, methods_in_columns
from labelfold.report.study.tables.model import MISSING, Cell, Table, cells, number
from labelfold.stats.design import BLOCK

_AGREEMENT = ["Cells", f"Within {TOLERANCE}", f"Within {TOLERANCE} or better"]


def published_tables(study: StudyResults, pairs: pd.DataFrame) -> list[Table]:
    """The agreement per metric, then per method, then every cell of each metric."""
    if pairs.empty:
        return []
    metrics = study.measured(pairs)
    ranks = {m.name: paired_ranks(study, pairs, m) for m in metrics}
    return [
        _by_metric(study, pairs, ranks),
        _by_method(study, pairs, ranks),
        *(_side_by_side(study, of_metric(pairs, metric), metric) for metric in metrics),
    ]


def _agreement(pairs: pd.DataFrame) -> list[str]:
    shares = pairs[["within", "within_or_better"]].mean()
    return [f"{len(pairs):,}", *(f"{share:.0%}" for share in shares)]


def _by_metric(study: StudyResults, pairs: pd.DataFrame, ranks: dict[str, pd.DataFrame]) -> Table:
    def first(side: pd.Series) -> str:
        return listing(side.index[side == side.min()].map(study.titles)) if len(side) else MISSING

    rows = [
        cells(
            metric.heading,
            *_agreement(of_metric(pairs, metric)),
            number(rank_correlation(ranks[metric.name]), ".2f"),
            *(first(ranks[metric.name][side]) for side in ("ours", "published")),
        )
        for metric in study.measured(pairs)
    ]
    header = ["Metric", *_AGREEMENT, "Rank correlation", "First here", "First as published"]
    note = (
        "A cell is one method's mean on one dataset and known share. The correlation is "
        "Spearman's, between the methods' average ranks here and as published, over the datasets "
        "and known shares that have every method on both sides."
    )
    note = f"{note} {unmatched_published(study)}".strip()
    footer = [cells("All", *_agreement(pairs), "", "", "")]
    return Table("published", "Agreement with the published figures", header, rows, footer, note)


def _by_method(study: StudyResults, pairs: pd.DataFrame, ranks: dict[str, pd.DataFrame]) -> Table:
    keys, spec = ["method", "metric"], f".{study.style.decimals}f"
    rows = [
        cells(
            study.titles[method],
            study.measures[metric].heading,
            *_agreement(group),
            *(number(mean, spec) for mean in group[["mean", "published"]].mean()),
            *(number(ranks[metric][side].get(method), ".2f") for side in ("ours", "published")),
        )
        for (method, metric), group in study.in_order(pairs, keys).groupby(keys, sort=False)
    ]
    header = ["Method", "Metric", *_AGREEMENT, "Our mean", "Published mean"]
    header += ["Our rank", "Published rank"]
    return Table("published_by_method", "Agreement by method", header, rows, n_labels=2)


def _side_by_side(study: StudyResults, pairs: pd.DataFrame, metric: Metric) -> Table:
    labels = block_header(pairs)
    rows = []
    for block, group in pairs.groupby(BLOCK, sort=False):
        found = {pair["method"]: _both(study, pair) for pair in group.to_dict("records")}
        rows.append((block_cells(labels, block), found))
    note = (
        f"Ours, then the published figure in brackets. Ours is better (●) or worse (○) by more "
        f"than {TOLERANCE}. A question mark follows a doubtful reading of the source."
    )
    title = f"{metric.heading} beside the published figures"
    return methods_in_columns(study, f"published_{metric.name}", title, labels, rows, note=note)


def _both(study: StudyResults, pair: pd.Series) -> Cell:
    doubt = "?" if pd.notna(pair["certain"]) and not pair["certain"] else ""
    mark = "" if pair["within"] else "●" if pair["within_or_better"] else "○"
    ours, theirs = (number(pair[key], f".{study.style.decimals}f") for key in ("mean", "published"))
    return Cell(f"{ours} ({theirs}{doubt})", mark=mark)
