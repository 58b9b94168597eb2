"""Which tables a study has, and writing them."""

import textwrap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from labelfold.files import write_text
from labelfold.report.escaping import one_line
from labelfold.report.study.agreement import beside_published
from labelfold.report.study.discoveries import ranked_discoveries
from labelfold.report.study.naming import unique_name
from labelfold.report.study.notices import notices
from labelfold.report.study.results import StudyResults
from labelfold.report.study.tables.data import dataset_table, omissions_table
from labelfold.report.study.tables.differences import differences_table
from labelfold.report.study.tables.discovered import (
    all_discoveries,
    best_matched_tables,
    hidden_label_tables,
)
from labelfold.report.study.tables.labels import frequency_tables, label_means, label_tables
from labelfold.report.study.tables.latex import as_latex, with_latex_titles
from labelfold.report.study.tables.model import Table
from labelfold.report.study.tables.published import published_tables
from labelfold.report.study.tables.results import (
    condition_tables,
    metric_table,
    summary_by_kind,
    summary_table,
)
from labelfold.report.study.tables.runs import cost_tables, failures_table, fairness_table
from labelfold.report.study.tables.significance import significance_tables
from labelfold.report.study.tables.sweep import sweep_tables
from labelfold.report.study.tables.writers import as_csv, as_markdown, as_text, frame_as_csv
from labelfold.stats.design import INTACT

_LONG_FILES = ("means", "labels", "published_cells", "discoveries")


def write_tables(study: StudyResults, directory: Path) -> None:
    """Write each table as CSV, Markdown and LaTeX, and the numbers behind them in long form."""
    found = all_discoveries(ranked_discoveries(study))
    frames = (study.means, label_means(study), beside_published(study), found)
    for name, frame in zip(_LONG_FILES, frames, strict=True):
        if len(frame) or name == "means":
            write_text(directory / f"{name}.csv", frame_as_csv(_without_unused(study, frame)))
    tables = _as_styled(study)
    for table in tables:
        write_text(directory / f"{table.name}.csv", as_csv(table))
        write_text(directory / f"{table.name}.md", as_markdown(table))
    for_latex, forms = with_latex_titles(study)
    for table in _as_styled(for_latex) if forms else tables:
        write_text(directory / f"{table.name}.tex", as_latex(table, study, forms))


def main_table_text(study: StudyResults) -> str:
    """The summary, or a sweep's tables, for the terminal."""
    tables = sweep_tables(study) or summary_by_kind(study)
    parts = [as_text(table) for table in tables] or ["The study has no results."]
    if any(cell.best for table in tables for row in table.rows for cell in row):
        parts.append("* best method   ↑ higher is better   ↓ lower is better")
    notes = [textwrap.fill(f"Note: {one_line(notice)}", 100) for notice in notices(study)]
    return "\n\n".join(filter(None, [*parts, "\n".join(notes)]))


def _without_unused(study: StudyResults, frame: pd.DataFrame) -> pd.DataFrame:
    unused = [*INTACT] * int(study.runs["condition"].eq(INTACT["condition"]).all())
    return frame.drop(columns=unused + ["failed"] * study.failures.empty, errors="ignore")


def _as_styled(study: StudyResults) -> list[Table]:
    taken = set(_LONG_FILES)
    return [
        replace(table, name=unique_name(table.name, taken)).with_methods_in(study.style.methods)
        for table in _tables(study)
        if table.rows
    ]


def _tables(study: StudyResults) -> Iterator[Table]:
    metrics = study.measured(study.means)
    yield dataset_table(study)
    yield omissions_table(study)
    yield summary_table(study, metrics)
    yield from published_tables(study, beside_published(study))
    yield fairness_table(study)
    yield failures_table(study)
    yield from cost_tables(study)
    if study.sweep is not None:
        yield from sweep_tables(study)
        return
    for metric in metrics:
        yield metric_table(study, metric)
        yield differences_table(study, metric)
        yield from condition_tables(study, metric)
    yield from significance_tables(study)
    found, labels = ranked_discoveries(study), label_means(study)
    yield from frequency_tables(study, labels)
    yield from label_tables(study, labels)
    yield from best_matched_tables(study, found)
    yield from hidden_label_tables(study, found)
