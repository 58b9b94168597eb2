"""The tables of means: one per metric, and the summary of all."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from labelfold.metrics.metric import Metric
from labelfold.report.study.means import by_method, of_metric, overall_means
from labelfold.report.study.naming import counted, percent
from labelfold.report.study.results import StudyResults
from labelfold.report.study.tables.model import MISSING, Cell, Table, cells, mean_and_sd, number

_MARKS = {"win": "●", "loss": "○"}
_REFERENCE_NOTE = "References are yardsticks: they are never marked best and enter no test."


def metric_table(study: StudyResults, metric: Metric) -> Table:
    """Blocks by methods as mean ± sd, above the overall mean and what the tests found."""
    means = of_metric(study.means, metric)
    mean, sd = by_method(means, metric), by_method(means, metric, "sd")
    comparison = study.comparisons.get(metric.name, {})
    paired = comparison.get("paired_t") or {}
    marks = {
        (cell["dataset"], cell["known_share"], cell["method"]): _MARKS.get(cell["outcome"], "")
        for cell in paired.get("cells", [])
    }
    labels = block_header(means)
    rows = []
    for (block, values), (_, spreads) in zip(mean.iterrows(), sd.iterrows(), strict=True):
        best = best_methods(study, values, metric)
        row = [
            Cell(mean_and_sd(value, spreads[name]), name in best, marks.get((*block, name), ""))
            for name, value in values.items()
        ]
        rows.append(block_cells(labels, *block) + row)

    footer = [
        cells(title, "")[: len(labels)] + [row.get(name, Cell(MISSING)) for name in mean]
        for title, row in _footer(study, metric, comparison).items()
    ]
    header = labels + [column_title(study, name) for name in mean]
    note = _metric_note(study, means, paired)
    return Table(metric.name, metric.heading, header, rows, footer, note, len(labels))


def summary_table(study: StudyResults, metrics: list[Metric], subject: str = "Summary") -> Table:
    """Methods by ``metrics``, each the mean over all blocks."""
    means = study.means[study.means["metric"].isin([metric.name for metric in metrics])]
    title = f"{subject}: mean over {counted(means['dataset'].nunique(), 'dataset')}"
    if (n_shares := means["known_share"].nunique()) > 1:
        title += f" and {n_shares} known shares"
    note = _REFERENCE_NOTE if means["method"].isin(study.references).any() else ""
    columns = {metric.name: _marked(study, metric) for metric in metrics}
    return Table("summary", title, *methods_by_metrics(study, columns), note=note)


def summary_by_kind(study: StudyResults) -> list[Table]:
    """The summary in two parts, as known and discovered labels have different rows."""
    return [
        summary_table(study, metrics, kind)
        for kind, latent in (("Known labels", False), ("Discovered labels", True))
        if (metrics := [m for m in study.measured(study.means) if m.is_latent == latent])
    ]


def methods_by_metrics(
    study: StudyResults, columns: dict[str, dict[str, Cell]]
) -> tuple[list[str], list[list[Cell]]]:
    """A header and rows, from each metric's cells by method."""
    rows = [
        cells(column_title(study, name)) + [c.get(name, Cell(MISSING)) for c in columns.values()]
        for name in study.titles
        if any(name in column for column in columns.values())
    ]
    return ["Method", *(study.measures[name].heading for name in columns)], rows


def best_methods(study: StudyResults, values: pd.Series, metric: Metric) -> list[str]:
    """The methods whose value is best as printed. Without a rival, none is."""
    rivals = {
        name: float(number(value))
        for name, value in values.items()
        if name in study.methods and pd.notna(value)
    }
    if len(rivals) < 2:
        return []
    best = (max if metric.higher_is_better else min)(rivals.values())
    return [name for name, value in rivals.items() if value == best]


def block_header(rows: pd.DataFrame) -> list[str]:
    """Headings of the columns that name a block. The share is left out if nothing is hidden."""
    return ["Dataset"] if (rows["known_share"] == 1).all() else ["Dataset", "Known"]


def block_cells(header: list[str], dataset: str, known_share: float) -> list[Cell]:
    """The cells under a ``block_header``."""
    return cells(dataset, percent(known_share))[: len(header)]


def column_title(study: StudyResults, method: str) -> str:
    """A method's title, which says if it is only a reference."""
    return study.titles[method] + " (reference)" * (method in study.references)


def _marked(study: StudyResults, metric: Metric) -> dict[str, Cell]:
    values = overall_means(study.means, metric)
    best = best_methods(study, values, metric)
    return {name: Cell(number(value), name in best) for name, value in values.items()}


def rank_cells(ranks: Mapping[str, float]) -> dict[str, Cell]:
    """Average ranks, with the lowest marked."""
    return {name: Cell(f"{rank:.2f}", rank == min(ranks.values())) for name, rank in ranks.items()}


def count_cells(paired: Mapping[str, Any]) -> dict[str, Cell]:
    """The control's wins, ties and losses against each other method."""
    return {name: Cell("{win}/{tie}/{loss}".format(**n)) for name, n in paired["counts"].items()}


def _footer(
    study: StudyResults, metric: Metric, comparison: Mapping[str, Any]
) -> dict[str, dict[str, Cell]]:
    footer = {}
    if len(by_method(study.means, metric)) > 1:
        footer["Mean"] = _marked(study, metric)
        if scopes := comparison.get("scopes"):
            footer["Average rank"] = rank_cells(scopes[0]["average_ranks"])
    if paired := comparison.get("paired_t"):
        footer["Win/tie/loss"] = count_cells(paired)
    return footer


def _metric_note(study: StudyResults, means: pd.DataFrame, paired: Mapping[str, Any]) -> str:
    fewest, most = means["splits"].min(), means["splits"].max()
    splits = counted(most, "split") if fewest == most else f"{fewest} to {most} splits"
    sentences = [f"Mean ± standard deviation over {splits}." if most > 1 else "One split."]
    if paired:
        control = study.titles[paired["control"]]
        sentences.append(
            f"{control} is significantly better (●, a win) or worse (○, a loss) than the marked "
            f"method, by a paired t-test at the {percent(study.tests['alpha'])} level."
        )
    if means["method"].isin(study.references).any():
        sentences.append(_REFERENCE_NOTE)
    return " ".join(sentences)
