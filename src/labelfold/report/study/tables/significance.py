"""Tables of what the significance tests found."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from labelfold.metrics.metric import Metric
from labelfold.report.study.captions import t_test
from labelfold.report.study.naming import counted, listing, percent, setting_heading
from labelfold.report.study.results import StudyResults
from labelfold.report.study.tables.layout import methods_by_metrics
from labelfold.report.study.tables.model import Cell, Table, cells, number
from labelfold.report.study.tables.results import count_cells, rank_cells
from labelfold.stats.design import SETTING

# The file, title and note of each test that gives pairs an adjusted p-value.
_ADJUSTED = {
    "holm": (
        "holm",
        "Holm's procedure against the control",
        "Average ranks are compared, once Friedman's test has rejected.",
    ),
    "wilcoxon_holm": (
        "wilcoxon",
        "Wilcoxon's signed-rank test",
        "The p-values are exact and two-sided. Holm's correction covers all pairs.",
    ),
    "wilcoxon_holm_control": (
        "wilcoxon_control",
        "Wilcoxon's signed-rank test against the control",
        "The p-values are exact and two-sided. Holm's correction covers the control's pairs.",
    ),
}


def significance_tables(study: StudyResults) -> list[Table]:
    """Average ranks and the outcome of each test, as far as there are any."""
    tables = [_average_ranks(study), _friedman(study), _win_tie_loss(study)]
    tables += [*(_adjusted(study, test) for test in _ADJUSTED), _bayesian(study)]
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
    tests = {name: test for name, each in study.comparisons.items() if (test := t_test(each))}
    columns = {metric: count_cells(test) for metric, test in tests.items()}
    controls = [study.titles[test.control] for test in tests.values()]
    title = "Wins, ties and losses"
    if len(set(controls)) == 1:
        title += f" of {controls[0]} against each method"
    footer = [cells("Counted for", *controls)] if len(set(controls)) > 1 else []
    titles = listing(dict.fromkeys(test.title for test in tests.values()) or [""])
    note = f"At the {percent(study.tests['alpha'])} level, by {titles}."
    return replace(methods_by_metrics(study, "win_tie_loss", title, columns, note), footer=footer)


def _overall(study: StudyResults, test: str) -> Iterator[tuple[Metric, dict[str, Any]]]:
    """Each metric's outcome of a test over all blocks."""
    for name, comparison in study.comparisons.items():
        for scope in comparison["scopes"][:1]:
            if test in scope:
                yield study.measures[name], scope[test]


def _blocks_note(study: StudyResults) -> str:
    sample = f"The sample is {counted(study.means['dataset'].nunique(), 'dataset')}"
    if len(study.means[SETTING].drop_duplicates()) < 2:
        return f"{sample}."
    return f"{sample}, each once for every setting, which makes the test optimistic."


def _adjusted(study: StudyResults, test: str) -> Table:
    rows = [
        [
            *cells(metric.heading, *(study.titles[name] for name in pair["methods"])),
            Cell(f"{pair['p_value']:.2g}"),
            Cell(f"{pair['adjusted_p_value']:.2g}", pair["methods"] in outcome["different"]),
        ]
        for metric, outcome in _overall(study, test)
        for pair in outcome["pairs"]
    ]
    name, title, note = _ADJUSTED[test]
    note += f" {_blocks_note(study)} Bold is significant at {percent(study.tests['alpha'])}."
    header = ["Metric", "Ahead", "Behind", "p", "Adjusted p"]
    return Table(name, title, header, rows, note=note, n_labels=3)


def _bayesian(study: StudyResults) -> Table:
    rows = [
        [
            *cells(metric.heading, study.titles[outcome["control"]], study.titles[method]),
            Cell(f"{outcome['rope']:g}"),
            *(Cell(f"{p:.2f}", p > 1 - study.tests["alpha"]) for p in chances.values()),
        ]
        for metric, outcome in _overall(study, "bayesian_signed_rank")
        for method, chances in outcome["probabilities"].items()
    ]
    header = [
        "Metric",
        "Control",
        "Method",
        "ROPE",
        "Control better",
        "Equivalent",
        "Control worse",
    ]
    note = (
        "The posterior probability that each outcome is the likeliest on a new dataset. A "
        "difference within the region of practical equivalence (ROPE) counts as none. "
        f"{_blocks_note(study)} Bold is above {1 - study.tests['alpha']:g}."
    )
    title = "Bayesian signed-rank test"
    return Table("bayesian_signed_rank", title, header, rows, note=note, n_labels=3)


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
