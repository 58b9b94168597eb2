"""Tables of what the significance tests found."""

from dataclasses import replace
from typing import Any

from labelfold.metrics.metric import Metric
from labelfold.report.study.naming import percent, setting_heading
from labelfold.report.study.results import StudyResults
from labelfold.report.study.tables.layout import methods_by_metrics
from labelfold.report.study.tables.model import Cell, Table, cells, number
from labelfold.report.study.tables.results import count_cells, rank_cells
from labelfold.stats.design import SETTING


def significance_tables(study: StudyResults) -> list[Table]:
    """Average ranks, Friedman's test and the wins, ties and losses, as far as there are any."""
    tables = [_average_ranks(study), _friedman(study), _win_tie_loss(study)]
    return [table for table in tables if table.rows]


def _average_ranks(study: StudyResults) -> Table:
    columns = {
        metric: rank_cells(comparison["scopes"][0]["average_ranks"])
        for metric, comparison in study.comparisons.items()
        if comparison["scopes"]
    }
    note = "Rank 1 is the best on every metric. A method that lacks a metric is not ranked on it."
    return methods_by_metrics(study, "average_ranks", "Average ranks", columns, note)


def _win_tie_loss(study: StudyResults) -> Table:
    tests = {metric: c["paired_t"] for metric, c in study.comparisons.items() if c["paired_t"]}
    columns = {metric: count_cells(test) for metric, test in tests.items()}
    controls = [study.titles[test["control"]] for test in tests.values()]
    title = "Wins, ties and losses"
    if len(set(controls)) == 1:
        title += f" of {controls[0]} against each method"
    footer = [cells("Counted for", *controls)] if len(set(controls)) > 1 else []
    note = (
        f"Paired t-tests over splits at the {percent(study.tests['alpha'])} level. Splits share "
        "training rows, so these tests find differences more readily than that level says."
    )
    return replace(methods_by_metrics(study, "win_tie_loss", title, columns, note), footer=footer)


def _friedman(study: StudyResults) -> Table:
    rows = [
        _friedman_row(study.measures[metric], scope)
        for metric, comparison in study.comparisons.items()
        for scope in comparison["scopes"]
        if "friedman" in scope
    ]
    header = ["Metric", "Setting", "Blocks", "Methods", "F", "Critical F", "p"]
    header += ["Nemenyi CD", "Bonferroni-Dunn CD"]
    note = (
        f"In the F form of Iman and Davenport, at the {percent(study.tests['alpha'])} level. "
        "Its blocks are the datasets, once for each setting. CD is the critical difference in "
        "average rank. F is infinite, and p exact, when the methods always rank alike."
    )
    return Table("friedman", "Friedman's test", header, rows, note=note, n_labels=2)


def _friedman_row(metric: Metric, scope: dict[str, Any]) -> list[Cell]:
    test = scope["friedman"]
    return cells(
        metric.heading,
        "All"
        if scope["known_share"] is None
        else setting_heading(*(scope[key] for key in SETTING)),
        str(scope["n_blocks"]),
        str(len(scope["average_ranks"])),
        "infinite" if test["statistic"] is None else f"{test['statistic']:.2f}",
        f"{test['critical_value']:.2f}",
        f"{test['p_value']:.2g}",
        *(
            number(scope.get(post_hoc, {}).get("critical_difference"), ".2f")
            for post_hoc in ("nemenyi", "bonferroni_dunn")
        ),
    )
